// Where mlir-opt copies more than it must, pyopt does too, other than in --bufferize-program.
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only" | filecheck %s
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries copy-before-write" | filecheck %s --check-prefix=BEFORE
// RUN: pyopt %s --one-shot-bufferize="dialect-filter=tensor,bufferization allow-unknown-ops test-analysis-only" | filecheck %s --check-prefix=FILTER
// RUN: pyopt %s --bufferize-program | filecheck %s --check-prefix=PROGRAM

// CHECK-LABEL: @merge
// CHECK-COUNT-2: cf.br {{.*}} {__inplace_operands_attr__ = ["false"]}
// PROGRAM-LABEL: @merge
// PROGRAM-NOT: memref.copy
func.func @merge(%c: i1, %x: f32, %y: f32, %i: index) -> f32 {
  cf.cond_br %c, ^left, ^right
^left:
  %a = tensor.splat %x : tensor<4xf32>
  cf.br ^join(%a : tensor<4xf32>)
^right:
  %b = tensor.splat %y : tensor<4xf32>
  cf.br ^join(%b : tensor<4xf32>)
^join(%t: tensor<4xf32>):
  %c0 = arith.constant 0 : index
  %u = tensor.insert %x into %t[%c0] : tensor<4xf32>
  %z = tensor.extract %u[%i] : tensor<4xf32>
  return %z : f32
}

// PROGRAM-LABEL: @reader
func.func @reader(%t: tensor<f32>) -> f32 {
  %x = tensor.extract %t[] : tensor<f32>
  return %x : f32
}

// BEFORE-LABEL: @caller
// BEFORE: memref.copy %arg0
// BEFORE: call @reader
func.func @caller(%t: tensor<f32>) -> f32 {
  %x = call @reader(%t) : (tensor<f32>) -> f32
  return %x : f32
}

// CHECK-LABEL: @two_returns
// CHECK: return {__equivalent_func_args__ = [-1, 2],
// CHECK: return {__equivalent_func_args__ = [-1, 1],
func.func @two_returns(%c: i1, %a: tensor<f32>, %b: tensor<f32>) -> (tensor<f32>, tensor<f32>) {
  cf.cond_br %c, ^first, ^second
^first:
  %e = tensor.empty() : tensor<f32>
  return %e, %b : tensor<f32>, tensor<f32>
^second:
  return %b, %a : tensor<f32>, tensor<f32>
}

// FILTER-LABEL: @unknown_reader
// FILTER: tensor.extract_slice {{.*}} = ["false", "none"]
// FILTER: vector.transfer_read {{.*}} = ["true", "none", "none"]
func.func @unknown_reader(%t: tensor<8xf32>, %n: index, %x: f32) {
  scf.for %i = %n to %n step %n {
    %s = tensor.extract_slice %t[%i] [4] [1] : tensor<8xf32> to tensor<4xf32>
    %v = vector.transfer_read %s[%i], %x : tensor<4xf32>, vector<4xf32>
    vector.print %v : vector<4xf32>
  }
  return
}
