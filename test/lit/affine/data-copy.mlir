// RUN: pyopt %s --affine-data-copy-generate | filecheck %s
// RUN: pyopt %s --affine-data-copy-generate=min-dma-transfer=4 | filecheck %s
// RUN: pyopt %s --affine-data-copy-generate='generate-dma=false fast-mem-space=5' | filecheck %s --check-prefix=LOOPS
// RUN: pyopt %s --affine-data-copy-generate='slow-mem-space=2 tag-mem-space=3' | filecheck %s --check-prefix=SPACES
// RUN: pyopt %s --affine-data-copy-generate=fast-mem-capacity=1 | filecheck %s --check-prefix=SMALL
// RUN: pyopt %s --affine-data-copy-generate=fast-mem-capacity=0 2>&1 >/dev/null | filecheck %s --check-prefix=FULL
// RUN: pyopt %s --affine-data-copy-generate=skip-non-unit-stride-loops | filecheck %s --check-prefix=TILES
// RUN: pyopt %s --affine-data-copy-generate --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

// CHECK-LABEL: @block
// CHECK:         %alloc = memref.alloc() : memref<32x16xf32, 1>
// CHECK:         affine.dma_start %arg0[%c0{{.*}}, %c8{{.*}}], %alloc[{{.*}}], {{.*}}, %c512{{.*}}, %c64{{.*}}, %c16
// CHECK-NEXT:    affine.dma_wait
// CHECK:         affine.load %alloc[%arg1, %arg2]
// CHECK:         affine.dma_start %alloc[{{.*}}], %arg0[%c0, %c8]
// CHECK:         memref.dealloc %alloc :
// LOOPS-LABEL: @block
// LOOPS:         affine.for %arg2 = 8 to 24 {
// LOOPS-NEXT:      %0 = affine.load %arg0[%arg1, %arg2]
// LOOPS-NEXT:      affine.store %0, %alloc[%arg1, %arg2 - 8] : memref<32x16xf32, 5>
// SMALL-LABEL: @block
// SMALL:         affine.for %arg1 = 0 to 32 {
// SMALL:           memref.alloc() : memref<1x16xf32, 1>
// FULL: warning: total size of all copy buffers' for this block exceeds fast memory capacity
func.func @block(%a: memref<64x64xf32>) {
  affine.for %i = 0 to 32 {
    affine.for %j = 0 to 16 {
      %x = affine.load %a[%i, %j + 8] : memref<64x64xf32>
      %y = arith.mulf %x, %x : f32
      affine.store %y, %a[%i, %j + 8] : memref<64x64xf32>
    }
  }
  return
}

// CHECK-LABEL:  @other_space
// CHECK-NOT:      dma_start
// SPACES-LABEL: @other_space
// SPACES:         affine.dma_start {{.*}} : memref<8xf32, 2>, memref<8xf32, 1>, memref<1xi32, 3>
func.func @other_space(%a: memref<8xf32, 2>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xf32, 2>
  }
  return
}

// The last tile of %uneven is short, and a DMA of a whole one would pass the end.
// CHECK-LABEL: @tiled
// TILES-LABEL: @tiled
// TILES:         affine.for %arg2 = 0 to 32 step 8 {
// TILES:           affine.dma_start %arg0[%arg2], %alloc[
// TILES:         affine.for %arg2 = 0 to 30 step 8 {
// TILES-NOT:       dma_start
// TILES:           affine.for %arg3 = max #{{.*}}(%arg2) to min #{{.*}}(%arg2) {
// TILES-NEXT:        affine.load %arg1[%arg3]
func.func @tiled(%even: memref<32xf32>, %uneven: memref<30xf32>) {
  affine.for %t = 0 to 32 step 8 {
    affine.for %i = affine_map<(d0) -> (d0)>(%t) to affine_map<(d0) -> (d0 + 8)>(%t) {
      %x = affine.load %even[%i] : memref<32xf32>
    }
  }
  affine.for %t = 0 to 30 step 8 {
    affine.for %i = affine_map<(d0) -> (d0)>(%t) to min affine_map<(d0) -> (d0 + 8, 30)>(%t) {
      %x = affine.load %uneven[%i] : memref<30xf32>
    }
  }
  return
}

// Only a box that is not all written needs copying in.
// CHECK-LABEL: @written
// CHECK-NOT:     affine.dma_start %arg0
// CHECK:         affine.dma_start %arg1
// CHECK-NOT:     affine.dma_start %arg0
// CHECK:         return
func.func @written(%all: memref<8xf32>, %evens: memref<16xf32>, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %all[%i] : memref<8xf32>
    affine.store %x, %evens[%i * 2] : memref<16xf32>
  }
  return
}

// The distance between rows is not a constant, so loops do the copying.
// CHECK-LABEL: @dynamic_rows
// CHECK-NOT:     dma_start
// CHECK:         memref<4x4xf32, 1>
// CHECK-NOT:     dma_start
// CHECK:         return
func.func @dynamic_rows(%a: memref<?x?xf32>) {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      %x = affine.load %a[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

func.func private @use(memref<8xf32>)

// WHY: not copied: the store at {{[0-9]+}}:5 may touch the memref meanwhile
// WHY: not copied: the memref has a layout
// WHY: not copied: an op uses the memref as a whole
// WHY: the copy is unused: an op takes the memref as a whole
// WHY: not copied: the accesses have no box of a known size
// WHY: not copied: a DMA has one stride, and this needs more
// WHY: not copied: the memref is a scalar
func.func @refusals(%a: memref<8xf32>, %long: memref<?xf32>, %cube: memref<4x4x4xf32>, %one: memref<f32>, %n: index, %x: f32) {
  %tail = memref.subview %a[1] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1], offset: 1>>
  affine.for %i = 0 to 7 {
    %y = affine.load %a[%i] : memref<8xf32>
    affine.store %y, %tail[%i] : memref<7xf32, strided<[1], offset: 1>>
  }
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i] : memref<8xf32>
    func.call @use(%a) : (memref<8xf32>) -> ()
  }
  affine.for %i = 0 to 8 {
    %y = affine.load %a[%i] : memref<8xf32>
    func.call @use(%a) : (memref<8xf32>) -> ()
  }
  affine.for %i = 0 to %n {
    %y = affine.load %long[%i] : memref<?xf32>
  }
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 2 {
      affine.for %k = 0 to 2 {
        %y = affine.load %cube[%i, %j, %k] : memref<4x4x4xf32>
      }
    }
  }
  affine.store %x, %one[] : memref<f32>
  return
}
