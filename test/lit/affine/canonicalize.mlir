// RUN: pyopt %s --canonicalize --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @composes
func.func @composes(%m: memref<64xf32>, %x: f32, %n: index) {
  %c3 = arith.constant 3 : index
  // CHECK-NEXT: affine.for %arg3 = 3 to 7 {
  affine.for %i = %c3 to min affine_map<()[c] -> (c + 4, 9)>()[%c3] {
    %j = affine.apply affine_map<(i, n) -> (i + n)>(%i, %n)
    // CHECK-NEXT: affine.store %arg1, %arg0[%arg3 * 2 + symbol(%arg2) * 2 + 3]
    affine.store %x, %m[%j * 2 + %c3] : memref<64xf32>
    // CHECK-NEXT: affine.store %arg1, %arg0[%arg3]
    affine.store %x, %m[%i mod 8 + %i floordiv 8] : memref<64xf32>
  }
  return
}

// CHECK-LABEL: @extrema
func.func @extrema(%n: index, %m: index) -> (index, index) {
  %inner = affine.min affine_map<()[n] -> (n, 16)>()[%n]
  // CHECK-NEXT: %0 = affine.min affine_map<()[s0, s1] -> (16, s1, s0)>()[%arg1, %arg0]
  %outer = affine.min affine_map<()[a, m] -> (a, m, m)>()[%inner, %m]
  %same = affine.max affine_map<(n) -> (n, n)>(%n)
  // CHECK-NEXT: return %0, %arg0
  return %outer, %same : index, index
}

// CHECK-LABEL: @idle_loops
func.func @idle_loops(%x: f32, %y: f32, %n: index) -> (f32, f32, f32) {
  %never = affine.for %i = 4 to 2 iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  %always = affine.for %i = 0 to 2 iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  // CHECK-NEXT: %0 = affine.for %arg3 = 0 to %arg2
  %perhaps = affine.for %i = 0 to %n iter_args(%a = %x) -> f32 {
    affine.yield %y : f32
  }
  // CHECK: return %arg0, %arg1, %0
  return %never, %always, %perhaps : f32, f32, f32
}

// CHECK-LABEL: @digits
func.func @digits(%i: index, %j: index) -> (index, index, index, index) {
  // CHECK-NEXT: %c-1 = arith.constant -1
  %flat = affine.linearize_index disjoint [%i, %j] by (4, 8) : index
  %d:2 = affine.delinearize_index %flat into (4, 8) : index, index
  %e:2 = affine.delinearize_index %i into (4, 8) : index, index
  %again = affine.apply affine_map<()[q, r] -> (q * 8 + r)>()[%e#0, %e#1]
  %c = arith.constant -3 : index
  %f:2 = affine.delinearize_index %c into (8) : index, index
  // CHECK-NEXT: return %arg0, %arg1, %arg0, %c-1
  return %d#0, %d#1, %again, %f#0 : index, index, index, index
}

// CHECK-LABEL: @symbolic_divisors
func.func @symbolic_divisors(%x: index, %s: index) -> (index, index) {
  // CHECK-NEXT: %c0 = arith.constant 0
  %zero = affine.apply affine_map<()[x, s] -> ((x - x mod s) mod s)>()[%x, %s]
  // CHECK-NEXT: %0 = affine.apply affine_map<()[s0, s1] -> ((s0 - s0 mod s1) floordiv s1)>
  %quotient = affine.apply affine_map<()[x, s] -> ((x - x mod s) floordiv s)>()[%x, %s]
  // CHECK-NEXT: return %c0, %0
  return %zero, %quotient : index, index
}
