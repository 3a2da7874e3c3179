// RUN: pyopt %s --loop-invariant-code-motion | filecheck %s

// CHECK-LABEL: @nest
// CHECK-NEXT: arith.constant 2
// CHECK-NEXT: arith.divsi %arg0, %c2
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.addi
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.divsi %arg0, %arg0
// CHECK-NEXT: memref.load
// CHECK-NEXT: scf.if
func.func @nest(%n: index, %m: memref<index>, %c: i1) {
  scf.for %i = %n to %n step %n {
    scf.for %j = %n to %n step %n {
      %two = arith.constant 2 : index
      %safe = arith.divsi %n, %two : index
      %outer = arith.addi %safe, %i : index
      %may_trap = arith.divsi %n, %n : index
      %read = memref.load %m[] : memref<index>
      %captures = scf.if %c -> index { scf.yield %j : index } else { scf.yield %n : index }
    }
  }
  return
}
