// RUN: ! pyopt %s --one-shot-bufferize --mlir-print-ir-after-failure 2> %t && filecheck %s < %t
// RUN: ! pyopt %s --one-shot-bufferize --mlir-print-ir-after-failure --mlir-print-assume-verified 2> %t && filecheck %s < %t

// What a failed pass leaves is still valid here, so it is shown in the custom form.

// CHECK: error: op was not bufferized
// CHECK: IR Dump After OneShotBufferizePass Failed
// CHECK: = arith.addf %arg0, %arg0
// CHECK-NOT: error:
func.func @f(%t: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.addf %t, %t : tensor<4xf32>
  return %0 : tensor<4xf32>
}
