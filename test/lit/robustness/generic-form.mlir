// RUN: pyopt %s --split-input-file --verify-diagnostics | filecheck %s

// expected-error@+1 {{invalid properties {function_type = "x", sym_name = 1 : i64} for op func.func: Invalid attribute `function_type` in property conversion: "x"}}
"func.func"() <{sym_name = 1, function_type = "x"}> ({}) : () -> ()

// -----

// The class is right, so it is for the verifier to refuse the value.
// expected-error@+1 {{attribute 'alignment' failed to satisfy constraint}}
%m = "memref.alloc"() <{alignment = 8 : i32}> : () -> memref<f32>

// -----

// expected-error@+1 {{size mismatch in attribute conversion: 1 vs 2}}
%m = "memref.alloc"() <{operandSegmentSizes = array<i32: 0>}> : () -> memref<f32>

// -----

// expected-error@+1 {{expected DenseI32ArrayAttr}}
%m = "memref.alloc"() <{operandSegmentSizes = array<i64: 0, 0>}> : () -> memref<f32>

// -----

// Each op that leaves its segment sizes out gets them, not only the first of its kind.
// CHECK-COUNT-2: memref.alloc() : memref<f32>
%a = "memref.alloc"() : () -> memref<f32>
%b = "memref.alloc"() : () -> memref<f32>

// -----

func.func @less_static(%t: tensor<3xf32>) {
  // expected-error@+2 {{inferred type(s) 'tensor<3xf32>' are incompatible}}
  // expected-error@+1 {{failed to infer returned types}}
  %e = "math.exp"(%t) : (tensor<3xf32>) -> tensor<?xf32>
  return
}

// -----

gpu.module @m {
  // expected-error@+1 {{'workgroup_attributions' must not be negative}}
  "gpu.func"() <{function_type = () -> ()}> ({
    gpu.return
  }) {sym_name = "f", workgroup_attributions = -1} : () -> ()
}

// -----

// CHECK: #complex.number<:f32 0x7F800000, 1.000000e+00>
module attributes {test.infinite = #complex.number<:f32 0x7F800000, 1.0>} {}

// -----

func.func @case_with_argument(%i: index) {
  // expected-error@+1 {{region #1 should have no arguments}}
  "scf.index_switch"(%i) <{cases = array<i64: 1>}> ({
    scf.yield
  }, {
  ^bb0(%x: index):
    scf.yield
  }) : (index) -> ()
  return
}

// -----

func.func @custom_form(%m: memref<1x1x1xf32>) {
  // expected-error@+1 {{Invalid attribute `strides` in property conversion: [1]}}
  linalg.conv_1d_nwc_wcf <{strides = [1]}> ins(%m, %m : memref<1x1x1xf32>, memref<1x1x1xf32>) outs(%m : memref<1x1x1xf32>)
  return
}

// -----

#sparse = #sparse_tensor.encoding<{map = (i) -> (i : dense)}>
func.func @uneven_groups(%t: tensor<4xf32, #sparse>, %out: tensor<4xf32>) {
  // expected-error@+1 {{requires its variadic result groups to have the same size}}
  %r:3 = "sparse_tensor.disassemble"(%t, %out) : (tensor<4xf32, #sparse>, tensor<4xf32>) -> (tensor<4xf32>, index, index)
  return
}
