// RUN: pyopt %s --affine-loop-normalize --mlir-print-local-scope | filecheck %s
// RUN: pyopt %s --affine-loop-normalize=promote-single-iter=false | filecheck %s --check-prefix=KEEP
// RUN: pyopt %s --affine-loop-normalize --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

func.func private @use(index)

// CHECK-LABEL: @loops
// KEEP-LABEL:  @loops
func.func @loops(%n: index) {
  // CHECK:      affine.for %arg1 = 0 to affine_map<()[s0] -> ((s0 - 2) ceildiv 3)>()[%arg0] {
  // CHECK-NEXT:   affine.apply affine_map<(d0) -> (d0 * 3 + 2)>(%arg1)
  affine.for %i = 2 to %n step 3 {
    func.call @use(%i) : (index) -> ()
  }
  // CHECK:      affine.parallel (%arg1) = (0) to (4) {
  // CHECK-NEXT:   affine.apply affine_map<(d0) -> (d0 * 2 + 1)>(%arg1)
  affine.parallel (%i) = (1) to (8) step (2) {
    func.call @use(%i) : (index) -> ()
  }
  // CHECK: call @use(%c5)
  // KEEP:  affine.for %arg1 = 0 to 1 {
  affine.for %i = 5 to 6 {
    func.call @use(%i) : (index) -> ()
  }
  // CHECK: affine.for %arg1 = max
  // WHY: not normalized: it has several lower bounds
  affine.for %i = max affine_map<()[n] -> (n, 1)>()[%n] to 8 {
    func.call @use(%i) : (index) -> ()
  }
  return
}
