// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @f(%n: index) {
  // expected-error @+1 {{closest surrounding module to have the 'gpu.container_module' attribute}}
  gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
  return
}

// -----
module attributes {gpu.container_module} {
  gpu.module @m { gpu.func @k(%x: f32) kernel { gpu.return } }
  func.func @f(%n: index) {
    // expected-error @+1 {{type of function argument 0 does not match}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%n : index)
    return
  }
}

// -----
module attributes {gpu.container_module} {
  gpu.module @m { gpu.func @k() { gpu.return } }
  func.func @f(%n: index) {
    // expected-error @+1 {{kernel function is missing the 'gpu.kernel' attribute}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----
gpu.module @m {
  // expected-error @+1 {{expected memory space private in attribution}}
  gpu.func @k() private(%p: memref<2xf32, #gpu.address_space<global>>) { gpu.return }
}

// -----
gpu.module @m {
  // expected-error @+1 {{expected void return type for kernel function}}
  gpu.func @k(%x: f32) -> f32 kernel { gpu.return %x : f32 }
}

// -----
// expected-error @+1 {{gpu.known_block_size must contain exactly 3 elements}}
func.func private @f() attributes {gpu.known_block_size = array<i32: 1>}

// -----
func.func @f(%x: i8) {
  // expected-error @+1 {{`minimumf` reduction operation is not compatible with type 'i8'}}
  %r = gpu.subgroup_reduce minimumf %x : (i8) -> i8
  return
}

// -----
func.func @f(%x: i8) {
  // expected-error @+1 {{lane must be specified for `specific_lane` broadcast}}
  %r = gpu.subgroup_broadcast %x, specific_lane : i8
  return
}

// -----
func.func @f(%m: memref<2xi8>) {
  // expected-error @+1 {{needs to be named when marked 'async'}}
  gpu.dealloc async %m : memref<2xi8>
  return
}

// -----
func.func @f(%x: f32) {
  // expected-error @+1 {{type #0 'f32' should match successor input type #0 '!async.value<i32>'}}
  %t, %v = async.execute -> !async.value<i32> {
    // expected-note @+1 {{region branch point}}
    async.yield %x : f32
  }
  return
}
