// RUN: pyopt %s --split-input-file --verify-diagnostics --lower-sparse-foreach-to-scf | filecheck %s

#CSC = #sparse_tensor.encoding<{ map = (i, j) -> (j : dense, i : compressed) }>

// CHECK-LABEL: @by_columns
// CHECK: scf.for %[[J:arg[0-9]+]] = %c0 to %c5
// CHECK: scf.for
// CHECK: vector.print %[[J]]
func.func @by_columns(%a: tensor<3x5xf32, #CSC>) {
  sparse_tensor.foreach in %a : tensor<3x5xf32, #CSC> do {
  ^bb0(%i: index, %j: index, %x: f32):
    vector.print %j : index
  }
  return
}

// CHECK-LABEL: @constant
// CHECK: vector.print %c8_i32
// CHECK-NEXT: vector.print %c7_i32
func.func @constant() {
  %a = arith.constant sparse<[[0, 1], [1, 0]], [7, 8]> : tensor<2x2xi32>
  sparse_tensor.foreach in %a {order = affine_map<(i, j) -> (j, i)>} : tensor<2x2xi32> do {
  ^bb0(%i: index, %j: index, %x: i32):
    vector.print %x : i32
  }
  return
}

// -----
func.func @ordered(%a: tensor<2x2xi32>) {
  // expected-error@+1 {{can follow an 'order' only over a sparse<...> constant}}
  sparse_tensor.foreach in %a {order = affine_map<(i, j) -> (j, i)>} : tensor<2x2xi32> do {
  ^bb0(%i: index, %j: index, %x: i32):
    vector.print %x : i32
  }
  return
}
