// RUN: pyopt %s --split-input-file --verify-diagnostics --arith-expand=include-bf16 \
// RUN:   --convert-math-to-libm --convert-complex-to-libm --convert-complex-to-llvm

func.func @directed_rounding(%x: f32) -> bf16 {
  // expected-error @below {{failed to legalize operation 'arith.truncf'}}
  %0 = arith.truncf %x downward : f32 to bf16
  return %0 : bf16
}

// -----

func.func @scale_with_a_fraction(%x: f8E5M2, %scale: f8E4M3) -> f32 {
  // expected-error @below {{failed to legalize operation 'arith.scaling_extf'}}
  %0 = arith.scaling_extf %x, %scale : f8E5M2, f8E4M3 to f32
  return %0 : f32
}

// -----

func.func @no_c_function(%x: f128) -> f128 {
  // expected-error @below {{failed to legalize operation 'math.erf'}}
  %0 = math.erf %x : f128
  return %0 : f128
}

// -----

func.func @unknown_length(%x: vector<[4]xf32>) -> vector<[4]xf32> {
  // expected-error @below {{failed to legalize operation 'math.erf'}}
  %0 = math.erf %x : vector<[4]xf32>
  return %0 : vector<[4]xf32>
}

// -----

// expected-note @below {{by this symbol}}
func.func private @erff(i32)
func.func @name_taken(%x: f32) -> f32 {
  // expected-error @below {{needs the C library's 'erff', of type '(f32) -> f32', but that name is taken}}
  %0 = math.erf %x : f32
  return %0 : f32
}

// -----

func.func @half_parts(%z: complex<f16>) -> complex<f16> {
  // expected-error @below {{failed to legalize operation 'complex.cos'}}
  %0 = complex.cos %z : complex<f16>
  return %0 : complex<f16>
}

// -----

func.func @needs_a_formula(%z: complex<f32>) -> complex<f32> {
  // expected-error @below {{failed to legalize operation 'complex.exp'}}
  %0 = complex.exp %z : complex<f32>
  return %0 : complex<f32>
}
