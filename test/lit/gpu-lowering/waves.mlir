// RUN: pyopt %s --convert-gpu-to-rocdl=chipset=gfx950 | filecheck %s --check-prefixes=CHECK,SWAP
// RUN: pyopt %s --convert-gpu-to-rocdl=chipset=gfx1100 | filecheck %s --check-prefixes=CHECK,RDNA
// RUN: ! pyopt %s --convert-gpu-to-rocdl=use-bare-ptr-memref-call-conv 2> %t && filecheck %s --check-prefix=BARE < %t

gpu.module @kernels {
  // BARE: bare pointer calling convention requires all memrefs to have static shape
  gpu.func @across(%x: f32, %unused: memref<?xf32>) -> (f32, index) {
    %half = arith.constant 32 : i32
    %near = arith.constant 2 : i32
    %wave = arith.constant 64 : i32
    // CHECK: rocdl.ds_swizzle
    %0:2 = gpu.shuffle xor %x, %near, %wave : f32
    // SWAP: rocdl.permlane32.swap
    // RDNA: rocdl.ds_bpermute
    %1:2 = gpu.shuffle xor %0#0, %half, %wave : f32
    // CHECK: rocdl.readfirstlane
    %2 = gpu.subgroup_broadcast %1#0, first_active_lane : f32
    // SWAP: rocdl.wavefrontsize range <i32, 64, 65>
    // RDNA: rocdl.wavefrontsize range <i32, 32, 65>
    %size = gpu.subgroup_size upper_bound 64 : index
    gpu.return %2, %size : f32, index
  }
}
