// RUN: pyopt %s --linalg-generalize-named-ops --pre-sparsification-rewrite | filecheck %s

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!M = tensor<6x6xf32, #CSR>
!D = tensor<6x6xf32>

// CHECK-LABEL: @sampled_product
// CHECK: linalg.generic {{.*}} ins(%arg1, %arg1, %arg0 :
// CHECK-NOT: linalg.generic
// CHECK-NOT: sparse_tensor.convert
func.func @sampled_product(%s: !M, %a: !D) -> !M {
  %zero = arith.constant dense<0.0> : !D
  %all = linalg.matmul ins(%a, %a : !D, !D) outs(%zero : !D) -> !D
  %empty = tensor.empty() : !M
  %0 = linalg.mul ins(%s, %all : !M, !D) outs(%empty : !M) -> !M
  return %0 : !M
}

// CHECK-LABEL: @zero_fill
// CHECK-NEXT: %[[EMPTY:.*]] = tensor.empty
// CHECK-NEXT: return %[[EMPTY]]
func.func @zero_fill() -> !M {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : !M
  %0 = linalg.fill ins(%zero : f32) outs(%empty : !M) -> !M
  return %0 : !M
}

// A conversion cannot make a size static, so a cast stays to do that.
// CHECK-LABEL: @cast
// CHECK: sparse_tensor.convert %arg0 : tensor<?x6xf32> to tensor<?x6xf32, #sparse>
// CHECK-NEXT: tensor.cast
func.func @cast(%a: tensor<?x6xf32>) -> !M {
  %0 = tensor.cast %a : tensor<?x6xf32> to !M
  return %0 : !M
}

// CHECK-LABEL: @maximum
// CHECK: sparse_tensor.unary
// CHECK: sparse_tensor.reduce
func.func @maximum(%a: !M, %x: tensor<f32>) -> tensor<f32> {
  %0 = linalg.reduce { arith.maximumf } ins(%a : !M) outs(%x : tensor<f32>) dimensions = [0, 1]
  return %0 : tensor<f32>
}

// CHECK-LABEL: @print
// CHECK: sparse_tensor.positions
// CHECK: sparse_tensor.coordinates
// CHECK: vector.print str "values : "
func.func @print(%a: !M) {
  sparse_tensor.print %a : !M
  return
}
