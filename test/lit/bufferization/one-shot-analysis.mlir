// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only" | filecheck %s --check-prefixes=CHECK,UP
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only analysis-heuristic=top-down" | filecheck %s --check-prefixes=CHECK,DOWN
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only analysis-heuristic=bottom-up-from-terminators" | filecheck %s --check-prefixes=CHECK,DOWN
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only check-parallel-regions=false" | filecheck %s --check-prefix=RACY
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only print-conflicts" | filecheck %s --check-prefix=WHY
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries test-analysis-only dump-alias-sets" | filecheck %s --check-prefix=SETS

// Two fills want one buffer. The one that is decided first gets it.
// CHECK-LABEL: @rivals(%arg0: tensor<4xf32> {bufferization.access = "write"}
// UP-NEXT: linalg.fill {__inplace_operands_attr__ = ["none", "false"]}
// UP-NEXT: linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
// DOWN-NEXT: linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
// DOWN-NEXT: linalg.fill {__inplace_operands_attr__ = ["none", "false"]}
// DOWN: return {__equivalent_func_args__ = [0, -1]
// WHY-LABEL: @rivals
// WHY-NEXT: linalg.fill {"C_0[DEF: result 0]"
// WHY-NEXT: linalg.fill {"C_0[CONFL-WRITE: 1]"
// WHY: return {"C_0[READ: 0]"
// SETS-LABEL: @rivals
// SETS-SAME: __bbarg_alias_set_attr__ = {{.*}}"%1", "%arg0"
// SETS-NEXT: __opresult_alias_set_attr__ = {{..}}"%0"]]
func.func @rivals(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %2 = tensor.extract %1[%i] : tensor<4xf32>
  return %0, %2 : tensor<4xf32>, f32
}

// CHECK-LABEL: @scratch
// CHECK: linalg.fill {__inplace_operands_attr__ = ["none", "false"]}
// RACY-LABEL: @scratch
// RACY: linalg.fill {__inplace_operands_attr__ = ["none", "true"]}
func.func @scratch(%x: f32, %out: memref<4xf32>) {
  %scratch = tensor.empty() : tensor<4xf32>
  scf.forall (%i) in (4) {
    %0 = linalg.fill ins(%x : f32) outs(%scratch : tensor<4xf32>) -> tensor<4xf32>
    %1 = tensor.extract %0[%i] : tensor<4xf32>
    memref.store %1, %out[%i] : memref<4xf32>
  }
  return
}

// CHECK-LABEL: @either_arm
// CHECK: tensor.insert {{.*}} ["none", "true", "none"]
func.func @either_arm(%t: tensor<4xf32>, %x: f32, %i: index, %c: i1) -> f32 {
  %r = scf.if %c -> f32 {
    %0 = tensor.insert %x into %t[%i] : tensor<4xf32>
    %1 = tensor.extract %0[%i] : tensor<4xf32>
    scf.yield %1 : f32
  } else {
    %2 = tensor.extract %t[%i] : tensor<4xf32>
    scf.yield %2 : f32
  }
  return %r : f32
}

// WHY-LABEL: @read_only
// WHY-NEXT: arith.constant {"W_0[NOT-WRITABLE: result 0]"}
func.func @read_only(%x: f32) -> tensor<f32> {
  %k = arith.constant dense<0.0> : tensor<f32>
  %0 = tensor.insert %x into %k[] : tensor<f32>
  return %0 : tensor<f32>
}
