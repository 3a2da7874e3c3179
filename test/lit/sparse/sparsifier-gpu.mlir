// RUN: pyopt %s --sparsifier='parallelization-strategy=dense-outer-loop gpu-triple=nvptx64-nvidia-cuda gpu-format=isa' | filecheck %s
// RUN: pyopt %s --sparsifier='parallelization-strategy=dense-outer-loop enable-runtime-library=false gpu-triple=nvptx64-- gpu-chip=sm_86 gpu-features=+ptx75 gpu-format=isa' | filecheck %s --check-prefix=TARGET
// RUN: pyopt %s --sparsifier='parallelization-strategy=dense-outer-loop gpu-triple=nvptx64-nvidia-cuda gpu-format=llvm' | filecheck %s --check-prefix=BITCODE
// RUN: pyopt %s --sparsifier='enable-gpu-libgen gpu-triple=nvptx64-nvidia-cuda' | filecheck %s --check-prefix=LIBRARY
// RUN: pyopt %s --sparsifier='parallelization-strategy=dense-outer-loop gpu-chip=sm_86' | filecheck %s --check-prefix=HOST
// RUN: ! pyopt %s --sparsifier='gpu-triple=nvptx64-nvidia-cuda gpu-format=elf' 2> %t.err
// RUN: filecheck %s --check-prefix=FORMAT < %t.err
// RUN: ! pyopt %s --sparsifier='parallelization-strategy=dense-outer-loop gpu-triple=nvptx64-nvidia-cuda gpu-chip=sm_1 gpu-format=isa' 2> %t.err
// RUN: filecheck %s --check-prefix=CHIP < %t.err

// CHECK: gpu.binary @sparse_kernels {{.*}}assembly = {{.*}}.target sm_50{{.*}}.entry kernel0
// CHECK: llvm.func @spmv
// CHECK: llvm.call @mgpuMemcpy
// CHECK: llvm.call @mgpuStreamCreate
// CHECK-NEXT: llvm.extractvalue
// CHECK: gpu.launch_func {{.*}} @sparse_kernels::@kernel0
// CHECK: llvm.call @mgpuMemcpy
// TARGET: #nvvm.target<triple = "nvptx64--", chip = "sm_86", features = "+ptx75">{{.*}}.version 7.5{{.*}}.target sm_86
// BITCODE: offload = "BC
// LIBRARY-NOT: gpu.binary
// LIBRARY: llvm.call @mgpuSpMV(
// HOST-NOT: gpu
// HOST: llvm.fmul
// FORMAT: error: {{.*}}'elf'
// CHIP: error: {{.*}}sm_1

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

func.func @spmv(%a: tensor<?x?xf32, #CSR>, %x: tensor<?xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.matvec ins(%a, %x : tensor<?x?xf32, #CSR>, tensor<?xf32>)
                     outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}
