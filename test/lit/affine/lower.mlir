// RUN: pyopt %s --lower-affine | filecheck %s
// RUN: pyopt %s --affine-expand-index-ops | filecheck %s --check-prefix=EXPAND

// CHECK-LABEL: @nest
// CHECK:         %[[END:.*]] = arith.minsi
// CHECK:         scf.for %arg2 = %c0 to %[[END]] step %c2 {
// CHECK:           arith.cmpi sge
// CHECK-NEXT:      scf.if
// CHECK:             arith.remsi
// CHECK:             memref.load
// CHECK:             memref.store
// CHECK-NOT:     affine.
func.func @nest(%m: memref<8xf32>, %n: index) {
  affine.for %i = 0 to min affine_map<()[n] -> (n, 8)>()[%n] step 2 {
    affine.if affine_set<(i) : (i >= 3)>(%i) {
      %x = affine.load %m[%i mod 3] : memref<8xf32>
      affine.store %x, %m[%i] : memref<8xf32>
    }
  }
  return
}

// CHECK-LABEL: @product
// CHECK:         %cst = arith.constant 1.0
// CHECK-NEXT:    scf.parallel {{.*}} init (%cst)
// CHECK-NEXT:      scf.reduce(%arg0 : f32)
// CHECK:             arith.mulf
func.func @product(%x: f32) -> f32 {
  %r = affine.parallel (%i) = (0) to (4) reduce ("mulf") -> f32 {
    affine.yield %x : f32
  }
  return %r : f32
}

// CHECK-LABEL: @transfers
// CHECK:         memref.dma_start %arg0[%c0], %arg0[%c4], %arg2, %arg1[]
// CHECK-NEXT:    memref.dma_wait %arg1[], %arg2
// CHECK:         memref.prefetch %arg0[%c1], read, locality<1>, data
// CHECK:         vector.load %arg0[%c2]
func.func @transfers(%m: memref<8xf32>, %tag: memref<i32>, %n: index) {
  affine.dma_start %m[0], %m[4], %tag[], %n : memref<8xf32>, memref<8xf32>, memref<i32>
  affine.dma_wait %tag[], %n : memref<i32>
  affine.prefetch %m[1], read, locality<1>, data : memref<8xf32>
  %v = affine.vector_load %m[2] : memref<8xf32>, vector<2xf32>
  return
}

// EXPAND-LABEL: @transposed
// EXPAND:         %0 = arith.floordivsi %arg0, %c8
// EXPAND:         %[[COLUMN:.*]] = arith.select
// EXPAND-NEXT:    %[[SCALED:.*]] = arith.muli %[[COLUMN]], %arg1
// EXPAND-NEXT:    arith.addi %[[SCALED]], %0
func.func @transposed(%x: index, %rows: index) -> index {
  %d:2 = affine.delinearize_index %x into (%rows, 8) : index, index
  %y = affine.linearize_index [%d#1, %d#0] by (8, %rows) : index
  return %y : index
}
