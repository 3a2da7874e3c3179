// RUN: pyopt %s --convert-complex-to-standard | filecheck %s --check-prefix=IMPROVED
// RUN: pyopt %s --convert-complex-to-standard=complex-range=basic | filecheck %s --check-prefix=PLAIN
// RUN: pyopt %s --convert-complex-to-standard=complex-range=none | filecheck %s --check-prefix=PLAIN
// RUN: pyopt %s --convert-complex-to-llvm=complex-range=improved | filecheck %s --check-prefix=IMPROVED
// RUN: pyopt %s --convert-complex-to-llvm | filecheck %s --check-prefix=PLAIN

// IMPROVED-COUNT-6: {{arith.divf|llvm.fdiv}}
// IMPROVED: copysign
// PLAIN-COUNT-2: {{arith.divf|llvm.fdiv}}
// PLAIN-NOT: {{arith.divf|llvm.fdiv|copysign}}
func.func @quotient(%z: complex<f64>, %w: complex<f64>) -> complex<f64> {
  %0 = complex.div %z, %w : complex<f64>
  return %0 : complex<f64>
}
