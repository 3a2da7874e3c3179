// RUN: pyopt %s --sparse-reinterpret-map=loop-ordering-strategy=dense-outer --mlir-print-local-scope | filecheck %s

#Loose = #sparse_tensor.encoding<{ map = (i) -> (i : loose_compressed) }>
#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>

// A loop counts by its densest level, so k goes first. A loose level comes last.
// CHECK: -> (d2)>, {{.*}} -> (d1)>, {{.*}} -> (d0)>, {{.*}} -> (d0)>]
func.func @densest_first(%a: tensor<3xf32, #Loose>, %b: tensor<3xf32, #V>, %x: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j, k) -> (i)>, affine_map<(i, j, k) -> (j)>,
                       affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (k)>],
      iterator_types = ["reduction", "reduction", "reduction"]}
      ins(%a, %b, %b : tensor<3xf32, #Loose>, tensor<3xf32, #V>, tensor<3xf32, #V>)
      outs(%x : tensor<3xf32>) {
  ^bb0(%p: f32, %q: f32, %r: f32, %old: f32):
    linalg.yield %old : f32
  } -> tensor<3xf32>
  return %0 : tensor<3xf32>
}
