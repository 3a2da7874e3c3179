// RUN: pyopt %s --split-input-file --verify-diagnostics --sparse-tensor-codegen

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @too_early(%a: tensor<3x5xf32>) -> tensor<3x5xf32, #CSR> {
  // expected-error @below {{run --stage-sparse-ops --lower-sparse-ops-to-foreach first}}
  %r = sparse_tensor.convert %a : tensor<3x5xf32> to tensor<3x5xf32, #CSR>
  return %r : tensor<3x5xf32, #CSR>
}

// -----

#CSC = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed)}>
func.func @mapped() -> tensor<3x5xf32, #CSC> {
  // expected-error @below {{run --sparse-reinterpret-map first}}
  %r = tensor.empty() : tensor<3x5xf32, #CSC>
  return %r : tensor<3x5xf32, #CSC>
}

// -----

#Batched = #sparse_tensor.encoding<{map = (b, i) -> (b : batch, i : compressed)}>
func.func @never_finished(%x: f32, %i: index) -> tensor<3x5xf32, #Batched> {
  %new = tensor.empty() : tensor<3x5xf32, #Batched>
  %r = tensor.insert %x into %new[%i, %i] : tensor<3x5xf32, #Batched>
  // expected-error @below {{breaks the chain of insertions into a tensor with batch levels}}
  return %r : tensor<3x5xf32, #Batched>
}

// -----

#Batched = #sparse_tensor.encoding<{map = (b, i) -> (b : batch, i : compressed)}>
func.func @not_new(%a: tensor<3x5xf32, #Batched>, %x: f32, %i: index) -> tensor<3x5xf32, #Batched> {
  // expected-error @below {{breaks the chain of insertions}}
  %more = tensor.insert %x into %a[%i, %i] : tensor<3x5xf32, #Batched>
  %r = sparse_tensor.load %more hasInserts : tensor<3x5xf32, #Batched>
  return %r : tensor<3x5xf32, #Batched>
}

// -----

#Batched = #sparse_tensor.encoding<{map = (b, i) -> (b : batch, i : compressed)}>
func.func @maybe_new(%a: tensor<3x5xf32, #Batched>, %c: i1) -> tensor<3x5xf32, #Batched> {
  %new = tensor.empty() : tensor<3x5xf32, #Batched>
  // expected-error @below {{breaks the chain of insertions}}
  %either = arith.select %c, %a, %new : tensor<3x5xf32, #Batched>
  %r = sparse_tensor.load %either hasInserts : tensor<3x5xf32, #Batched>
  return %r : tensor<3x5xf32, #Batched>
}

// -----

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @dense_level(%a: tensor<3x5xf32, #CSR>) -> memref<?xindex> {
  // expected-error @below {{asks for an array that a dense level does not have}}
  %r = sparse_tensor.positions %a {level = 0 : index} : tensor<3x5xf32, #CSR> to memref<?xindex>
  return %r : memref<?xindex>
}

// -----

#Rows = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed, j : dense)}>
#Cut = #sparse_tensor.encoding<{
  map = (i : #sparse_tensor<slice(0, 3, 1)>, j : #sparse_tensor<slice(0, 2, 1)>) -> (i : compressed, j : dense)
}>
func.func @inner_dense_level(%a: tensor<3x5xf32, #Rows>) -> tensor<3x2xf32, #Cut> {
  // expected-error @below {{cuts an inner dense level}}
  %r = tensor.extract_slice %a[0, 0] [3, 2] [1, 1] : tensor<3x5xf32, #Rows> to tensor<3x2xf32, #Cut>
  return %r : tensor<3x2xf32, #Cut>
}
