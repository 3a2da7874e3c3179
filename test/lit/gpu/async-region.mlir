// RUN: pyopt %s --split-input-file --gpu-async-region --verify-diagnostics | filecheck %s

// CHECK-LABEL: @chain
// CHECK-NEXT: %0 = gpu.wait async
// CHECK-NEXT: %1 = gpu.memset async [%0]
// CHECK-NEXT: %2 = gpu.memcpy async [%1]
// CHECK-NEXT: gpu.wait [%2]
// CHECK-NEXT: memref.load
func.func @chain(%a: memref<f32>, %b: memref<f32>, %x: f32) -> f32 {
  gpu.memset %a, %x : memref<f32>, f32
  gpu.memcpy %b, %a : memref<f32>, memref<f32>
  %y = memref.load %b[] : memref<f32>
  return %y : f32
}

// CHECK-LABEL: @handed_over
// CHECK: async.yield %{{.*}} : !gpu.async.token
// CHECK: %[[TOKEN:.*]] = async.await %bodyResults
// CHECK-NEXT: gpu.wait [%[[TOKEN]]]
func.func @handed_over(%a: memref<f32>, %x: f32) {
  %done = async.execute {
    gpu.memset %a, %x : memref<f32>, f32
    async.yield
  }
  async.await %done : !async.token
  return
}

// The load comes before the token is awaited, so the wait cannot move there.
// CHECK-LABEL: @result_used_first
// CHECK: gpu.wait [%{{.*}}]
// CHECK-NEXT: async.yield %arg0 : memref<f32>
func.func @result_used_first(%a: memref<f32>, %x: f32) -> f32 {
  %done, %later = async.execute -> !async.value<memref<f32>> {
    gpu.memset %a, %x : memref<f32>, f32
    async.yield %a : memref<f32>
  }
  %filled = async.await %later : !async.value<memref<f32>>
  %y = memref.load %filled[] : memref<f32>
  async.await %done : !async.token
  return %y : f32
}

// -----
func.func @not_outlined(%n: index) {
  // expected-error @+1 {{replace with gpu.launch_func first}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) {
    gpu.terminator
  }
  return
}
