// RUN: pyopt %s | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

// CHECK: cf.assert %arg0, "must hold"
// CHECK-NEXT: cf.cond_br %arg0 weights([3, 1]), ^bb1, ^bb2(%arg1 : i8)
// CHECK: cf.switch %arg1 : i8, [
// CHECK-NEXT: default: ^bb1,
// CHECK-NEXT: 4: ^bb2(%arg1 : i8),
// CHECK-NEXT: 255: ^bb1
// CHECK-NEXT: ]
// CHECK: cf.br ^bb2(%0 : i8)
func.func @branches(%c: i1, %x: i8) {
  cf.assert %c, "must hold"
  cf.cond_br %c weights([3, 1]), ^a, ^b(%x : i8)
^a:
  cf.switch %x : i8, [default: ^a, 4: ^b(%x : i8), -1: ^a]
^b(%y: i8):
  cf.br ^b(%y : i8)
}
