// RUN: pyopt %s --convert-gpu-to-nvvm=has-redux | filecheck %s
// RUN: ! pyopt %s --convert-gpu-to-nvvm 2> %t && filecheck %s --check-prefix=OLD < %t

!half = !gpu.mma_matrix<16x16xf16, "COp">
gpu.module @kernels {
  // CHECK-LABEL: @smallest
  gpu.func @smallest(%x: i32) -> i32 {
    // CHECK: nvvm.redux.sync umin
    // OLD: failed to legalize operation 'gpu.subgroup_reduce'
    %0 = gpu.subgroup_reduce minui %x uniform : (i32) -> i32
    gpu.return %0 : i32
  }

  // CHECK-LABEL: @odd_size
  gpu.func @odd_size(%x: vector<3xf16>, %lane: i32, %width: i32) -> vector<3xf16> {
    // CHECK: llvm.zext {{.*}} : i48 to i64
    // CHECK-COUNT-2: nvvm.shfl.sync idx
    %0, %valid = gpu.shuffle idx %x, %lane, %width : vector<3xf16>
    gpu.return %0 : vector<3xf16>
  }

  // A third barrier keeps one round's result from being overwritten by the next round.
  // CHECK-LABEL: @repeated
  gpu.func @repeated(%x: i32, %again: i1) -> i32 {
    cf.br ^loop(%x : i32)
  ^loop(%item: i32):
    // CHECK-COUNT-3: nvvm.barrier0
    %0 = gpu.all_reduce %item uniform {
    ^bb0(%a: i32, %b: i32):
      %c = arith.subi %a, %b : i32
      gpu.yield %c : i32
    } : (i32) -> i32
    cf.cond_br %again, ^loop(%0 : i32), ^end
  ^end:
    gpu.return %0 : i32
  }

  // CHECK-LABEL: @tensor_cores
  gpu.func @tensor_cores(%m: memref<16x16xf16>, %i: index, %bias: f16) kernel {
    // CHECK: nvvm.wmma.load {{.*}} frag = #nvvm.mma_frag<a>, k = 16 : i32, layout = #nvvm.mma_layout<col>
    %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index, transpose} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
    %b = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "BOp">
    %c = gpu.subgroup_mma_constant_matrix %bias : !half
    // CHECK: nvvm.wmma.mma
    %d = gpu.subgroup_mma_compute %a, %b, %c {a_transpose} : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !half
    // CHECK-COUNT-4: llvm.fcmp "ogt"
    %e = gpu.subgroup_mma_elementwise maxf %d, %c : (!half, !half) -> !half
    // CHECK: nvvm.wmma.store
    gpu.subgroup_mma_store_matrix %e, %m[%i, %i] {leadDimension = 16 : index} : !half, memref<16x16xf16>
    gpu.return
  }
}
