// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @below {{'arith.constant' op integer return type must be signless}}
  %0 = arith.constant 3 : ui8
  return
}

// -----

func.func @f() {
  // expected-error @below {{value must be an integer, float, or elements attribute}}
  %0 = arith.constant "three" : i8
  return
}

// -----

func.func @f(%x: i16) {
  // expected-error @below {{operand type 'i16' and result type 'i16' are cast incompatible}}
  %0 = arith.extsi %x : i16 to i16
  return
}

// -----

func.func @f(%x: f16) {
  // expected-error @below {{operand type 'f16' and result type 'bf16' are cast incompatible}}
  %0 = arith.truncf %x : f16 to bf16
  return
}

// -----

func.func @f(%x: i16) {
  // expected-error @below {{are cast incompatible}}
  %0 = arith.index_cast %x : i16 to i64
  return
}

// -----

func.func @f(%x: tensor<?xi8>) {
  // expected-error @below {{input and output have the same tensor dimensions}}
  %0 = arith.extui %x : tensor<?xi8> to tensor<3xi16>
  return
}

// -----

func.func @f(%x: f32) {
  // expected-error @below {{must be signless-integer-like, but got 'f32'}}
  %0 = arith.remsi %x, %x : f32
  return
}

// -----

func.func @f(%m: vector<3xi1>, %x: vector<5xf32>) {
  // expected-error @below {{condition is signless i1 or has matching shape}}
  %0 = arith.select %m, %x, %x : vector<3xi1>, vector<5xf32>
  return
}

// -----

func.func @f(%x: i8) {
  // expected-error @below {{must be floating-point-like, but got 'i8'}}
  %0 = math.sqrt %x : i8
  return
}

// -----

func.func @f(%x: i8) {
  // expected-error @below {{are cast incompatible}}
  %0 = index.casts %x : i8 to i16
  return
}

// -----

func.func @f() {
  // expected-error @below {{represented as array of two values}}
  %0 = complex.constant [1.0] : complex<f64>
  return
}

// -----

func.func @f() {
  // expected-error @below {{to match the element type of the op's return type ('f32')}}
  %0 = complex.constant [1.0, 2.0] : complex<f32>
  return
}

// -----

func.func @f(%z: complex<f32>) {
  // expected-error @below {{casting bitwidths do not match}}
  %0 = complex.bitcast %z : complex<f32> to i32
  return
}
