// RUN: pyopt %s --affine-loop-invariant-code-motion | filecheck %s
// RUN: pyopt %s --affine-loop-invariant-code-motion --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

// CHECK-LABEL: @runs
// CHECK-NEXT:    affine.load
// CHECK-NEXT:    arith.divsi
// CHECK-NEXT:    affine.store
// CHECK-NEXT:    affine.for
// CHECK-NEXT:    }
func.func @runs(%a: memref<?xi32>, %b: memref<i32>, %d: i32) {
  affine.for %i = 0 to 4 {
    %x = affine.load %a[2] : memref<?xi32>
    %q = arith.divsi %x, %d : i32
    affine.store %q, %b[] : memref<i32>
  }
  return
}

// CHECK-LABEL: @may_not_run
// CHECK-NEXT:    affine.load %arg1[2]
// CHECK-NEXT:    arith.addi
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.load %arg0[2]
// CHECK-NEXT:      arith.divsi
// CHECK-NEXT:      affine.store
func.func @may_not_run(%a: memref<?xi32>, %fixed: memref<4xi32>, %b: memref<i32>, %n: index) {
  affine.for %i = 0 to %n {
    // WHY-COUNT-3: not hoisted: it is not safe to run if the loop has no iterations
    %x = affine.load %a[2] : memref<?xi32>
    %y = affine.load %fixed[2] : memref<4xi32>
    %s = arith.addi %y, %y : i32
    %q = arith.divsi %s, %y : i32
    affine.store %s, %b[] : memref<i32>
  }
  return
}

// The outer loop runs only if the inner one does.
// CHECK-LABEL: @square
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.load
// CHECK-NEXT:      affine.for
func.func @square(%a: memref<?xi32>, %b: memref<?x?xi32>, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      %x = affine.load %a[%i] : memref<?xi32>
      affine.store %x, %b[%i, %j] : memref<?x?xi32>
    }
  }
  return
}

// CHECK-LABEL: @written_through_view
// CHECK:         affine.for
// CHECK-NEXT:      affine.load
func.func @written_through_view(%a: memref<4xi32>) {
  %view = memref.cast %a : memref<4xi32> to memref<?xi32>
  affine.for %i = 0 to 4 {
    // WHY: not hoisted: the affine.store at {{.*}} may touch the same buffer
    %x = affine.load %a[2] : memref<4xi32>
    %y = arith.addi %x, %x : i32
    affine.store %y, %view[%i] : memref<?xi32>
  }
  return
}

// CHECK-LABEL: @guarded
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      cf.assert
// CHECK-NEXT:      arith.divsi
func.func @guarded(%ok: i1, %d: i32) {
  affine.for %i = 0 to 4 {
    // WHY: not hoisted: cf.assert has side effects
    cf.assert %ok, "the divisor is 0"
    // WHY: not hoisted: an assertion may be what makes it safe
    %q = arith.divsi %d, %d : i32
  }
  return
}

// The first loop has shown that %a has n elements, but not that it has n + 1.
// CHECK-LABEL: @touched_before
// CHECK:         affine.store
// CHECK:         affine.for
// CHECK-NEXT:      affine.load %arg0[%{{[a-z0-9]*}}] :
// CHECK-NEXT:      affine.for
// CHECK-NEXT:        affine.load %arg0[%{{.*}} + 1]
func.func @touched_before(%a: memref<?xi32>, %x: i32, %n: index, %m: index) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<?xi32>
  }
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      %same = affine.load %a[%i] : memref<?xi32>
      %next = affine.load %a[%i + 1] : memref<?xi32>
    }
  }
  return
}

// CHECK-LABEL: @perhaps_touched_before
// CHECK:         affine.store
// CHECK:         affine.for
// CHECK-NEXT:      affine.load
func.func @perhaps_touched_before(%a: memref<?xi32>, %x: i32, %test: i1, %n: index) {
  scf.if %test {
    affine.store %x, %a[3] : memref<?xi32>
  }
  affine.for %i = 0 to %n {
    %y = affine.load %a[3] : memref<?xi32>
  }
  return
}
