// RUN: pyopt %s --scf-parallel-loop-tiling=parallel-loop-tile-sizes=4 | filecheck %s --check-prefixes=CHECK,CLIPPED
// RUN: pyopt %s --scf-parallel-loop-tiling='parallel-loop-tile-sizes=4 no-min-max-bounds' | filecheck %s --check-prefixes=CHECK,GUARDED
// RUN: ! pyopt %s --scf-parallel-loop-tiling=parallel-loop-tile-sizes=0 2> %t
// RUN: filecheck %s --check-prefix=ZERO < %t

// ZERO: at least 1

func.func private @use(index)

// CHECK-LABEL: @ragged
// CHECK: %0 = arith.muli %arg1, %c4
// CHECK-NEXT: scf.parallel (%arg2) = (%arg1) to (%arg0) step (%0)
// CLIPPED-NEXT: %1 = affine.min #map(%0, %arg0, %arg2)
// CLIPPED-NEXT: scf.parallel (%arg3) = (%c0) to (%1) step (%arg1)
// GUARDED-NEXT: scf.parallel (%arg3) = (%c0) to (%0) step (%arg1)
// CHECK-NEXT: %[[I:.*]] = arith.addi %arg3, %arg2
// GUARDED: arith.cmpi slt, %[[I]], %arg0
// GUARDED: scf.if
// CHECK-NEXT: call @use(%[[I]])
func.func @ragged(%n: index, %step: index) {
  scf.parallel (%i) = (%step) to (%n) step (%step) { func.call @use(%i) : (index) -> () }
  return
}

// CHECK-LABEL: @reduces
// CHECK-NEXT: scf.parallel
// CHECK-NEXT: scf.reduce
func.func @reduces(%n: index) -> index {
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %a : index
    }
  }
  return %r : index
}
