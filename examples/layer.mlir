// RUN: pyopt-run %s | filecheck %s
// CHECK: ( 0, 11.5 )

// relu(weights * x + bias)
func.func @layer(%x: tensor<3xf32>) -> tensor<2xf32> {
  %weights = arith.constant dense<[[1.0, -2.0, 0.0], [3.0, 1.0, 2.0]]> : tensor<2x3xf32>
  %bias = arith.constant dense<0.5> : tensor<2xf32>
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %sum = linalg.matvec ins(%weights, %x : tensor<2x3xf32>, tensor<3xf32>)
                       outs(%bias : tensor<2xf32>) -> tensor<2xf32>
  %y = arith.maximumf %sum, %zeros : tensor<2xf32>
  return %y : tensor<2xf32>
}

func.func @main() {
  %x = arith.constant dense<[1.0, 2.0, 3.0]> : tensor<3xf32>
  %y = call @layer(%x) : (tensor<3xf32>) -> tensor<2xf32>
  %first = arith.constant 0 : index
  %padding = arith.constant 0.0 : f32
  %shown = vector.transfer_read %y[%first], %padding : tensor<2xf32>, vector<2xf32>
  vector.print %shown : vector<2xf32>
  return
}
