// RUN: pyopt %s --mlir-print-op-generic | pyopt --canonicalize=test-convergence | filecheck %s

// CHECK-LABEL: @allocation
// CHECK-NEXT: bufferization.alloc_tensor(%arg0) {memory_space = 1 : i64} : tensor<4x?xf32>
func.func @allocation(%n: index) -> tensor<?x?xf32> {
  %four = arith.constant 4 : index
  %t = bufferization.alloc_tensor(%four, %n) {memory_space = 1} : tensor<?x?xf32>
  return %t : tensor<?x?xf32>
}

// CHECK-LABEL: @there_and_back
// CHECK: memref.cast %arg0
// CHECK: memref.alloc
// CHECK: memref.copy %arg1
func.func @there_and_back(%m: memref<4xf32>, %strided: memref<4xf32, strided<[?]>>) -> (memref<4xf32, strided<[?]>>, memref<4xf32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xf32> to tensor<4xf32>
  %a = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32, strided<[?]>>
  %u = bufferization.to_tensor %strided : memref<4xf32, strided<[?]>> to tensor<4xf32>
  %b = bufferization.to_buffer %u read_only : tensor<4xf32> to memref<4xf32>
  return %a, %b : memref<4xf32, strided<[?]>>, memref<4xf32>
}

// CHECK-LABEL: @loads
// CHECK: tensor.extract %arg0
// CHECK: memref.store
// CHECK: memref.load
func.func @loads(%t: tensor<f32>, %u: tensor<f32>) -> f32 {
  %read = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  %x = memref.load %read[] : memref<f32>
  %written = bufferization.to_buffer %u : tensor<f32> to memref<f32>
  memref.store %x, %written[] : memref<f32>
  %y = memref.load %written[] : memref<f32>
  return %y : f32
}

// CHECK-LABEL: @loads_before_a_store
// CHECK-COUNT-2: tensor.extract %arg0
// CHECK: memref.store
// CHECK-COUNT-2: memref.load
func.func @loads_before_a_store(%t: tensor<?xf32>, %i: index, %j: index) -> (f32, f32, f32) {
  %m = bufferization.to_buffer %t : tensor<?xf32> to memref<?xf32>
  %a = memref.load %m[%i] : memref<?xf32>
  %b = memref.load %m[%j] : memref<?xf32>
  memref.store %a, %m[%j] : memref<?xf32>
  %c = memref.load %m[%i] : memref<?xf32>
  %d = memref.load %m[%j] : memref<?xf32>
  return %b, %c, %d : f32, f32, f32
}

// CHECK-LABEL: @clone
// CHECK-NEXT: return %arg0
func.func @clone(%m: memref<4xf32>) -> memref<4xf32> {
  %c = bufferization.clone %m : memref<4xf32> to memref<4xf32>
  memref.dealloc %m : memref<4xf32>
  return %c : memref<4xf32>
}

// CHECK-LABEL: @dealloc
// CHECK-NEXT: %[[EITHER:.*]] = arith.ori %arg2, %arg3
// CHECK-NEXT: %[[OWNED:.*]] = bufferization.dealloc (%arg0 : memref<f32>) if (%[[EITHER]]) retain (%arg1 : memref<f32>)
// CHECK-NEXT: return %[[OWNED]], %[[OWNED]]
func.func @dealloc(%a: memref<f32>, %b: memref<f32>, %p: i1, %q: i1) -> (i1, i1) {
  %no = arith.constant false
  %unused = memref.alloc() : memref<f32>
  %r:2 = bufferization.dealloc (%a, %b, %a, %unused : memref<f32>, memref<f32>, memref<f32>, memref<f32>) if (%p, %no, %q, %p)
      retain (%b, %b : memref<f32>, memref<f32>)
  return %r#0, %r#1 : i1, i1
}
