// RUN: pyopt %s --lower-to-llvm --split-input-file --verify-diagnostics --allow-unregistered-dialect | filecheck %s

// CHECK: llvm.func @erf(f64) -> f64
// CHECK: llvm.func @apply(
// CHECK-NOT: {{affine|scf|arith|memref|builtin}}.
func.func @apply(%m: memref<8x8xf64>) {
  %row = memref.subview %m[1, 0] [1, 8] [1, 1] : memref<8x8xf64> to memref<8xf64, strided<[1], offset: 8>>
  affine.for %i = 0 to 8 {
    %x = affine.load %row[%i] : memref<8xf64, strided<[1], offset: 8>>
    %y = math.erf %x : f64
    affine.store %y, %row[%i] : memref<8xf64, strided<[1], offset: 8>>
  }
  return
}

// -----

func.func @foreign(%i: index) -> index {
  // expected-error @below {{cannot lower 'other.op' to LLVM}}
  %0 = "other.op"(%i) : (index) -> index
  return %0 : index
}
