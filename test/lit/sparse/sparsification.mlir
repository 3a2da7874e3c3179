// RUN: pyopt %s --linalg-generalize-named-ops --sparse-reinterpret-map > %t
// RUN: pyopt %t --sparsification | filecheck %s
// RUN: pyopt %t --sparsification=parallelization-strategy=dense-outer-loop | filecheck %s --check-prefix=OUTER
// RUN: pyopt %t --sparsification=parallelization-strategy=dense-any-loop | filecheck %s --check-prefix=OUTER
// RUN: pyopt %t --sparsification=parallelization-strategy=any-storage-outer-loop | filecheck %s --check-prefixes=OUTER,SPARSE
// RUN: pyopt %t --sparsification=parallelization-strategy=any-storage-any-loop | filecheck %s --check-prefixes=ANY,SPARSE
// RUN: pyopt %t --sparsification=sparse-emit-strategy=sparse-iterator | filecheck %s --check-prefix=ITERATOR
// RUN: pyopt %t --sparsification=sparse-emit-strategy=debug-interface --allow-unregistered-dialect | filecheck %s --check-prefix=DEBUG
// RUN: pyopt %s --linalg-generalize-named-ops --sparsification --remarks-filter-missed='.*' 2>&1 | filecheck %s --check-prefix=UNSORTED

#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!V = tensor<9xf32, #V>
!M = tensor<9x9xf32, #CSR>

// UNSORTED: not sparsified: run --sparse-reinterpret-map first

// CHECK-LABEL: @spmv
// CHECK: scf.for %[[I:.*]] = %c0 to %c9
// CHECK: %[[SUM:.*]] = scf.for %{{.*}} iter_args
// CHECK: memref.store %[[SUM]], %{{.*}}[%[[I]]]
// OUTER-LABEL: @spmv
// OUTER: scf.parallel
// OUTER: scf.for
// ANY-LABEL: @spmv
// ANY: scf.parallel
// ANY: scf.parallel {{.*}} init
// ANY: scf.reduce(
// ITERATOR-LABEL: @spmv
// ITERATOR: sparse_tensor.iterate
// ITERATOR: sparse_tensor.iterate
// ITERATOR: sparse_tensor.extract_value
// DEBUG: "trivial<dense[0,0]>.locate"
// DEBUG: "trivial<compressed[0,1]>.not_end"
func.func @spmv(%a: !M, %b: tensor<9xf32>, %x: tensor<9xf32>) -> tensor<9xf32> {
  %0 = linalg.matvec ins(%a, %b : !M, tensor<9xf32>) outs(%x : tensor<9xf32>) -> tensor<9xf32>
  return %0 : tensor<9xf32>
}

// CHECK-LABEL: @union
// CHECK: scf.while
// CHECK-COUNT-3: scf.if
// CHECK-COUNT-2: scf.for
// CHECK: sparse_tensor.load %{{.*}} hasInserts
// ITERATOR-LABEL: @union
// ITERATOR: sparse_tensor.coiterate
func.func @union(%a: !V, %b: !V) -> !V {
  %x = tensor.empty() : !V
  %0 = linalg.add ins(%a, %b : !V, !V) outs(%x : !V) -> !V
  return %0 : !V
}

// CHECK-LABEL: @spgemm
// CHECK: sparse_tensor.expand
// CHECK: sparse_tensor.compress
func.func @spgemm(%a: !M, %b: !M) -> !M {
  %x = tensor.empty() : !M
  %0 = linalg.matmul ins(%a, %b : !M, !M) outs(%x : !M) -> !M
  return %0 : !M
}

// CHECK-LABEL: @scatter
// CHECK: linalg.fill
// CHECK: scf.for
// SPARSE-LABEL: @scatter
// SPARSE: scf.parallel
func.func @scatter(%a: !V, %x: tensor<9xf32>) -> tensor<9xf32> {
  %0 = linalg.negf ins(%a : !V) outs(%x : tensor<9xf32>) -> tensor<9xf32>
  return %0 : tensor<9xf32>
}

// The loop over k comes back to each element of the output.
// ANY-LABEL: @spmm
// ANY: scf.parallel
// ANY: scf.for
// ANY: scf.parallel
func.func @spmm(%a: !M, %b: tensor<9x9xf32>, %x: tensor<9x9xf32>) -> tensor<9x9xf32> {
  %0 = linalg.matmul ins(%a, %b : !M, tensor<9x9xf32>) outs(%x : tensor<9x9xf32>) -> tensor<9x9xf32>
  return %0 : tensor<9x9xf32>
}
