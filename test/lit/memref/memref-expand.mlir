// RUN: pyopt %s --memref-expand | filecheck %s

// CHECK-LABEL: @ranked
// CHECK: %[[SIZE:.*]] = arith.index_cast
// CHECK: memref.reinterpret_cast %arg0 to offset: [0], sizes: [5, %[[SIZE]]]
func.func @ranked(%m: memref<?xi8>, %shape: memref<2xi16>) -> memref<5x?xi8> {
  %v = memref.reshape %m(%shape) : (memref<?xi8>, memref<2xi16>) -> memref<5x?xi8>
  return %v : memref<5x?xi8>
}

// CHECK-LABEL: @unranked_stays
// CHECK-NEXT: memref.reshape
func.func @unranked_stays(%m: memref<?xi8>, %shape: memref<2xi16>) -> memref<*xi8> {
  %v = memref.reshape %m(%shape) : (memref<?xi8>, memref<2xi16>) -> memref<*xi8>
  return %v : memref<*xi8>
}

// Like any conversion, it folds the ops of other dialects.
// CHECK-LABEL: @folded
// CHECK-NEXT: return %arg0
func.func @folded(%i: index) -> index {
  %same = affine.apply affine_map<(i) -> (i)>(%i)
  return %same : index
}
