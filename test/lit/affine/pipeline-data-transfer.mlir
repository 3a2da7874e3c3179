// RUN: pyopt %s --affine-pipeline-data-transfer | filecheck %s
// RUN: pyopt %s --affine-pipeline-data-transfer --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

// The store is to the row that has already been read.
// CHECK-LABEL: @rows
// CHECK:         %alloc = memref.alloc() : memref<2x4xf32, 1>
// CHECK-NEXT:    %alloc_0 = memref.alloc() : memref<2x1xi32>
// CHECK-NEXT:    affine.dma_start %arg0[%c0, 0], %alloc[%c0 mod 2, 0], %alloc_0[%c0 mod 2, 0]
// CHECK-NEXT:    affine.for %arg1 = 1 to 8 {
// CHECK-NEXT:      affine.dma_start %arg0[%arg1, 0], %alloc[%arg1 mod 2, 0]
// CHECK-NEXT:      %[[BEFORE:.*]] = affine.apply #map(%arg1)
// CHECK:           affine.dma_wait %alloc_0[%[[BEFORE]] mod 2, 0]
// CHECK:           affine.store %{{.*}}, %arg0[%[[BEFORE]], 0]
// CHECK-NEXT:    }
// CHECK:         affine.dma_wait
// CHECK:         memref.dealloc %alloc_0
// CHECK-NEXT:    memref.dealloc %alloc :
func.func @rows(%rows: memref<8x4xf32>) {
  %count = arith.constant 4 : index
  %row = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 8 {
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %count : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
    %x = affine.load %row[3] : memref<4xf32, 1>
    affine.store %x, %rows[%i, 0] : memref<8x4xf32>
  }
  memref.dealloc %row : memref<4xf32, 1>
  return
}

func.func private @use(memref<4xf32, 1>)

// WHY: not pipelined: the store at {{.*}} reaches the affine.dma_start at {{.*}} at distance (1)
func.func @next_row_written(%rows: memref<8x4xf32>, %n: index, %x: f32) {
  %count = arith.constant 4 : index
  %row = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 7 {
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %count : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
    affine.store %x, %rows[%i + 1, 2] : memref<8x4xf32>
  }
  return
}

// WHY: not pipelined: the store at {{.*}} at distance (0)
func.func @row_written_first(%rows: memref<8x4xf32>, %n: index, %x: f32) {
  %count = arith.constant 4 : index
  %row = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 8 {
    affine.store %x, %rows[%i, 2] : memref<8x4xf32>
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %count : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
  }
  return
}

// WHY: not pipelined: what a buffer holds may be needed after its iteration
func.func @value_left_in_buffer(%rows: memref<8x4xf32>, %n: index, %x: f32) {
  %count = arith.constant 4 : index
  %row = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 8 {
    %old = affine.load %row[1] : memref<4xf32, 1>
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %count : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
  }
  return
}

// WHY: not pipelined: what a buffer holds may be needed after its iteration
func.func @callers_buffer(%rows: memref<8x4xf32>, %n: index, %x: f32, %row: memref<4xf32, 1>) {
  %count = arith.constant 4 : index
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 8 {
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %count : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
  }
  return
}

// WHY: not pipelined: its trip count is not a positive constant
func.func @symbolic(%rows: memref<8x4xf32>, %n: index, %x: f32) {
  %count = arith.constant 4 : index
  %row = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to %n {
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %count : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
  }
  return
}

// WHY: not pipelined: its trip count is not a positive constant
func.func @never_runs(%rows: memref<8x4xf32>, %n: index, %x: f32) {
  %count = arith.constant 4 : index
  %row = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 0 {
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %count : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
  }
  return
}

// WHY: not pipelined: it has iter_args
func.func @carried(%rows: memref<8x4xf32>, %n: index, %x: f32) {
  %count = arith.constant 4 : index
  %row = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  %last = affine.for %i = 0 to 8 iter_args(%y = %x) -> f32 {
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %count : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
    affine.yield %y : f32
  }
  return
}

// WHY: not pipelined: an op uses a buffer or a tag as a whole
func.func @whole_buffer(%rows: memref<8x4xf32>, %n: index, %x: f32) {
  %count = arith.constant 4 : index
  %row = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 8 {
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %count : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
    func.call @use(%row) : (memref<4xf32, 1>) -> ()
  }
  return
}

// WHY: not pipelined: a tag is not just signalled and then awaited within one iteration
func.func @waits_first(%rows: memref<8x4xf32>, %n: index, %x: f32) {
  %count = arith.constant 4 : index
  %row = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 8 {
    affine.dma_wait %tag[0], %count : memref<1xi32>
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %count : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %count : memref<1xi32>
  }
  return
}

// WHY: not pipelined: an operand of a DMA is computed in the loop
func.func @count_in_loop(%rows: memref<8x4xf32>, %n: index, %x: f32) {
  %count = arith.constant 4 : index
  %row = memref.alloc() : memref<4xf32, 1>
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 0 to 8 {
    %four = arith.constant 4 : index
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %four : memref<8x4xf32>, memref<4xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %four : memref<1xi32>
  }
  return
}

// What affine-data-copy-generate makes: each iteration allocates and frees its own.
// CHECK-LABEL: @made_in_loop
// CHECK:         %[[ROWS:.*]] = memref.alloc(%arg1) : memref<2x?xf32, 1>
// CHECK:         affine.for %arg2 = 1 to 8 {
// CHECK-NEXT:      affine.dma_start %arg0[%arg2, 0], %[[ROWS]][%arg2 mod 2, 0]
// CHECK-NOT:       alloc(
// CHECK-NOT:       dealloc
// CHECK:         }
// CHECK:         memref.dealloc %[[ROWS]]
func.func @made_in_loop(%rows: memref<8x?xf32>, %n: index) {
  affine.for %i = 0 to 8 {
    %row = memref.alloc(%n) : memref<?xf32, 1>
    %tag = memref.alloc() : memref<1xi32>
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %n : memref<8x?xf32>, memref<?xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
    memref.dealloc %tag : memref<1xi32>
    memref.dealloc %row : memref<?xf32, 1>
  }
  return
}

// WHY: not pipelined: the loop makes a buffer or a tag that cannot be allocated before it
func.func @size_varies(%rows: memref<8x8xf32>) {
  %tag = memref.alloc() : memref<1xi32>
  affine.for %i = 1 to 8 {
    %row = memref.alloc(%i) : memref<?xf32, 1>
    affine.dma_start %rows[%i, 0], %row[0], %tag[0], %i : memref<8x8xf32>, memref<?xf32, 1>, memref<1xi32>
    affine.dma_wait %tag[0], %i : memref<1xi32>
  }
  return
}
