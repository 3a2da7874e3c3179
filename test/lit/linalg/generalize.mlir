// RUN: pyopt %s --convert-elementwise-to-linalg --linalg-generalize-named-ops --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @pool
// CHECK: (d0, d1 * 2 + d3 * 3, d2)>{{.*}}["parallel", "parallel", "parallel", "reduction"]
// CHECK: %[[WIDE:.*]] = arith.extui %in : i8 to i32
// CHECK: arith.maxui %out, %[[WIDE]]
func.func @pool(%x: memref<1x?x1xi8>, %w: memref<2xi8>, %y: memref<1x?x1xi32>) {
  linalg.pooling_nwc_max_unsigned {strides = dense<2> : tensor<1xi64>, dilations = dense<3> : tensor<1xi64>}
      ins(%x, %w : memref<1x?x1xi8>, memref<2xi8>) outs(%y : memref<1x?x1xi32>)
  return
}

// CHECK-LABEL: @elementwise
// CHECK: %[[OUT:.*]] = tensor.empty(%dim) : tensor<?xi1>
// CHECK: outs(%[[OUT]] :
// CHECK: arith.cmpf olt, %in, %in_0 : f32
// CHECK: affine_map<(d0) -> ()>{{.*}} outs(%arg0 :
// CHECK: arith.select %in, %in_0, %in_1 : f32
func.func @elementwise(%x: tensor<?xf32>, %y: tensor<?xf32>, %p: i1) -> (tensor<?xi1>, tensor<?xf32>) {
  %less = arith.cmpf olt, %x, %y : tensor<?xf32>
  %either = arith.select %p, %x, %y : tensor<?xf32>
  return %less, %either : tensor<?xi1>, tensor<?xf32>
}

// CHECK-LABEL: @unranked_stays
// CHECK-NEXT: math.exp %arg0 : tensor<*xf32>
func.func @unranked_stays(%x: tensor<*xf32>) -> tensor<*xf32> {
  %r = math.exp %x : tensor<*xf32>
  return %r : tensor<*xf32>
}

// CHECK-LABEL: @folds_first
// CHECK-NEXT: return %arg0
func.func @folds_first(%x: tensor<4xi8>) -> tensor<4xi8> {
  %r = arith.ori %x, %x : tensor<4xi8>
  return %r : tensor<4xi8>
}
