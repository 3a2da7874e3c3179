// RUN: pyopt %s --convert-math-to-libm --convert-complex-to-libm | filecheck %s

// CHECK: func.func private @cargf(complex<f32>) -> f32
// CHECK-NEXT: func.func private @cbrtf(f32) -> f32 attributes {llvm.readnone}
// CHECK-NEXT: func.func @calls
// CHECK: arith.extf
// CHECK-COUNT-3: call @cbrtf
// CHECK: call @cargf
func.func @calls(%h: f16, %v: vector<2xf32>, %z: complex<f32>) -> (f16, vector<2xf32>, f32) {
  %0 = math.cbrt %h : f16
  %1 = math.cbrt %v : vector<2xf32>
  %2 = complex.angle %z : complex<f32>
  return %0, %1, %2 : f16, vector<2xf32>, f32
}
