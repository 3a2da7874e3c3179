// RUN: pyopt %s --linalg-generalize-named-ops --sparse-reinterpret-map --sparsification --split-input-file --verify-diagnostics
// RUN: sed '/^\/\/ -----/,$d' %s | pyopt --linalg-generalize-named-ops --sparse-reinterpret-map --sparsification --remarks-filter-missed='.*' 2>&1 | filecheck %s

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#Unsorted = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed(nonordered)) }>
#ij = affine_map<(i, j) -> (i, j)>
!M = tensor<9x9xf32, #CSR>

// CHECK-DAG: the output is computed as a dense tensor, because its sparse output is not empty
func.func @accumulate(%a: !M, %x: !M) -> !M {
  %0 = linalg.matmul ins(%a, %a : !M, !M) outs(%x : !M) -> !M
  return %0 : !M
}

// CHECK-DAG: the output is built anew, because its sparse output is not empty
// CHECK-DAG: input #0 is sorted first, because the entries of operand #0 are not in order
func.func @overwrite(%a: tensor<9x9xf32, #Unsorted>, %x: !M) -> !M {
  %0 = linalg.add ins(%a, %x : tensor<9x9xf32, #Unsorted>, !M) outs(%x : !M) -> !M
  return %0 : !M
}

// CHECK-DAG: its operands are made dense, because it does not have exactly one output
func.func @two_results(%a: !M, %x: !M) -> (!M, !M) {
  %0:2 = linalg.generic {indexing_maps = [#ij, #ij, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a : !M) outs(%x, %x : !M, !M) {
  ^bb0(%p: f32, %q: f32, %r: f32):
    linalg.yield %p, %r : f32, f32
  } -> (!M, !M)
  return %0#0, %0#1 : !M, !M
}

// -----
#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
#i = affine_map<(i) -> (i)>
func.func @semiring_with_effects(%a: tensor<4xf32, #V>, %x: tensor<4xf32>) -> tensor<4xf32> {
  // expected-error@+1 {{cannot be sparsified: its body has side effects}}
  %0 = linalg.generic {indexing_maps = [#i, #i], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32, #V>) outs(%x : tensor<4xf32>) {
  ^bb0(%p: f32, %q: f32):
    vector.print %p : f32
    %r = sparse_tensor.binary %p, %q : f32, f32 to f32 overlap = {} left = {} right = identity
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
