// RUN: pyopt %s --split-input-file --convert-gpu-to-cpu --verify-diagnostics | filecheck %s

// CHECK-LABEL: func.func @f(%arg0: index, %arg1: memref<?xindex>)
// CHECK: call @gpu.launch.1(
// CHECK: func.func private @gpu.launch.1.thread({{.*}}) -> i32
// CHECK: cf.switch
// CHECK: func.func private @gpu.launch.1(
// CHECK: scf.while
func.func @f(%n: index, %m: memref<?xindex, #gpu.address_space<global>>) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) {
    %x = memref.load %m[%ty] : memref<?xindex, #gpu.address_space<global>>
    gpu.barrier
    memref.store %x, %m[%tx] : memref<?xindex, #gpu.address_space<global>>
    gpu.terminator
  }
  return
}

// -----
module attributes {gpu.container_module} {
  gpu.module @m { llvm.func @k() attributes {gpu.kernel} { llvm.return } }
  func.func @f(%n: index) {
    // expected-error @+1 {{cannot run on the CPU: @m::@k is not a gpu.func}}
    gpu.launch_func @m::@k blocks in (%n, %n, %n) threads in (%n, %n, %n)
    return
  }
}

// -----
func.func @f(%n: index) {
  // expected-error @+1 {{has no known size}}
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) workgroup(%w: memref<?xf32, 3>) {
    gpu.terminator
  }
  return
}

// -----
func.func @f(%a: !gpu.sparse.spmat_handle, %x: !gpu.sparse.dntensor_handle, %m: memref<?xi8>) {
  // expected-error @+1 {{a handle's origin is unknown}}
  gpu.spmv %a, %x, %x, %m : memref<?xi8> into f32
  return
}
