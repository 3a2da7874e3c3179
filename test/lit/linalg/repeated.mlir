// A named op's line is read and printed from a recipe when it comes again. Each still has its own body.
// RUN: pyopt %s | filecheck %s
// RUN: pyopt %s --linalg-generalize-named-ops | filecheck %s --check-prefix=BODY
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

// CHECK-LABEL: @copies
// CHECK-NEXT: %0 = linalg.copy ins(%arg0 : tensor<4xi8>) outs(%arg1 : tensor<4xi32>) -> tensor<4xi32>
// CHECK-NEXT: %1 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%arg0 : tensor<4xi8>) outs(%0 :
// CHECK-NEXT: %2 = linalg.copy ins(%arg0 : tensor<4xi8>) outs(%1 : tensor<4xi32>) -> tensor<4xi32>
// CHECK-NEXT: %3 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%arg0 : tensor<4xi8>) outs(%2 :
// CHECK-NEXT: %4 = linalg.copy ins(%arg0 : tensor<4xi8>) outs(%3 : tensor<4xi32>) -> tensor<4xi32>
// BODY-LABEL: @copies
// BODY: arith.extsi
// BODY: arith.extui
// BODY: arith.extsi
// BODY: arith.extui
// BODY: arith.extsi
func.func @copies(%in: tensor<4xi8>, %out: tensor<4xi32>) -> tensor<4xi32> {
  %a = linalg.copy ins(%in : tensor<4xi8>) outs(%out : tensor<4xi32>) -> tensor<4xi32>
  %b = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%in : tensor<4xi8>) outs(%a : tensor<4xi32>) -> tensor<4xi32>
  %c = linalg.copy ins(%in : tensor<4xi8>) outs(%b : tensor<4xi32>) -> tensor<4xi32>
  %d = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%in : tensor<4xi8>) outs(%c : tensor<4xi32>) -> tensor<4xi32>
  %e = linalg.copy ins(%in : tensor<4xi8>) outs(%d : tensor<4xi32>) -> tensor<4xi32>
  return %e : tensor<4xi32>
}

// What follows on the next line may belong to the op.
// CHECK-LABEL: @continued
// CHECK-NEXT: linalg.transpose ins(%arg0 : memref<2x3xf32>) outs(%arg1 : memref<3x2xf32>) permutation = [1, 0] {{$}}
// CHECK-NEXT: linalg.transpose ins(%arg0 : memref<2x3xf32>) outs(%arg1 : memref<3x2xf32>) permutation = [1, 0] {{$}}
// CHECK-NEXT: linalg.transpose {{.*}} permutation = [1, 0] {third}
func.func @continued(%in: memref<2x3xf32>, %out: memref<3x2xf32>) {
  linalg.transpose ins(%in : memref<2x3xf32>) outs(%out : memref<3x2xf32>) permutation = [1, 0]
  linalg.transpose ins(%in : memref<2x3xf32>) outs(%out : memref<3x2xf32>) permutation = [1, 0]
  linalg.transpose ins(%in : memref<2x3xf32>) outs(%out : memref<3x2xf32>) permutation = [1, 0]
    {third}
  return
}
