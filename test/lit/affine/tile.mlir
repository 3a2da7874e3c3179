// RUN: pyopt %s --affine-loop-tile=tile-size=4 | filecheck %s --check-prefix=ONE
// RUN: pyopt %s --affine-loop-tile=tile-sizes=16 | filecheck %s --check-prefix=LIST
// RUN: pyopt %s --affine-loop-tile='tile-size=16 separate' | filecheck %s --check-prefix=SEPARATE
// RUN: pyopt %s --affine-loop-tile=cache-size=1 | filecheck %s --check-prefix=CACHE
// RUN: pyopt %s --affine-loop-tile=tile-size=4 --remarks-filter='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY
// RUN: ! pyopt %s --affine-loop-tile=tile-sizes=4,0

// ONE-DAG:   #[[END:.*]] = affine_map<(d0) -> (d0 + 4)>
// ONE-DAG:   #[[EDGE:.*]] = affine_map<(d0) -> (d0 + 4, 90)>
// ONE-LABEL: @transpose
// ONE-NEXT:    affine.for %arg2 = 0 to 96 step 4 {
// ONE-NEXT:      affine.for %arg3 = 0 to 90 step 4 {
// ONE-NEXT:        affine.for %arg4 = #map(%arg2) to #[[END]](%arg2) {
// ONE-NEXT:          affine.for %arg5 = #map(%arg3) to min #[[EDGE]](%arg3) {
// ONE-NEXT:            affine.load %arg0[%arg4, %arg5]
// LIST-LABEL: @transpose
// LIST-NEXT:    0 to 96 step 16 {
// LIST-NEXT:    0 to 90 step 4 {
// SEPARATE:       #set = affine_set<(d0) : (-d0 + 74 >= 0)>
// SEPARATE-LABEL: @transpose
// SEPARATE:         affine.if #set(%arg3) {
// SEPARATE-NOT:       min
// SEPARATE:         } else {
// SEPARATE:           to min
// The 69,120 bytes are 68 times the cache: 8 x 8, and then 6 as it divides 90.
// CACHE-LABEL: @transpose
// CACHE-NEXT:    0 to 96 step 8 {
// CACHE-NEXT:    0 to 90 step 6 {
// WHY: tiled by 4 x 4
func.func @transpose(%from: memref<96x90xf32>, %to: memref<90x96xf32>) {
  affine.for %i = 0 to 96 {
    affine.for %j = 0 to 90 {
      %x = affine.load %from[%i, %j] : memref<96x90xf32>
      affine.store %x, %to[%j, %i] : memref<90x96xf32>
    }
  }
  return
}

// A tile that spans the rows keeps their order, though the loops cannot be interchanged.
// ONE-LABEL:      @wavefront
// ONE-NEXT:         affine.for %arg1 = 1 to 12 {
// SEPARATE-LABEL: @wavefront
// SEPARATE-NEXT:    affine.for %arg1 = 1 to 12 step 16 {
// WHY: not tiled: the store at {{[0-9]+}}:7 reaches the load at {{[0-9]+}}:12 at distance (1, -2)
func.func @wavefront(%a: memref<12x12xf32>) {
  affine.for %i = 1 to 12 {
    affine.for %j = 0 to 10 {
      %x = affine.load %a[%i - 1, %j + 2] : memref<12x12xf32>
      affine.store %x, %a[%i, %j] : memref<12x12xf32>
    }
  }
  return
}

// WHY: not tiled: the print at {{.*}} must keep its order with itself
func.func @prints() {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      vector.print %j : index
    }
  }
  return
}

// Setting a flag twice is the same in either order.
// ONE-LABEL: @flag
// ONE-NEXT:    step 4
// WHY: tiled by 4 x 4
func.func @flag(%tests: memref<8x8xi1>, %found: memref<i1>, %true: i1) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %test = affine.load %tests[%i, %j] : memref<8x8xi1>
      scf.if %test {
        affine.store %true, %found[] : memref<i1>
      }
    }
  }
  return
}

// WHY: not tiled: the bounds of a loop depend on another loop of the band
// WHY: not tiled: a loop has iter_args
// WHY: not tiled: a bound is not linear
func.func @shapes(%n: index, %x: f32) {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(d0) -> (d0)>(%i) {
    }
  }
  %same = affine.for %i = 0 to 8 iter_args(%y = %x) -> f32 {
    affine.yield %y : f32
  }
  affine.for %i = 0 to affine_map<()[s0] -> (64 floordiv s0)>()[%n] {
    affine.for %j = 0 to 8 {
    }
  }
  return
}

// ONE-LABEL:      @stepped
// ONE-NEXT:         affine.for %arg1 = 0 to %arg0 step 12 {
// ONE-NEXT:           to min #{{.*}}(%arg1)[%arg0] step 3 {
// SEPARATE-LABEL: @stepped
// SEPARATE-NOT:     affine.if
func.func @stepped(%n: index) {
  affine.for %i = 0 to %n step 3 {
  }
  return
}

// Each iteration fills the row before it reads it, and the last iteration stays the last.
// SEPARATE-LABEL: @scratch_row
// ONE-LABEL: @scratch_row
// ONE-NEXT:    step 4
// WHY: tiled by 4 x 4
func.func @scratch_row(%a: memref<?x?x?xf32>, %row: memref<?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %n {
        %x = affine.load %a[%i, %j, %k] : memref<?x?x?xf32>
        affine.store %x, %row[%k] : memref<?xf32>
      }
      affine.for %k = 0 to %n {
        %x = affine.load %row[symbol(%n) - %k - 1] : memref<?xf32>
        affine.store %x, %a[%i, %j, %k] : memref<?x?x?xf32>
      }
    }
  }
  return
}

// Tiles would leave other values in the row, as not every iteration writes each element.
// WHY: not tiled: the store at {{.*}} reaches itself
func.func @diagonals(%a: memref<?x?xf32>, %row: memref<?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %x = affine.load %a[%i, %j] : memref<?x?xf32>
      affine.store %x, %row[%i + %j] : memref<?xf32>
    }
  }
  return
}
