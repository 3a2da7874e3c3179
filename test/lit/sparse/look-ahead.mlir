// RUN: pyopt %s --linalg-generalize-named-ops --sparse-reinterpret-map --sparsification --sparse-look-ahead | filecheck %s
// RUN: pyopt %s --linalg-generalize-named-ops --sparsification-and-bufferization=tune | filecheck %s --check-prefix=TUNED
// RUN: pyopt %s --linalg-generalize-named-ops --sparse-reinterpret-map --sparsification --sparse-tensor-codegen=sort-by-bitmap | filecheck %s --check-prefix=BITMAP
// RUN: pyopt %s --linalg-generalize-named-ops --sparsification-and-bufferization | filecheck %s --check-prefix=PLAIN

// TUNED: memref.prefetch
// TUNED: call @_sparse_sort_distinct
// PLAIN-NOT: {{prefetch|distinct}}

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

// CHECK-LABEL: @spmm
// CHECK: %[[FIRST:.*]]:2 = scf.if
// CHECK: scf.for {{.*}} iter_args(%[[LOW:.*]] = %[[FIRST]]#0, %[[HIGH:.*]] = %[[FIRST]]#1)
// CHECK: arith.minsi
// CHECK: scf.for %{{.*}} = %[[LOW]] to %[[HIGH]]
// CHECK-COUNT-2: memref.prefetch {{.*}} : memref<?x16xf64>
// CHECK-NOT: memref.prefetch
// CHECK: return
func.func @spmm(%a: tensor<?x?xf64, #CSR>, %b: tensor<?x16xf64>, %c: tensor<?x16xf64>) -> tensor<?x16xf64> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf64, #CSR>, tensor<?x16xf64>)
                     outs(%c : tensor<?x16xf64>) -> tensor<?x16xf64>
  return %r : tensor<?x16xf64>
}

// BITMAP-LABEL: func.func @spgemm
// BITMAP: scf.if
// BITMAP: call @_sparse_sort_distinct
// BITMAP-NEXT: else
// BITMAP-NEXT: sparse_tensor.sort
// BITMAP-COUNT-5: memref.dealloc
func.func @spgemm(%a: tensor<9x9xf64, #CSR>) -> tensor<9x9xf64, #CSR> {
  %c = bufferization.alloc_tensor() : tensor<9x9xf64, #CSR>
  %r = linalg.matmul ins(%a, %a : tensor<9x9xf64, #CSR>, tensor<9x9xf64, #CSR>)
                     outs(%c : tensor<9x9xf64, #CSR>) -> tensor<9x9xf64, #CSR>
  return %r : tensor<9x9xf64, #CSR>
}

// A loop that was written by hand may change the positions.
// CHECK-LABEL: @by_hand
// CHECK-NOT: iter_args
func.func @by_hand(%a: tensor<9x9xf64, #CSR>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %positions = sparse_tensor.positions %a {level = 1 : index} : tensor<9x9xf64, #CSR> to memref<?xindex>
  scf.for %i = %c0 to %n step %c1 {
    %end = memref.load %positions[%i] : memref<?xindex>
    scf.for %p = %c0 to %end step %c1 {
      memref.store %p, %positions[%n] : memref<?xindex>
    }
  }
  return
}

// It may also add a coordinate twice, which a bitmap would count once.
// BITMAP-LABEL: func.func @row_by_hand
// BITMAP-NOT: distinct
func.func @row_by_hand(%j: index, %count: index) -> tensor<9x9xf64, #CSR> {
  %c = bufferization.alloc_tensor() : tensor<9x9xf64, #CSR>
  %values, %filled, %added, %none = sparse_tensor.expand %c
      : tensor<9x9xf64, #CSR> to memref<?xf64>, memref<?xi1>, memref<?xindex>
  memref.store %j, %added[%none] : memref<?xindex>
  %d = sparse_tensor.compress %values, %filled, %added, %count into %c[%j]
      : memref<?xf64>, memref<?xi1>, memref<?xindex>, tensor<9x9xf64, #CSR>
  %r = sparse_tensor.load %d hasInserts : tensor<9x9xf64, #CSR>
  return %r : tensor<9x9xf64, #CSR>
}
