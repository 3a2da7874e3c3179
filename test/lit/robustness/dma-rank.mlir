// RUN: pyopt %s --affine-pipeline-data-transfer --affine-scalrep --affine-parallelize | filecheck %s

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
