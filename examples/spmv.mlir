// RUN: pyopt-run %s | filecheck %s
// CHECK: ( 8, 0, 8 )

#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

// y += A * x
func.func @spmv(%A: tensor<3x4xf64, #csr>, %x: tensor<4xf64>, %y: tensor<3xf64>) -> tensor<3xf64> {
  %sum = linalg.matvec ins(%A, %x : tensor<3x4xf64, #csr>, tensor<4xf64>)
                       outs(%y : tensor<3xf64>) -> tensor<3xf64>
  return %sum : tensor<3xf64>
}

func.func @main() {
  %dense = arith.constant sparse<[[0, 3], [2, 0], [2, 1]], [2.0, 2.0, 3.0]> : tensor<3x4xf64>
  %A = sparse_tensor.convert %dense : tensor<3x4xf64> to tensor<3x4xf64, #csr>
  %x = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf64>
  %zeros = arith.constant dense<0.0> : tensor<3xf64>
  %y = call @spmv(%A, %x, %zeros) : (tensor<3x4xf64, #csr>, tensor<4xf64>, tensor<3xf64>) -> tensor<3xf64>
  %first = arith.constant 0 : index
  %padding = arith.constant 0.0 : f64
  %shown = vector.transfer_read %y[%first], %padding : tensor<3xf64>, vector<3xf64>
  vector.print %shown : vector<3xf64>
  return
}
