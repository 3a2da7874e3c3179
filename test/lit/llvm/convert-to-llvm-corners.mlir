// RUN: pyopt %s --convert-to-llvm | filecheck %s
// RUN: pyopt %s --convert-to-llvm=filter-dialects=vector | filecheck %s --check-prefix=VECTOR

// CHECK: llvm.func @space() attributes {space = #llvm.address_space<3>}
llvm.func @space() attributes {space = #llvm.address_space<3>}

// The loop's body may have only one block, so the assertion waits for --convert-scf-to-cf.
// CHECK-LABEL: @assertion_in_a_loop
// CHECK: scf.for
// CHECK-NEXT: cf.assert
func.func @assertion_in_a_loop(%holds: i1, %n: index) {
  scf.for %i = %n to %n step %n {
    cf.assert %holds, "in a loop"
  }
  return
}

// A product that wraps to the number which stands for `?` is left to run time.
// CHECK-LABEL: @too_many_elements
// CHECK: %[[COUNT:.*]] = llvm.mul
// CHECK-NEXT: llvm.alloca %[[COUNT]]
func.func @too_many_elements() {
  %0 = memref.alloca() : memref<2x4611686018427387904xi8>
  return
}

// CHECK-LABEL: @poison_row
// CHECK: llvm.mlir.poison : f32
// VECTOR: vector.extract %{{.*}}[-1, 2]
func.func @poison_row(%rows: vector<4x8xf32>) -> f32 {
  %0 = vector.extract %rows[-1, 2] : f32 from vector<4x8xf32>
  return %0 : f32
}
