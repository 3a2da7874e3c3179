// RUN: pyopt %s --scf-forall-to-for | filecheck %s --check-prefixes=CHECK,FOR
// RUN: pyopt %s --scf-forall-to-parallel | filecheck %s --check-prefixes=CHECK,PARALLEL

func.func private @use(index, index)

// CHECK-LABEL: @on_buffers
// FOR: scf.for %arg1 = %c1 to %arg0 step %c2 {
// FOR-NEXT: scf.for %arg2 = %c0 to %c8 step %c4 {
// PARALLEL: scf.parallel (%arg1, %arg2) = (%c1, %c0) to (%arg0, %c8) step (%c2, %c4) {
// CHECK-NEXT: call @use(%arg1, %arg2)
func.func @on_buffers(%n: index) {
  scf.forall (%i, %j) = (1, 0) to (%n, 8) step (2, 4) { func.call @use(%i, %j) : (index, index) -> () }
  return
}

// CHECK-LABEL: @on_tensors
// CHECK-NEXT: scf.forall
func.func @on_tensors(%t: tensor<4xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {}
  return %r : tensor<4xf32>
}
