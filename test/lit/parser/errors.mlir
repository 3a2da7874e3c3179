// RUN: pyopt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @below {{integer constant out of range for attribute}}
#big = 300 : i8

// -----
// expected-error @below {{inferred shape of elements literal ([3]) does not match type ([2])}}
#long = dense<[1, 2, 3]> : tensor<2xi8>

// -----
// expected-error @below {{non-affine expression}}
#square = affine_map<(i) -> (i * i)>

// -----
// expected-error @below {{memref layout mismatch between rank and affine map: 2 != 1}}
!grid = memref<2x2xf32, affine_map<(i) -> (i + 1)>>

// -----
// expected-note @below {{prior use here}}
func.func @retyped(%x: i8) {
  // expected-error @below {{use of value '%x' expects different type than prior uses: 'i16' vs 'i8'}}
  %sum = arith.addi %x, %x : i16
  return
}

// -----
func.func @early() {
  // expected-error @below {{operand #0 does not dominate this use}}
  "demo.use"(%late) : (i1) -> ()
  // expected-note @below {{operand defined here (op in the same block)}}
  %late = arith.constant true
  return
}

// -----
%outside = arith.constant true
// expected-note @below {{required by region isolation constraints}}
func.func @captures() -> i1 {
  // expected-error @below {{'func.return' op using value defined outside the region}}
  return %outside : i1
}

// -----
// expected-note @below {{see existing symbol definition here}}
func.func private @twice()
// expected-error @below {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----
// Each function gets its own error.
func.func @first() {
  // expected-error @below {{block with no terminator}}
  %0 = arith.constant true
}
func.func @second() -> i1 {
  // expected-error-re @below {{has 0 operands, but {{.*}} returns 1}}
  return
}
