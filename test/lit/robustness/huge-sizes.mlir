// RUN: pyopt %s --canonicalize --convert-math-to-libm --split-input-file --verify-diagnostics | filecheck %s

// expected-error@+1 {{cannot list 4000000000 elements one by one}}
%t = tensor.from_elements : tensor<4000000000xi8>

// -----

func.func @offset(%t: tensor<?xf32>) {
  // expected-error@+1 {{integer value too large}}
  %s = tensor.extract_slice %t[18446744073709551616] [1] [1] : tensor<?xf32> to tensor<1xf32>
  return
}

// -----

func.func @unrolled(%v: vector<2000000000xf32>) -> vector<2000000000xf32> {
  // expected-error@+1 {{cannot list 2000000000 elements one by one}}
  %s = math.sin %v : vector<2000000000xf32>
  return %s : vector<2000000000xf32>
}

// -----

// CHECK-LABEL: @not_folded
// CHECK: vector.shuffle
// CHECK: vector.insert
func.func @not_folded(%x: i8) -> (vector<2xi8>, vector<2000000000xi8>) {
  %ones = arith.constant dense<1> : vector<2000000000xi8>
  %twos = arith.constant dense<2> : vector<2000000000xi8>
  %two = arith.constant 2 : i8
  %s = vector.shuffle %ones, %twos [0, 2000000000] : vector<2000000000xi8>, vector<2000000000xi8>
  %i = vector.insert %two, %ones[7] : i8 into vector<2000000000xi8>
  return %s, %i : vector<2xi8>, vector<2000000000xi8>
}

// -----

// Constants are not combined into one that no longer fits 64 bits, and so cannot be read back.
// CHECK: (d0 + 9223372036854775807 + 5, (d0 * 4611686018427387904) * 4)
module attributes {test.map = affine_map<(d0) -> (d0 + 9223372036854775807 + 5, d0 * 4611686018427387904 * 4)>} {}
