// RUN: pyopt %s --affine-super-vectorize=virtual-vector-size=4 | filecheck %s
// RUN: pyopt %s --affine-super-vectorize=virtual-vector-size=2,4 | filecheck %s --check-prefix=TILE
// RUN: pyopt %s --affine-super-vectorize='virtual-vector-size=4 test-fastest-varying=1' | filecheck %s --check-prefix=ROWS
// RUN: pyopt %s --affine-super-vectorize='virtual-vector-size=4 vectorize-reductions' | filecheck %s --check-prefix=REDUCE
// RUN: pyopt %s --affine-super-vectorize=virtual-vector-size=4 --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY
// RUN: ! pyopt %s --affine-super-vectorize='virtual-vector-size=2,4 vectorize-reductions' 2>%t
// RUN: filecheck %s --check-prefix=RANK <%t

// RANK: Vectorizing reductions is supported only for 1-D vectors

// The rows end where the memref does, so the write needs no mask.
// CHECK-LABEL: @scale
// CHECK:         affine.for %arg3 = 0 to 6 step 4 {
// CHECK:           arith.mulf {{.*}} : vector<4xf32>
// CHECK-NEXT:      vector.transfer_write %{{.}}, %arg0[%arg2, %arg3] :
// TILE-LABEL:  @scale
// TILE:          affine.for %arg2 = 0 to 8 step 2 {
// TILE-NEXT:       affine.for %arg3 = 0 to 6 step 4 {
// TILE:              arith.mulf {{.*}} : vector<2x4xf32>
// ROWS-LABEL:  @scale
// ROWS:          affine.for %arg2 = 0 to 8 step 4 {
// ROWS-NEXT:       affine.for %arg3 = 0 to 6 {
func.func @scale(%a: memref<8x6xf32>, %factor: f32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 6 {
      %x = affine.load %a[%i, %j] : memref<8x6xf32>
      %y = arith.mulf %x, %factor : f32
      affine.store %y, %a[%i, %j] : memref<8x6xf32>
    }
  }
  return
}

// CHECK-LABEL: @prefix
// CHECK:         %[[LANES:.*]] = vector.create_mask
// CHECK:         %[[DIVISOR:.*]] = arith.select %[[LANES]]
// CHECK-NEXT:    arith.divsi %{{.*}}, %[[DIVISOR]]
// CHECK:         %[[MASK:.*]] = vector.create_mask
// CHECK-NEXT:    vector.transfer_write %{{.*}}, %arg0[%arg3], %[[MASK]]
func.func @prefix(%a: memref<?xi32>, %k: i32, %n: index) {
  affine.for %i = 0 to %n {
    %x = affine.load %a[%i] : memref<?xi32>
    %y = arith.divsi %k, %x : i32
    affine.store %y, %a[%i] : memref<?xi32>
  }
  return
}

// CHECK-LABEL:  @sum
// CHECK-NOT:      vector<
// REDUCE-LABEL: @sum
// REDUCE:         arith.select
// REDUCE:         %1 = vector.reduction <add>, %0
// REDUCE-NEXT:    arith.addf %1, %arg1
func.func @sum(%a: memref<10xf32>, %start: f32) -> f32 {
  // WHY: not vectorized: it has iter_args
  %r = affine.for %i = 0 to 10 iter_args(%s = %start) -> f32 {
    %x = affine.load %a[%i] : memref<10xf32>
    %t = arith.addf %s, %x : f32
    affine.yield %t : f32
  }
  return %r : f32
}

// CHECK-LABEL: @refused
// CHECK-NOT:     vector.transfer
func.func @refused(%a: memref<16xindex>, %x: index) {
  // WHY: not vectorized: the lanes at {{.*}} do not touch adjacent elements
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i * 2] : memref<16xindex>
  }
  // WHY: not vectorized: the loop at {{.*}} has a step other than 1
  affine.for %i = 0 to 16 step 2 {
    affine.store %x, %a[%i] : memref<16xindex>
  }
  // WHY: not vectorized: the affine.store at {{.*}} uses an index as data
  affine.for %i = 0 to 16 {
    affine.store %i, %a[%i] : memref<16xindex>
  }
  // WHY: not vectorized: the store at {{.*}} reaches the load
  affine.for %i = 0 to 15 {
    %y = affine.load %a[%i] : memref<16xindex>
    affine.store %y, %a[%i + 1] : memref<16xindex>
  }
  // WHY: not vectorized: it holds the affine.if
  affine.for %i = 0 to 16 {
    affine.if affine_set<(i) : (i >= 3)>(%i) {
      affine.store %x, %a[%i] : memref<16xindex>
    }
  }
  return
}

// Which elements the lanes get does not matter if nothing uses them.
// CHECK-LABEL: @unused_load
// CHECK:         vector.transfer_read
func.func @unused_load(%a: memref<16xf32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i * 2] : memref<16xf32>
  }
  return
}
