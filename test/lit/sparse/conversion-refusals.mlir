// RUN: pyopt %s --split-input-file --verify-diagnostics --sparse-tensor-conversion

#List = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @copy(%a: tensor<5xf32, #List>) -> tensor<5xf32, #List> {
  // expected-error @below {{copies a tensor, which the library cannot; use --sparse-tensor-codegen}}
  %r = bufferization.alloc_tensor() copy(%a) : tensor<5xf32, #List>
  return %r : tensor<5xf32, #List>
}

// -----

#List = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @element() -> tensor<5xi4, #List> {
  // expected-error @below {{the sparse runtime has no tensors of 'i4'}}
  %r = tensor.empty() : tensor<5xi4, #List>
  return %r : tensor<5xi4, #List>
}

// -----

#List = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @name(%path: i64) -> tensor<5xf32, #List> {
  // expected-error @below {{expected the file's name as '!llvm.ptr'}}
  %r = sparse_tensor.new %path : i64 to tensor<5xf32, #List>
  return %r : tensor<5xf32, #List>
}

// -----

#List = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
#Cut = #sparse_tensor.encoding<{map = (i : #sparse_tensor<slice(1, 2, 1)>) -> (i : compressed)}>
func.func @slice(%a: tensor<5xf32, #List>) -> tensor<2xf32, #Cut> {
  // expected-error @below {{needs slices, which the library lacks}}
  %r = tensor.extract_slice %a[1] [2] [1] : tensor<5xf32, #List> to tensor<2xf32, #Cut>
  return %r : tensor<2xf32, #Cut>
}

// -----

#Pairs = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : dense)}>
func.func @repeated_rows() -> tensor<5x2xf32, #Pairs> {
  // expected-error @below {{needs a dense level below a nonunique one, which the library cannot fill}}
  %r = tensor.empty() : tensor<5x2xf32, #Pairs>
  return %r : tensor<5x2xf32, #Pairs>
}
