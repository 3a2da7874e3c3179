// RUN: pyopt %s --affine-pipeline-data-transfer --affine-scalrep --affine-parallelize --fold-memref-alias-ops | filecheck %s

// A DMA with too few subscripts may touch any element.
// CHECK: affine.for
// CHECK: affine.dma_start
func.func @few(%far: memref<8x4xf32>, %count: index) {
  %four = arith.constant 4 : index
  %near = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 8 {
    %x = affine.load %near[1] : memref<4xf32, 1>
    affine.dma_start %far[0], %near[0], %tag[0], %four : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %four : memref<1xi32>
  }
  return
}

// CHECK: %[[VIEW:.*]] = memref.subview
// CHECK: gpu.subgroup_mma_load_matrix %[[VIEW]]
func.func @matrix(%m: memref<64x64xf16>, %i: index) -> !gpu.mma_matrix<16x16xf16, "AOp"> {
  %view = memref.subview %m[16, 0] [16, 16] [1, 1] : memref<64x64xf16> to memref<16x16xf16, strided<[64, 1], offset: 1024>>
  %a = gpu.subgroup_mma_load_matrix %view[%i] {leadDimension = 64 : index} : memref<16x16xf16, strided<[64, 1], offset: 1024>> -> !gpu.mma_matrix<16x16xf16, "AOp">
  return %a : !gpu.mma_matrix<16x16xf16, "AOp">
}
