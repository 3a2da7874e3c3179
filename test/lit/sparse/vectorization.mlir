// RUN: pyopt %s --linalg-generalize-named-ops --sparse-reinterpret-map --sparsification --cse > %t
// RUN: pyopt %t --sparse-vectorization=vl=8 | filecheck %s
// RUN: pyopt %t --sparse-vectorization='vl=8 enable-simd-index32' | filecheck %s --check-prefix=NARROW
// RUN: pyopt %t --sparse-vectorization='vl=2 enable-vla-vectorization' | filecheck %s --check-prefix=SCALABLE
// RUN: pyopt %t --sparse-vectorization | filecheck %s --check-prefix=OFF
// RUN: pyopt %t --sparse-vectorization=vl=8 --remarks-filter-missed='.*' 2>&1 | filecheck %s --check-prefix=WHY

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed), crdWidth = 32 }>
#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
!D = tensor<9xi32>

// OFF-NOT: vector<

// CHECK-LABEL: @spmv
// CHECK: vector.create_mask
// CHECK: vector.gather {{.*}} vector<8xi64>
// CHECK: vector.reduction <add>
// NARROW: vector.gather {{.*}} memref<9xi32>, vector<8xi32>
// SCALABLE: vector.vscale
// SCALABLE: vector<[2]xi32>
func.func @spmv(%a: tensor<9x9xi32, #CSR>, %b: !D, %x: !D) -> !D {
  %0 = linalg.matvec ins(%a, %b : tensor<9x9xi32, #CSR>, !D) outs(%x : !D) -> !D
  return %0 : !D
}

// WHY: not vectorized: it has an access that is neither consecutive nor through coordinates
func.func @interleaved(%a: tensor<9x9xi32, #COO>, %b: !D, %x: !D) -> !D {
  %0 = linalg.matvec ins(%a, %b : tensor<9x9xi32, #COO>, !D) outs(%x : !D) -> !D
  return %0 : !D
}

// WHY: not vectorized: the right operand of its arith.divsi varies
func.func @divide(%a: tensor<9x9xi32, #CSR>, %b: tensor<9x9xi32>) -> tensor<9x9xi32> {
  %0 = linalg.div ins(%a, %b : tensor<9x9xi32, #CSR>, tensor<9x9xi32>) outs(%b : tensor<9x9xi32>) -> tensor<9x9xi32>
  return %0 : tensor<9x9xi32>
}

// As in mlir-opt, the coordinates are loaded once for each access through them.
// CHECK-LABEL: @product
// CHECK: vector.maskedload {{.*}} memref<?xindex>
// CHECK: vector.maskedload {{.*}} memref<?xindex>
// CHECK-NEXT: vector.gather
// CHECK: vector.scatter
!S = tensor<9xi32, #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>>
func.func @product(%a: !S, %b: !D, %x: !D) -> !D {
  %0 = linalg.mul ins(%a, %b : !S, !D) outs(%x : !D) -> !D
  return %0 : !D
}
