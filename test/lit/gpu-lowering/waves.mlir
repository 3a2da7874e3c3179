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

  // CHECK-LABEL: @pieces
  // CHECK: llvm.zext %arg0 : i8 to i32
  // CHECK-NEXT: rocdl.readfirstlane %{{.*}} : i32
  // CHECK-COUNT-2: llvm.intr.exp(%{{.*}}) : (f32) -> f32
  // CHECK: rocdl.fmed3 %arg2, %arg3, %arg4 : f16
  gpu.func @pieces(%byte: i8, %v: vector<2xf32>, %x: f16, %low: f16, %high: f16)
      -> (i8, vector<2xf32>, f16) {
    %0 = gpu.subgroup_broadcast %byte, first_active_lane : i8
    %1 = math.exp %v : vector<2xf32>
    %2 = math.clampf %x to [%low, %high] : f16
    gpu.return %0, %1, %2 : i8, vector<2xf32>, f16
  }
}
