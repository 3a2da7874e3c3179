// RUN: pyopt %s --expand-strided-metadata | filecheck %s

// CHECK: #[[OFFSET:.*]] = affine_map<()[s0] -> (s0 * 10 + 2)>
// CHECK-LABEL: @row
// CHECK: %[[AT:.*]] = affine.apply #[[OFFSET]]()[%arg1]
// CHECK: memref.reinterpret_cast %base_buffer to offset: [%[[AT]]], sizes: [4], strides: [2]
func.func @row(%m: memref<6x10xi8>, %i: index) -> memref<4xi8, strided<[2], offset: ?>> {
  %v = memref.subview %m[%i, 2] [1, 4] [1, 2] : memref<6x10xi8> to memref<4xi8, strided<[2], offset: ?>>
  return %v : memref<4xi8, strided<[2], offset: ?>>
}

// CHECK-LABEL: @two_dynamic_factors
// CHECK: sizes: [%arg1, %arg2], strides: [%arg2, 1]
func.func @two_dynamic_factors(%m: memref<?xi8>, %a: index, %b: index) -> memref<?x?xi8> {
  %v = memref.expand_shape %m [[0, 1]] output_shape [%a, %b] : memref<?xi8> into memref<?x?xi8>
  return %v : memref<?x?xi8>
}

// CHECK-LABEL: @maybe_one_column
// CHECK: %[[STRIDE:.*]] = arith.select %{{.*}}, %c7, %c1
// CHECK: strides: [%[[STRIDE]]]
func.func @maybe_one_column(%m: memref<3x?xi8, strided<[7, 1]>>) -> memref<?xi8, strided<[?]>> {
  %v = memref.collapse_shape %m [[0, 1]] : memref<3x?xi8, strided<[7, 1]>> into memref<?xi8, strided<[?]>>
  return %v : memref<?xi8, strided<[?]>>
}

// CHECK-LABEL: @shifted_pointer_stays
// CHECK: memref.extract_aligned_pointer_as_index %view
func.func @shifted_pointer_stays(%m: memref<64xi8>, %shift: index) -> index {
  %v = memref.view %m[%shift][] : memref<64xi8> to memref<2xi32>
  %p = memref.extract_aligned_pointer_as_index %v : memref<2xi32> -> index
  return %p : index
}

// CHECK-LABEL: @pointer_of_an_assumption
// CHECK: %[[ALIGNED:.*]] = memref.assume_alignment
// CHECK-NEXT: memref.extract_aligned_pointer_as_index %[[ALIGNED]]
func.func @pointer_of_an_assumption(%m: memref<4xf32>) -> index {
  %aligned = memref.assume_alignment %m, 16 : memref<4xf32>
  %address = memref.extract_aligned_pointer_as_index %aligned : memref<4xf32> -> index
  return %address : index
}
