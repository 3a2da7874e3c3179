// RUN: pyopt %s --expand-tensor-ops | filecheck %s

// CHECK-LABEL: @gather
// CHECK: tensor.generate
// CHECK-NEXT: ^bb0(%[[I:.*]]: index):
// CHECK: %[[AT:.*]] = tensor.extract %arg1[%[[I]], %c0]
// CHECK-NEXT: tensor.extract %arg0[%[[AT]]]
func.func @gather(%t: tensor<8xf32>, %at: tensor<3x1xindex>) -> tensor<3xf32> {
  %r = tensor.gather %t[%at] gather_dims([0]) : (tensor<8xf32>, tensor<3x1xindex>) -> tensor<3xf32>
  return %r : tensor<3xf32>
}

// CHECK-LABEL: @poison
// CHECK-NEXT: tensor.empty() : tensor<4xf32>
// CHECK-NEXT: ub.poison : tensor<?xf32>
// CHECK-NEXT: ub.poison : f32
func.func @poison() -> (tensor<4xf32>, tensor<?xf32>, f32) {
  %a = ub.poison : tensor<4xf32>
  %b = ub.poison : tensor<?xf32>
  %c = ub.poison : f32
  return %a, %b, %c : tensor<4xf32>, tensor<?xf32>, f32
}

// CHECK-LABEL: @left_alone
// CHECK-NEXT: linalg.softmax
// CHECK-NEXT: linalg.softmax
// CHECK-NEXT: linalg.winograd_filter_transform
// CHECK-NEXT: bufferization.to_tensor %arg1 writable
// CHECK-NEXT: return
func.func @left_alone(%t: tensor<4xf32>, %m: memref<4xi32>, %f: tensor<1x3x3x1xi32>, %o: tensor<4x4x1x1xi32>) {
  %s = linalg.softmax dimension(0) ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  linalg.softmax dimension(0) ins(%m : memref<4xi32>) outs(%m : memref<4xi32>)
  %w = linalg.winograd_filter_transform fmr(F_2_3) ins(%f : tensor<1x3x3x1xi32>)
    outs(%o : tensor<4x4x1x1xi32>) -> tensor<4x4x1x1xi32>
  %v = bufferization.to_tensor %m writable : memref<4xi32> to tensor<4xi32>
  return
}
