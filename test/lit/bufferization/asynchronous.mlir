// RUN: pyopt %s --one-shot-bufferize=bufferize-function-boundaries | filecheck %s

// CHECK-LABEL: @overwritten_meanwhile
// CHECK: memref.copy %arg0, %[[COPY:.*]] :
// CHECK-NEXT: async.execute
// CHECK-NEXT: memref.load %[[COPY]]
func.func @overwritten_meanwhile(%t: tensor<f32>, %x: f32) -> tensor<f32> {
  %done = async.execute {
    %y = tensor.extract %t[] : tensor<f32>
    vector.print %y : f32
    async.yield
  }
  %u = tensor.insert %x into %t[] : tensor<f32>
  async.await %done : !async.token
  return %u : tensor<f32>
}

// CHECK-LABEL: @overwritten_afterwards
// CHECK-NOT: memref.copy
func.func @overwritten_afterwards(%t: tensor<f32>, %x: f32) -> tensor<f32> {
  %done = async.execute {
    %y = tensor.extract %t[] : tensor<f32>
    vector.print %y : f32
    async.yield
  }
  async.await %done : !async.token
  %u = tensor.insert %x into %t[] : tensor<f32>
  return %u : tensor<f32>
}
