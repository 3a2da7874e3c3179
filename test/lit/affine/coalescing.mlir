// RUN: pyopt %s --affine-loop-coalescing --mlir-print-local-scope | filecheck %s
// RUN: pyopt %s --affine-loop-coalescing --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

func.func private @use(index, index)

// One negative extent makes the product negative, so nothing is clamped.
// CHECK-LABEL: @one_unknown
// CHECK-NOT:     affine.max
// CHECK:         affine.for
// CHECK-NEXT:      %[[J:.*]] = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>
// CHECK-NEXT:      %[[I:.*]] = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>
// CHECK-NEXT:      @use(%[[I]], %[[J]])
func.func @one_unknown(%n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to 8 {
      func.call @use(%i, %j) : (index, index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @two_unknown
// CHECK-COUNT-2: affine.max affine_map<()[s0] -> (s0, 0)>
func.func @two_unknown(%n: index, %m: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %m {
      func.call @use(%i, %j) : (index, index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @strided
// CHECK:         scf.for %arg0 = %{{.*}} to %c9 step
// CHECK-NEXT:      affine.delinearize_index %arg0 into (3, 3)
func.func @strided() {
  %c2 = arith.constant 2 : index
  %c7 = arith.constant 7 : index
  scf.for %i = %c2 to %c7 step %c2 {
    scf.for %j = %c2 to %c7 step %c2 {
      func.call @use(%i, %j) : (index, index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @refused
// CHECK-COUNT-6: affine.for
// CHECK-COUNT-4: scf.for
func.func @refused(%zero: index, %one: index, %n: index) {
  affine.for %i = 0 to 8 {
    // WHY: not coalesced: it depends on the loop around it
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
    }
  }
  // WHY: not coalesced: a loop does not count from 0 by 1
  affine.for %i = 1 to 8 {
    affine.for %j = 0 to 8 {
    }
  }
  // WHY: not coalesced: a loop carries a value that would not restart with it
  affine.for %i = 0 to 8 {
    %r = affine.for %j = 0 to 8 iter_args(%before = %zero) -> index {
      func.call @use(%before, %j) : (index, index) -> ()
      affine.yield %j : index
    }
  }
  // WHY: not coalesced: an inner loop reads a value that an outer one carries
  %s = scf.for %i = %zero to %n step %one iter_args(%row = %one) -> index {
    %t = scf.for %j = %zero to %n step %one iter_args(%x = %row) -> index {
      %y = arith.addi %x, %row : index
      scf.yield %y : index
    }
    scf.yield %t : index
  }
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c20 = arith.constant 20 : i8
  // WHY: not coalesced: the total trip count may not fit in i8
  scf.for %i = %c0 to %c20 step %c1 : i8 {
    scf.for %j = %c0 to %c20 step %c1 : i8 {
    }
  }
  return
}
