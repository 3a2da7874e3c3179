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
// WHY-NOT: at [[# @LINE + 5]]:3
func.func @returns_own_buffer(%m: memref<4xf32>, %x: f32) -> memref<4xf32> {
  %t = bufferization.to_tensor %m restrict writable : memref<4xf32> to tensor<4xf32>
  %u = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %n = bufferization.to_buffer %u : tensor<4xf32> to memref<4xf32>
  return %n : memref<4xf32>
}

// Nothing waits for the region, so it gets a copy of its own to free.
// CHECK-LABEL: @later
// CHECK: %[[COPY:.*]] = bufferization.clone
// CHECK-NEXT: async.execute
// CHECK: memref.dealloc %[[COPY]]
// CHECK-NEXT: async.yield
// CHECK: bufferization.dealloc (%alloc :
// WHY-NOT: not freed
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

// CHECK-LABEL: @awaited_after_a_loop
// CHECK-NOT: dealloc
// CHECK: gpu.wait [
// CHECK-NEXT: bufferization.dealloc
func.func @awaited_after_a_loop(%x: f32, %out: memref<f32>, %start: !gpu.async.token) {
  %t = tensor.from_elements %x : tensor<f32>
  %m = bufferization.to_buffer %t : tensor<f32> to memref<f32>
  %last = affine.for %i = 0 to 4 iter_args(%before = %start) -> !gpu.async.token {
    %done = gpu.memcpy async [%before] %out, %m : memref<f32>, memref<f32>
    affine.yield %done : !gpu.async.token
  }
  gpu.wait [%last]
  return
}

// No copy could have this layout.
// CHECK-LABEL: @returns_part
// CHECK-NOT: bufferization.
// CHECK: return %subview
// WHY: left for the program to free: 'func.return' at [[# @LINE + 5]]:3
func.func @returns_part(%x: f32) -> memref<2xf32, strided<[1], offset: 1>> {
  %t = tensor.splat %x : tensor<4xf32>
  %s = tensor.extract_slice %t[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %m = bufferization.to_buffer %s : tensor<2xf32> to memref<2xf32, strided<[1], offset: 1>>
  return %m : memref<2xf32, strided<[1], offset: 1>>
}
