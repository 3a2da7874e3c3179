// RUN: pyopt %s --sparse-reinterpret-map --mlir-print-local-scope | filecheck %s --check-prefixes=CHECK,KERNEL,OTHER
// RUN: pyopt %s --sparse-reinterpret-map=scope=only-generic --mlir-print-local-scope | filecheck %s --check-prefixes=CHECK,KERNEL,NO-OTHER
// RUN: pyopt %s --sparse-reinterpret-map=scope=except-generic --mlir-print-local-scope | filecheck %s --check-prefixes=CHECK,NO-KERNEL,OTHER
// RUN: pyopt %s --sparse-reinterpret-map=loop-ordering-strategy=dense-outer --mlir-print-local-scope | filecheck %s --check-prefix=DENSE-OUTER

#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
#CSC = #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed) }>
#ij = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: @insert
// OTHER: tensor.empty() : tensor<5x3xf32,
// OTHER: tensor.insert %arg0 into %{{.*}}[%arg2, %arg1]
// NO-OTHER: tensor.insert %arg0 into %{{.*}}[%arg1, %arg2]
func.func @insert(%x: f32, %i: index, %j: index) -> tensor<3x5xf32, #CSC> {
  %0 = tensor.empty() : tensor<3x5xf32, #CSC>
  %1 = tensor.insert %x into %0[%i, %j] : tensor<3x5xf32, #CSC>
  return %1 : tensor<3x5xf32, #CSC>
}

// No order suits both operands, so the first is transposed.
// CHECK-LABEL: @rows_and_columns
// KERNEL: %[[COPY:.*]] = sparse_tensor.convert %arg0
// KERNEL: linalg.generic {{.*}} attrs = {sorted = true}
// KERNEL: bufferization.dealloc_tensor %[[COPY]]
// NO-KERNEL-NOT: sorted
func.func @rows_and_columns(%a: tensor<3x5xf32, #CSR>, %b: tensor<3x5xf32, #CSC>, %x: tensor<3x5xf32>) -> tensor<3x5xf32> {
  %0 = linalg.generic {indexing_maps = [#ij, #ij, #ij], iterator_types = ["parallel", "parallel"]}
      ins(%a, %b : tensor<3x5xf32, #CSR>, tensor<3x5xf32, #CSC>) outs(%x : tensor<3x5xf32>) {
  ^bb0(%p: f32, %q: f32, %old: f32):
    %r = arith.mulf %p, %q : f32
    linalg.yield %r : f32
  } -> tensor<3x5xf32>
  return %0 : tensor<3x5xf32>
}

// CHECK-LABEL: @free_order
// KERNEL: [affine_map<(d0, d1) -> (d1)>, affine_map<(d0, d1) -> (d0)>,
// DENSE-OUTER-LABEL: @free_order
// DENSE-OUTER: [affine_map<(d0, d1) -> (d0)>, affine_map<(d0, d1) -> (d1)>,
func.func @free_order(%a: tensor<3xf32>, %b: tensor<5xf32, #V>, %x: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {
      indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> ()>],
      iterator_types = ["reduction", "reduction"]}
      ins(%a, %b : tensor<3xf32>, tensor<5xf32, #V>) outs(%x : tensor<f32>) {
  ^bb0(%p: f32, %q: f32, %old: f32):
    %m = arith.mulf %p, %q : f32
    %r = arith.addf %old, %m : f32
    linalg.yield %r : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}
