// RUN: pyopt %s --bufferize-program | filecheck %s
// RUN: pyopt %s --bufferize-program --remarks-filter-missed='.*' -o /dev/null 2>&1 | filecheck %s --check-prefix=WHY
// RUN: pyopt %s --lower-to-llvm --remarks-filter-missed='.*' -o /dev/null 2>&1 | filecheck %s --check-prefix=LOWER

func.func private @both() -> (memref<4xf32>, tensor<4xf32>)

// CHECK-LABEL: @mixed_call
// CHECK: %[[R:.*]]:2 = call @both
// CHECK: %[[BASE:[a-z_]*]], {{.*}}memref.extract_strided_metadata %[[R]]#1
// CHECK-NEXT: bufferization.dealloc (%[[BASE]] :
// CHECK-NOT: bufferization.dealloc
// CHECK: return
func.func @mixed_call() {
  %m, %t = call @both() : () -> (memref<4xf32>, tensor<4xf32>)
  return
}

// CHECK-LABEL: @returns_buffer
// CHECK: %[[COPY:.*]] = bufferization.clone %arg0
// CHECK: return %[[COPY]]
// WHY: left for the program to free: 'func.return' at [[# @LINE + 4]]:3 keeps this buffer
// LOWER: left for the program to free
func.func @returns_buffer(%t: tensor<4xf32>) -> memref<4xf32> {
  %m = bufferization.to_buffer %t : tensor<4xf32> to memref<4xf32>
  return %m : memref<4xf32>
}

// CHECK-LABEL: @returns_own_buffer
// CHECK-NEXT: linalg.fill
// CHECK-NEXT: return %arg0
// WHY-NOT: left for the program
func.func @returns_own_buffer(%m: memref<4xf32>, %x: f32) -> memref<4xf32> {
  %t = bufferization.to_tensor %m restrict writable : memref<4xf32> to tensor<4xf32>
  %u = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %n = bufferization.to_buffer %u : tensor<4xf32> to memref<4xf32>
  return %n : memref<4xf32>
}

// CHECK-LABEL: @later
// CHECK-NOT: dealloc
// WHY: its buffers are not freed: 'async.{{.*}}' may use them after it has started
// LOWER-NOT: not freed
func.func @later(%x: f32, %out: memref<f32>) {
  %t = tensor.from_elements %x : tensor<f32>
  %done = async.execute {
    %y = tensor.extract %t[] : tensor<f32>
    memref.store %y, %out[] : memref<f32>
    async.yield
  }
  return
}

// No copy could have this layout.
// CHECK-LABEL: @returns_part
// CHECK-NOT: bufferization.
// CHECK: return %subview
// WHY: left for the program to free
func.func @returns_part(%x: f32) -> memref<2xf32, strided<[1], offset: 1>> {
  %t = tensor.splat %x : tensor<4xf32>
  %s = tensor.extract_slice %t[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %m = bufferization.to_buffer %s : tensor<2xf32> to memref<2xf32, strided<[1], offset: 1>>
  return %m : memref<2xf32, strided<[1], offset: 1>>
}
