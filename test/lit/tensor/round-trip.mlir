// RUN: pyopt %s --verify-roundtrip | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

func.func @all(%t: tensor<5x?xi8>, %at: tensor<7x1xindex>, %n: index, %x: i8) {
  // CHECK: %extracted_slice = tensor.extract_slice %arg0[2, %arg2] [1, 4] [1, 1] : tensor<5x?xi8> to tensor<4xi8>
  %row = tensor.extract_slice %t[2, %n][1, 4][1, 1] : tensor<5x?xi8> to tensor<4xi8>
  // CHECK: %inserted_slice = tensor.insert_slice %extracted_slice into %arg0[0, 0] [4, 1] [1, 1]
  %put = tensor.insert_slice %row into %t[0, 0][4, 1][1, 1] : tensor<4xi8> into tensor<5x?xi8>
  // CHECK: %padded = tensor.pad %extracted_slice nofold low[%arg2] high[1] {
  %wide = tensor.pad %row nofold low[%n] high[1] {
  ^bb0(%i: index):
    tensor.yield %x : i8
  } : tensor<4xi8> to tensor<?xi8>
  // CHECK: %splat = tensor.splat %arg3[%arg2] : tensor<?xi8>
  %same = tensor.splat %x[%n] : tensor<?xi8>
  // CHECK: %concat = tensor.concat dim(0) %padded, %splat
  %both = tensor.concat dim(0) %wide, %same : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
  // CHECK: %gather = tensor.gather %arg0[%arg1] gather_dims([0]) unique :
  %rows = tensor.gather %t[%at] gather_dims([0]) unique : (tensor<5x?xi8>, tensor<7x1xindex>) -> tensor<7x?xi8>
  // CHECK: %scatter = tensor.scatter %gather into %arg0[%arg1] scatter_dims([0]) unique :
  %back = tensor.scatter %rows into %t[%at] scatter_dims([0]) unique
    : (tensor<7x?xi8>, tensor<5x?xi8>, tensor<7x1xindex>) -> tensor<5x?xi8>
  // CHECK: %from_elements = tensor.from_elements %arg2, %arg2 : tensor<2xindex>
  %shape = tensor.from_elements %n, %n : tensor<2xindex>
  // CHECK: %reshape = tensor.reshape %concat(%from_elements)
  %square = tensor.reshape %both(%shape) : (tensor<?xi8>, tensor<2xindex>) -> tensor<?x?xi8>
  return
}
