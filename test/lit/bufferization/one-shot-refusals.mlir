// RUN: pyopt %s --one-shot-bufferize=bufferize-function-boundaries --split-input-file --verify-diagnostics
// RUN: ! pyopt %s --one-shot-bufferize=bufferize-function-boundaries --split-input-file 2> %t
// RUN: filecheck %s < %t
// RUN: ! pyopt %s --one-shot-bufferize="bufferize-function-boundaries allow-unknown-ops allow-return-allocs-from-loops" --split-input-file > %t
// RUN: filecheck %s --check-prefix=ALLOWED < %t
// RUN: ! pyopt %s --one-shot-bufferize=print-conflicts --split-input-file 2> %t
// RUN: filecheck %s --check-prefix=USAGE < %t
// RUN: ! pyopt %s --one-shot-bufferize=buffer-alignment=48 --split-input-file 2> %t
// RUN: filecheck %s --check-prefix=ALIGNMENT < %t

// USAGE: 'print-conflicts' requires 'test-analysis-only'
// ALIGNMENT: 'buffer-alignment' must be a power of two

// CHECK: run --convert-elementwise-to-linalg first to bufferize 'arith.negf'; or allow-unknown-ops
// ALLOWED-LABEL: @elementwise
// ALLOWED: arith.negf %0 : tensor<2xf32>
func.func @elementwise(%t: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @+1 {{op was not bufferized}}
  %0 = arith.negf %t : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// CHECK: allow-return-allocs-from-loops lets an iteration pass on another buffer
// ALLOWED-LABEL: @new_each_time
// ALLOWED: scf.yield %{{cast|alloc}}
func.func @new_each_time(%t: tensor<2xf32>, %x: f32, %i: index) -> tensor<2xf32> {
  %r = scf.for %j = %i to %i step %i iter_args(%a = %t) -> tensor<2xf32> {
    %0 = tensor.splat %x : tensor<2xf32>
    // expected-error @+1 {{Yield operand #0 is not equivalent to the corresponding iter bbArg}}
    scf.yield %0 : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

// -----

// CHECK: add `restrict`
func.func @may_alias(%m: memref<f32>) -> tensor<f32> {
  // expected-error @+1 {{to_tensor ops without `restrict` are not supported}}
  %0 = bufferization.to_tensor %m : memref<f32> to tensor<f32>
  return %0 : tensor<f32>
}

// -----

// CHECK: would overwrite what 'func.return' at {{.*}} reads, and that operand cannot be copied
func.func @destination_is_needed(%a: tensor<f32>, %b: tensor<f32>) -> tensor<f32> {
  // expected-error @+1 {{cannot avoid RaW conflict}}
  %0 = bufferization.materialize_in_destination %a in %b : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %b : tensor<f32>
}

// -----

func.func @destination_is_constant(%a: tensor<f32>) -> tensor<f32> {
  %k = arith.constant dense<1.0> : tensor<f32>
  // expected-error @+1 {{would write to read-only buffer}}
  %0 = bufferization.materialize_in_destination %a in %k : (tensor<f32>, tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

func.func @two_spaces(%c: i1) -> f32 {
  %near = bufferization.alloc_tensor() {memory_space = 3} : tensor<f32>
  %far = bufferization.alloc_tensor() : tensor<f32>
  // expected-error @+2 {{inconsistent memory space on true/false operands}}
  // expected-error @+1 {{failed to bufferize op}}
  %0 = arith.select %c, %near, %far : tensor<f32>
  %1 = tensor.extract %0[] : tensor<f32>
  return %1 : f32
}

// -----

// expected-error @below {{cannot bufferize func.func without func.return}}
func.func @never_returns() -> tensor<f32> {
  cf.br ^again
^again:
  cf.br ^again
}
