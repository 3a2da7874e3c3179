// RUN: pyopt %s --fold-memref-alias-ops | filecheck %s

// CHECK-LABEL: @through_reshapes
// CHECK: %[[FLAT:.*]] = affine.linearize_index disjoint [%arg1, %arg2] by (4, 3)
// CHECK: %[[AT:.*]]:2 = affine.delinearize_index %[[FLAT]] into (2, 6)
// CHECK: memref.load %arg0[%[[AT]]#0, %[[AT]]#1]
func.func @through_reshapes(%m: memref<2x6xi8>, %i: index, %j: index) -> i8 {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<2x6xi8> into memref<12xi8>
  %v = memref.expand_shape %flat [[0, 1]] output_shape [4, 3] : memref<12xi8> into memref<4x3xi8>
  %x = memref.load %v[%i, %j] : memref<4x3xi8>
  return %x : i8
}

// CHECK-LABEL: @masked_column
// CHECK: affine.apply
// CHECK: vector.mask %arg2 { vector.transfer_read %arg0[{{.*}}permutation_map
func.func @masked_column(%m: memref<9x9xi8>, %i: index, %mask: vector<4xi1>, %pad: i8) -> vector<4xi8> {
  %v = memref.subview %m[1, 5] [8, 1] [1, 1] : memref<9x9xi8> to memref<8xi8, strided<[9], offset: 14>>
  %x = vector.mask %mask {
    vector.transfer_read %v[%i], %pad {in_bounds = [true]} : memref<8xi8, strided<[9], offset: 14>>, vector<4xi8>
  } : vector<4xi1> -> vector<4xi8>
  return %x : vector<4xi8>
}

// CHECK-LABEL: @padding_starts_at_the_end_of_the_view
// CHECK: vector.transfer_read %subview
func.func @padding_starts_at_the_end_of_the_view(%m: memref<9xi8>, %i: index, %pad: i8) -> vector<4xi8> {
  %v = memref.subview %m[0] [3] [1] : memref<9xi8> to memref<3xi8, strided<[1]>>
  %x = vector.transfer_read %v[%i], %pad : memref<3xi8, strided<[1]>>, vector<4xi8>
  return %x : vector<4xi8>
}

// CHECK-LABEL: @every_other_row
// CHECK: vector.load %subview
func.func @every_other_row(%m: memref<8x4xi8>, %i: index) -> vector<2x4xi8> {
  %v = memref.subview %m[0, 0] [4, 4] [2, 1] : memref<8x4xi8> to memref<4x4xi8, strided<[8, 1]>>
  %x = vector.load %v[%i, %i] : memref<4x4xi8, strided<[8, 1]>>, vector<2x4xi8>
  return %x : vector<2x4xi8>
}

// One lane takes no step along the column; two would.
// CHECK-LABEL: @lanes_down_a_column
// CHECK: vector.load %arg0[%arg1, %c0] : memref<8x1xf32>, vector<1xf32>
// CHECK: vector.load %subview[%arg1]
func.func @lanes_down_a_column(%m: memref<8x1xf32>, %i: index) -> (vector<1xf32>, vector<2xf32>) {
  %column = memref.subview %m[0, 0] [4, 1] [1, 1] : memref<8x1xf32> to memref<4xf32, strided<[1]>>
  %one = vector.load %column[%i] : memref<4xf32, strided<[1]>>, vector<1xf32>
  %two = vector.load %column[%i] : memref<4xf32, strided<[1]>>, vector<2xf32>
  return %one, %two : vector<1xf32>, vector<2xf32>
}

// A row that is not split ends where the source's does. One that is split pads with the next.
// CHECK-LABEL: @reads_past_a_row
// CHECK: vector.transfer_read %arg0[{{.*}}], %arg2 : memref<6x4xf32>
// CHECK: vector.transfer_read %expand_shape[{{.*}}], %arg2 : memref<6x2x2xf32>
// CHECK: vector.transfer_read %arg0[{{.*}}], %0 : memref<6x4xf32>
func.func @reads_past_a_row(%m: memref<6x4xf32>, %i: index, %pad: f32)
    -> (vector<4xf32>, vector<4xf32>, vector<4xf32>) {
  %any = ub.poison : f32
  %rows = memref.expand_shape %m [[0, 1], [2]] output_shape [2, 3, 4] : memref<6x4xf32> into memref<2x3x4xf32>
  %halves = memref.expand_shape %m [[0], [1, 2]] output_shape [6, 2, 2] : memref<6x4xf32> into memref<6x2x2xf32>
  %0 = vector.transfer_read %rows[%i, %i, %i], %pad : memref<2x3x4xf32>, vector<4xf32>
  %1 = vector.transfer_read %halves[%i, %i, %i], %pad : memref<6x2x2xf32>, vector<4xf32>
  %2 = vector.transfer_read %halves[%i, %i, %i], %any : memref<6x2x2xf32>, vector<4xf32>
  return %0, %1, %2 : vector<4xf32>, vector<4xf32>, vector<4xf32>
}
