// RUN: pyopt %s --affine-simplify-structures --mlir-print-local-scope | filecheck %s

func.func private @use(index)

// CHECK-LABEL: @sets
func.func @sets(%n: index) {
  // CHECK-NEXT: affine.for
  affine.for %i = 0 to %n {
    affine.if affine_set<(i)[n] : (i * 2 == n * 4 + 1)>(%i)[%n] {
      func.call @use(%n) : (index) -> ()
    }
    // CHECK-NEXT: affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%arg1) {
    affine.if affine_set<(i) : (i >= 0, i * 2 >= 3, 7 >= 0)>(%i) {
      // CHECK-NEXT: affine.apply affine_map<(d0) -> (d0 * 2 - 1)>(%arg1)
      %j = affine.apply affine_map<(i) -> (i * 3 - (i + 1))>(%i)
      func.call @use(%j) : (index) -> ()
    }
  }
  return
}
