// RUN: pyopt %s --canonicalize=test-convergence | filecheck %s

// CHECK-LABEL: @known_elements
// CHECK-DAG: %[[DENSE:.*]] = arith.constant 6 : i8
// CHECK-DAG: %[[ABSENT:.*]] = arith.constant 0 : i8
// CHECK: return %[[DENSE]], %[[ABSENT]]
func.func @known_elements() -> (i8, i8) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %dense = arith.constant dense<[[4, 5], [6, 7]]> : tensor<2x2xi8>
  %sparse = arith.constant sparse<[[1, 1]], [9]> : tensor<2x2xi8>
  %x = tensor.extract %dense[%one, %zero] : tensor<2x2xi8>
  %y = tensor.extract %sparse[%one, %zero] : tensor<2x2xi8>
  return %x, %y : i8, i8
}

// CHECK-LABEL: @keeps_the_dropped_dimension
// CHECK: [1, %arg1, 1] [1, 1, 1] : tensor<?x?x?xi8> to tensor<1x?xi8>
func.func @keeps_the_dropped_dimension(%t: tensor<?x?x?xi8>, %n: index) -> tensor<?x?xi8> {
  %one = arith.constant 1 : index
  %s = tensor.extract_slice %t[0, 0, 0] [%one, %n, 1] [1, 1, 1] : tensor<?x?x?xi8> to tensor<?x?xi8>
  return %s : tensor<?x?xi8>
}

// CHECK-LABEL: @memory_changes_in_between
// CHECK: tensor.generate
// CHECK: memref.load
// CHECK: memref.store
// CHECK: tensor.extract
func.func @memory_changes_in_between(%m: memref<4xi8>, %i: index, %x: i8) -> i8 {
  %snapshot = tensor.generate {
  ^bb0(%j: index):
    %old = memref.load %m[%j] : memref<4xi8>
    tensor.yield %old : i8
  } : tensor<4xi8>
  memref.store %x, %m[%i] : memref<4xi8>
  %y = tensor.extract %snapshot[%i] : tensor<4xi8>
  return %y : i8
}

// CHECK-LABEL: @one_reshape
// CHECK-NEXT: tensor.collapse_shape %arg0 {{.*}} into tensor<2x15xi8>
func.func @one_reshape(%t: tensor<2x3x5xi8>) -> tensor<2x15xi8> {
  %flat = tensor.collapse_shape %t [[0, 1, 2]] : tensor<2x3x5xi8> into tensor<30xi8>
  %r = tensor.expand_shape %flat [[0, 1]] output_shape [2, 15] : tensor<30xi8> into tensor<2x15xi8>
  return %r : tensor<2x15xi8>
}

// CHECK-LABEL: @encoding_stays
// CHECK-NOT: i8>
// CHECK: return
func.func @encoding_stays(%a: tensor<2xi8, "tag">) -> tensor<?xi8, "tag"> {
  %r = tensor.concat dim(0) %a, %a : (tensor<2xi8, "tag">, tensor<2xi8, "tag">) -> tensor<?xi8, "tag">
  return %r : tensor<?xi8, "tag">
}

// CHECK-LABEL: @cast_moves_past_insertion
// CHECK-NEXT: tensor.insert %arg1 into %arg0[%arg2] : tensor<3xi8>
// CHECK-NEXT: tensor.cast
func.func @cast_moves_past_insertion(%t: tensor<3xi8>, %x: i8, %i: index) -> tensor<?xi8> {
  %hidden = tensor.cast %t : tensor<3xi8> to tensor<?xi8>
  %r = tensor.insert %x into %hidden[%i] : tensor<?xi8>
  return %r : tensor<?xi8>
}
