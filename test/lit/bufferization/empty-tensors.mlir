// RUN: pyopt %s --eliminate-empty-tensors | filecheck %s
// RUN: pyopt %s --empty-tensor-to-alloc-tensor | filecheck %s --check-prefix=ALLOC

// The offset is computed late, so it moves up.
// CHECK-LABEL: @into_slice
// CHECK: %[[AT:.*]] = arith.addi
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg0[%[[AT]]] [%arg2] [1]
// CHECK-NEXT: linalg.fill ins(%arg1 : f32) outs(%extracted_slice
// ALLOC-LABEL: @into_slice
// ALLOC-NEXT: bufferization.alloc_tensor(%arg2) : tensor<?xf32>
func.func @into_slice(%t: tensor<32xf32>, %x: f32, %n: index) -> tensor<32xf32> {
  %0 = tensor.empty(%n) : tensor<?xf32>
  %1 = linalg.fill ins(%x : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  %at = arith.addi %n, %n : index
  %2 = tensor.insert_slice %1 into %t[%at] [%n] [1] : tensor<?xf32> into tensor<32xf32>
  return %2 : tensor<32xf32>
}

// A load cannot move.
// CHECK-LABEL: @offset_from_memory
// CHECK-NOT: extract_slice
func.func @offset_from_memory(%t: tensor<32xf32>, %x: f32, %m: memref<index>) -> tensor<32xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.fill ins(%x : f32) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
  %at = memref.load %m[] : memref<index>
  %2 = tensor.insert_slice %1 into %t[%at] [4] [1] : tensor<4xf32> into tensor<32xf32>
  return %2 : tensor<32xf32>
}

// Only a buffer that nothing else aliases may become a tensor.
// CHECK-LABEL: @into_buffers
// CHECK: %[[VIEW:.*]] = bufferization.to_tensor %arg0 restrict writable
// CHECK-NOT: to_tensor
// CHECK: linalg.fill ins(%arg2 : f32) outs(%[[VIEW]]
// CHECK-NOT: to_tensor
func.func @into_buffers(%m: memref<4xf32>, %other: memref<4xf32>, %x: f32) {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.fill ins(%x : f32) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %1 in restrict writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  %2 = tensor.empty() : tensor<4xf32>
  %3 = linalg.fill ins(%x : f32) outs(%2 : tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %3 in writable %other : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}
