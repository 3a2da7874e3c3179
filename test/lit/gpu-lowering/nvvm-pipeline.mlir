// RUN: pyopt %s --gpu-lower-to-nvvm-pipeline=cubin-format=isa | filecheck %s
// RUN: pyopt %s --gpu-lower-to-nvvm-pipeline='cubin-format=isa cubin-chip=sm_86 cubin-features=+ptx75 opt-level=3 cubin-triple=nvptx64-- kernel-bare-ptr-calling-convention host-bare-ptr-calling-convention ptxas-cmd-options="-v -w"' | filecheck %s --check-prefix=SET

// CHECK: llvm.func @truncate
// CHECK: gpu.launch_func @truncate_kernel::@truncate_kernel
// CHECK: gpu.binary @truncate_kernel
// CHECK-SAME: .target sm_50
// CHECK-SAME: cvt.rzi.f32.f32
// SET: gpu.launch_func {{.*}} args(%{{[a-z0-9]+}} : !llvm.ptr)
// SET: #nvvm.target<O = 3, triple = "nvptx64--", chip = "sm_86", features = "+ptx75", flags = {"ptxas-cmd-options" = ["-v", "-w"]}>
// SET-SAME: .version 7.5
func.func @truncate(%m: memref<4x8xf32>) {
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%tx, %ty, %tz) in (%sx = %four, %sy = %one, %sz = %one) {
    affine.for %i = 0 to 8 {
      %x = memref.load %m[%tx, %i] : memref<4x8xf32>
      %y = math.trunc %x : f32
      memref.store %y, %m[%tx, %i] : memref<4x8xf32>
    }
    gpu.terminator
  }
  return
}
