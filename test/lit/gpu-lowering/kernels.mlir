// RUN: pyopt %s --convert-gpu-to-nvvm | filecheck %s --check-prefixes=CHECK,NVVM
// RUN: pyopt %s --convert-gpu-to-rocdl=runtime=HIP | filecheck %s --check-prefixes=CHECK,ROCDL
// RUN: pyopt %s --convert-gpu-to-nvvm='index-bitwidth=32 use-bare-ptr-memref-call-conv' | filecheck %s --check-prefix=BARE
// RUN: pyopt %s --convert-gpu-to-rocdl='index-bitwidth=32 use-bare-ptr-memref-call-conv runtime=OpenCL' | filecheck %s --check-prefixes=BARE,OPENCL
// RUN: pyopt %s --convert-gpu-to-nvvm=allowed-dialects=arith | filecheck %s --check-prefix=ONLY
// RUN: pyopt %s --convert-gpu-to-rocdl='allowed-dialects=arith runtime=HIP' | filecheck %s --check-prefix=ONLY
// RUN: pyopt %s --nvvm-attach-target | pyopt --pass-pipeline='builtin.module(gpu.module(convert-to-llvm{dynamic}))' | filecheck %s --check-prefix=NVVM
// RUN: ! pyopt %s --convert-gpu-to-rocdl 2> %t && filecheck %s --check-prefix=RUNTIME < %t
// RUN: ! pyopt %s --convert-gpu-to-rocdl=chipset=navi 2> %t && filecheck %s --check-prefix=CHIPSET < %t
// RUN: ! pyopt %s --convert-gpu-to-nvvm=allowed-dialects=scf 2> %t && filecheck %s --check-prefix=DIALECT < %t

// RUNTIME: failed to legalize operation 'gpu.printf'
// CHIPSET: Invalid chipset name: navi
// DIALECT: 'scf' has no patterns to LLVM
!tile = memref<8xf16, #gpu.address_space<workgroup>>
gpu.module @kernels {
  // CHECK: llvm.mlir.global internal @__wg_stage_0() {addr_space = 3 : i32, alignment = 8 : i64} : !llvm.array<8 x f16>
  // CHECK: llvm.func @stage(%arg0: !llvm.ptr<1> {llvm.readonly}, %arg1: !llvm.ptr<1> {llvm.readonly}, %arg2: i64,
  // NVVM: nvvm.kernel, nvvm.maxntid = array<i32: 8, 2, 1>
  // ROCDL-SAME: rocdl.flat_work_group_size = "16,16", rocdl.kernel
  // BARE: llvm.func @stage(%arg0: !llvm.ptr<1> {llvm.readonly}, %arg1: i8)
  gpu.func @stage(%in: memref<8xf16, #gpu.address_space<global>> {llvm.readonly}, %tag: i8)
      workgroup(%tile: !tile {llvm.align = 8}) private(%own: memref<2xi32, #gpu.address_space<private>>)
      kernel attributes {known_block_size = array<i32: 8, 2, 1>} {
    // NVVM: llvm.alloca {{.*}} -> !llvm.ptr{{$}}
    // ROCDL: llvm.alloca {{.*}} -> !llvm.ptr<5>
    // NVVM: nvvm.read.ptx.sreg.tid.x range <i32, 0, 8>
    // ROCDL: rocdl.workitem.id.x range <i32, 0, 8>
    // CHECK-NEXT: llvm.sext
    // BARE-NOT: llvm.sext
    %i = gpu.thread_id x
    // ONLY: memref.load
    %x = memref.load %in[%i] : memref<8xf16, #gpu.address_space<global>>
    // NVVM: llvm.fpext
    // NVVM-NEXT: llvm.call @__nv_fast_sinf
    // ROCDL: llvm.call @__ocml_sin_f16
    %y = math.sin %x fastmath<afn> : f16
    // ONLY: llvm.fadd
    %z = arith.addf %x, %y : f16
    memref.store %z, %tile[%i] : !tile
    // NVVM: nvvm.barrier0
    // ROCDL: rocdl.barrier
    gpu.barrier
    // `%d` reads 32 bits, so a narrower integer is widened.
    // NVVM: llvm.alloca {{.*}} x !llvm.struct<(i32, f64)>
    // NVVM: llvm.call @vprintf
    // ROCDL: llvm.call @__ockl_printf_append_args
    // OPENCL: llvm.call @printf
    gpu.printf "%d: %f\n", %tag, %z : i8, f16
    %is_number = arith.cmpf ord, %z, %z : f16
    // NVVM: llvm.call @__assertfail
    // ROCDL: llvm.intr.trap
    cf.assert %is_number, "not a number"
    gpu.return
  }
}
