// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @f(%t: tensor<6x6xi8>) {
  // expected-error @+1 {{expected type to be 'tensor<2x3xi8>' or a rank-reduced version}}
  %0 = tensor.extract_slice %t[0, 0] [2, 3] [1, 1] : tensor<6x6xi8> to tensor<3xi8>
  return
}

// -----

func.func @f(%t: tensor<6x5xi8>) {
  // expected-error @+1 {{expected dimension 0 of collapsed type to be static value of 30}}
  %0 = tensor.collapse_shape %t [[0, 1]] : tensor<6x5xi8> into tensor<?xi8>
  return
}

// -----

func.func @f(%t: tensor<6xi8>, %x: i8) {
  // expected-error @+1 {{does not match the inferred type 'tensor<9xi8>'}}
  %0 = tensor.pad %t low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<6xi8> to tensor<8xi8>
  return
}

// -----

func.func @f(%t: tensor<6xi8>) {
  // expected-error @+1 {{does not match inferred shape 'tensor<12xi8>'}}
  %0 = tensor.concat dim(0) %t, %t : (tensor<6xi8>, tensor<6xi8>) -> tensor<11xi8>
  return
}

// -----

func.func @f(%t: tensor<6xi8>) {
  // expected-error @+1 {{expected InParallelOpInterface parent}}
  tensor.parallel_insert_slice %t into %t[0] [6] [1] : tensor<6xi8> into tensor<6xi8>
  return
}
