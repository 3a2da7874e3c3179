// RUN: pyopt %s --optimize-allocation-liveness | filecheck %s
// RUN: pyopt %s --promote-buffers-to-stack | filecheck %s --check-prefix=STACK

// CHECK:      affine.dma_wait %[[TAG:.*]][0]
// CHECK-NEXT: memref.dealloc %[[TAG]]
func.func @a_wait_does_not_keep_its_tag(%from: memref<4xf32>, %to: memref<4xf32, 1>, %n: index) -> f32 {
  %tag = memref.alloc() : memref<1xi32>
  affine.dma_start %from[0], %to[0], %tag[0], %n : memref<4xf32>, memref<4xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  %x = affine.load %to[0] : memref<4xf32, 1>
  memref.dealloc %tag : memref<1xi32>
  return %x : f32
}

// STACK: memref.alloca() : memref<8xf32>
func.func @nor_does_a_prefetch() {
  %m = memref.alloc() : memref<8xf32>
  affine.prefetch %m[0], read, locality<1>, data : memref<8xf32>
  return
}
