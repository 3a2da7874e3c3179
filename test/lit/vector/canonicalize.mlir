// RUN: pyopt %s --canonicalize=test-convergence | filecheck %s

// CHECK-LABEL: @extract_through_transpose_and_inserts(
// CHECK-NEXT: %0 = vector.extract %arg1[2] : i8 from vector<3xi8>
// CHECK-NEXT: return %0 : i8
func.func @extract_through_transpose_and_inserts(%v: vector<2x3xi8>, %a: vector<3xi8>, %b: vector<3xi8>) -> i8 {
  %0 = vector.insert %a, %v[0] : vector<3xi8> into vector<2x3xi8>
  %1 = vector.transpose %0, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  %2 = vector.extract %1[2, 0] : i8 from vector<3x2xi8>
  return %2 : i8
}

// CHECK-LABEL: @constants(
// CHECK-NEXT: %cst = arith.constant dense<[3, 4]> : vector<2xi8>
// CHECK-NEXT: %cst_0 = arith.constant dense<{{\[\[}}3, 3], [3, 4]]> : vector<2x2xi8>
// CHECK-NEXT: %cst_1 = arith.constant dense<771> : vector<1xi16>
// CHECK-NEXT: return %cst, %cst_0, %cst_1 : vector<2xi8>, vector<2x2xi8>, vector<1xi16>
func.func @constants() -> (vector<2xi8>, vector<2x2xi8>, vector<1xi16>) {
  %v = arith.constant dense<[[1, 2], [3, 4]]> : vector<2x2xi8>
  %s = arith.constant dense<3> : vector<2xi8>
  %0 = vector.extract %v[1] : vector<2xi8> from vector<2x2xi8>
  %1 = vector.insert %s, %v[0] : vector<2xi8> into vector<2x2xi8>
  %2 = vector.bitcast %s : vector<2xi8> to vector<1xi16>
  return %0, %1, %2 : vector<2xi8>, vector<2x2xi8>, vector<1xi16>
}

// CHECK-LABEL: @poison_index(
// CHECK-NEXT: %0 = ub.poison : i8
// CHECK-NEXT: return %0 : i8
func.func @poison_index(%v: vector<3xi8>) -> i8 {
  %i = arith.constant -1 : index
  %0 = vector.extract %v[%i] : i8 from vector<3xi8>
  return %0 : i8
}

// CHECK-LABEL: @inserts_that_cover(
// CHECK-NEXT: %0 = vector.from_elements %arg2, %arg1 : vector<2xi8>
// CHECK-NEXT: return %0 : vector<2xi8>
func.func @inserts_that_cover(%v: vector<2xi8>, %a: i8, %b: i8) -> vector<2xi8> {
  %0 = vector.insert %a, %v[1] : i8 into vector<2xi8>
  %1 = vector.insert %b, %0[0] : i8 into vector<2xi8>
  return %1 : vector<2xi8>
}

// CHECK-LABEL: @masks(
// CHECK-NEXT: %cst = arith.constant dense<true> : vector<[2]xi1>
// CHECK-NEXT: %0 = vector.constant_mask [2, 5] : vector<3x5xi1>
// CHECK-NEXT: %1 = vector.create_mask %arg0 : vector<5xi1>
// CHECK-NEXT: return %0, %cst, %1 : vector<3x5xi1>, vector<[2]xi1>, vector<5xi1>
func.func @masks(%n: index) -> (vector<3x5xi1>, vector<[2]xi1>, vector<5xi1>) {
  %c2 = arith.constant 2 : index
  %c9 = arith.constant 9 : index
  %vscale = vector.vscale
  %all = arith.muli %c2, %vscale : index
  %0 = vector.create_mask %c2, %c9 : vector<3x5xi1>
  %1 = vector.create_mask %all : vector<[2]xi1>
  %2 = vector.create_mask %c2, %n : vector<3x5xi1>
  %3 = vector.extract %2[1] : vector<5xi1> from vector<3x5xi1>
  return %0, %1, %3 : vector<3x5xi1>, vector<[2]xi1>, vector<5xi1>
}

// CHECK-LABEL: @uniform_masks(
// CHECK-NEXT: vector.transfer_write %arg2, %arg0[%arg1] : vector<3xi8>, memref<?xi8>
// CHECK-NEXT: %0 = vector.load %arg0[%arg1] : memref<?xi8>, vector<3xi8>
// CHECK-NEXT: return %0 : vector<3xi8>
func.func @uniform_masks(%m: memref<?xi8>, %i: index, %v: vector<3xi8>) -> vector<3xi8> {
  %on = arith.constant dense<true> : vector<3xi1>
  %off = vector.constant_mask [0] : vector<3xi1>
  %lanes = arith.constant dense<[0, 1, 2]> : vector<3xi32>
  vector.maskedstore %m[%i], %off, %v : memref<?xi8>, vector<3xi1>, vector<3xi8>
  vector.mask %on { vector.transfer_write %v, %m[%i] : vector<3xi8>, memref<?xi8> } : vector<3xi1>
  %0 = vector.gather %m[%i][%lanes], %on, %v : memref<?xi8>, vector<3xi32>, vector<3xi1>, vector<3xi8> into vector<3xi8>
  return %0 : vector<3xi8>
}

// CHECK-LABEL: @read_past_a_write_elsewhere(
// CHECK-NEXT: return %arg1 : vector<3xi8>
func.func @read_past_a_write_elsewhere(%t: tensor<9xi8>, %a: vector<3xi8>, %b: vector<3xi8>, %p: i8) -> vector<3xi8> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %0 = vector.transfer_write %a, %t[%c0] : vector<3xi8>, tensor<9xi8>
  %1 = vector.transfer_write %b, %0[%c3] : vector<3xi8>, tensor<9xi8>
  %2 = vector.transfer_read %1[%c0], %p : tensor<9xi8>, vector<3xi8>
  return %2 : vector<3xi8>
}

// CHECK-LABEL: @overwritten_write(
// CHECK-NEXT: %0 = vector.transfer_write %arg2, %arg0[%arg3] : vector<3xi8>, tensor<9xi8>
// CHECK-NEXT: return %0 : tensor<9xi8>
func.func @overwritten_write(%t: tensor<9xi8>, %a: vector<3xi8>, %b: vector<3xi8>, %i: index) -> tensor<9xi8> {
  %0 = vector.transfer_write %a, %t[%i] : vector<3xi8>, tensor<9xi8>
  %1 = vector.transfer_write %b, %0[%i] : vector<3xi8>, tensor<9xi8>
  return %1 : tensor<9xi8>
}

// CHECK-LABEL: @transposed_read_of_a_write(
// CHECK-NEXT: %0 = vector.transpose %arg1, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
// CHECK-NEXT: return %0 : vector<3x2xi8>
func.func @transposed_read_of_a_write(%t: tensor<9x9xi8>, %a: vector<2x3xi8>, %i: index, %p: i8) -> vector<3x2xi8> {
  %0 = vector.transfer_write %a, %t[%i, %i] {in_bounds = [true, true]} : vector<2x3xi8>, tensor<9x9xi8>
  %1 = vector.transfer_read %0[%i, %i], %p {in_bounds = [true, true], permutation_map = affine_map<(i, j) -> (j, i)>} : tensor<9x9xi8>, vector<3x2xi8>
  return %1 : vector<3x2xi8>
}

// CHECK-LABEL: @write_moves_into_the_destination(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %extracted_slice = tensor.extract_slice %arg1[4] [%arg3] [1] : tensor<9xi8> to tensor<?xi8>
// CHECK-NEXT: %0 = vector.transfer_write %arg2, %extracted_slice[%c0] : vector<3xi8>, tensor<?xi8>
// CHECK-NEXT: %inserted_slice = tensor.insert_slice %0 into %arg1[4] [%arg3] [1] : tensor<?xi8> into tensor<9xi8>
// CHECK-NEXT: return %inserted_slice : tensor<9xi8>
func.func @write_moves_into_the_destination(%t: tensor<3xi8>, %d: tensor<9xi8>, %a: vector<3xi8>, %n: index) -> tensor<9xi8> {
  %c0 = arith.constant 0 : index
  %0 = vector.transfer_write %a, %t[%c0] : vector<3xi8>, tensor<3xi8>
  %1 = tensor.extract_slice %0[0] [%n] [1] : tensor<3xi8> to tensor<?xi8>
  %2 = tensor.insert_slice %1 into %d[4] [%n] [1] : tensor<?xi8> into tensor<9xi8>
  return %2 : tensor<9xi8>
}

// The second column write overlaps the first, so the read stays.
// CHECK-LABEL: @overlapping_columns(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %c1 = arith.constant 1 : index
// CHECK-NEXT: %0 = vector.transfer_write %arg1, %arg0[%c0, %c0] {in_bounds = [true], permutation_map = #map} : vector<3xi8>, tensor<9x9xi8>
// CHECK-NEXT: %1 = vector.transfer_write %arg2, %0[%c1, %c0] {in_bounds = [true], permutation_map = #map} : vector<3xi8>, tensor<9x9xi8>
// CHECK-NEXT: %2 = vector.transfer_read %1[%c0, %c0], %arg3 {in_bounds = [true], permutation_map = #map} : tensor<9x9xi8>, vector<3xi8>
// CHECK-NEXT: return %2 : vector<3xi8>
func.func @overlapping_columns(%t: tensor<9x9xi8>, %a: vector<3xi8>, %b: vector<3xi8>, %p: i8) -> vector<3xi8> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = vector.transfer_write %a, %t[%c0, %c0] {permutation_map = affine_map<(i, j) -> (i)>} : vector<3xi8>, tensor<9x9xi8>
  %1 = vector.transfer_write %b, %0[%c1, %c0] {permutation_map = affine_map<(i, j) -> (i)>} : vector<3xi8>, tensor<9x9xi8>
  %2 = vector.transfer_read %1[%c0, %c0], %p {permutation_map = affine_map<(i, j) -> (i)>} : tensor<9x9xi8>, vector<3xi8>
  return %2 : vector<3xi8>
}

// The lanes that the mask turns off keep the first write's values.
// CHECK-LABEL: @masked_write_does_not_overwrite(
// CHECK-NEXT: %0 = vector.transfer_write %arg1, %arg0[%arg3] : vector<3xi8>, tensor<9xi8>
// CHECK-NEXT: %1 = vector.mask %arg4 { vector.transfer_write %arg2, %0[%arg3] : vector<3xi8>, tensor<9xi8> } : vector<3xi1> -> tensor<9xi8>
// CHECK-NEXT: return %1 : tensor<9xi8>
func.func @masked_write_does_not_overwrite(%t: tensor<9xi8>, %a: vector<3xi8>, %b: vector<3xi8>, %i: index, %k: vector<3xi1>) -> tensor<9xi8> {
  %0 = vector.transfer_write %a, %t[%i] : vector<3xi8>, tensor<9xi8>
  %1 = vector.mask %k { vector.transfer_write %b, %0[%i] : vector<3xi8>, tensor<9xi8> } : vector<3xi1> -> tensor<9xi8>
  return %1 : tensor<9xi8>
}

// A scalable dimension may be longer than its type says.
// CHECK-LABEL: @scalable_lengths(
// CHECK-NEXT: %c0 = arith.constant 0 : index
// CHECK-NEXT: %cst = arith.constant dense<2> : vector<[2]xindex>
// CHECK-NEXT: vector.transfer_write %arg2, %arg0[%c0] : vector<[4]xi8>, memref<4xi8>
// CHECK-NEXT: %0 = vector.reduction <add>, %arg1 : vector<[1]xi8> into i8
// CHECK-NEXT: %1 = vector.step : vector<[2]xindex>
// CHECK-NEXT: %2 = arith.cmpi ult, %1, %cst : vector<[2]xindex>
// CHECK-NEXT: return %0, %2 : i8, vector<[2]xi1>
func.func @scalable_lengths(%m: memref<4xi8>, %v: vector<[1]xi8>, %w: vector<[4]xi8>) -> (i8, vector<[2]xi1>) {
  %c0 = arith.constant 0 : index
  %two = arith.constant dense<2> : vector<[2]xindex>
  vector.transfer_write %w, %m[%c0] : vector<[4]xi8>, memref<4xi8>
  %0 = vector.reduction <add>, %v : vector<[1]xi8> into i8
  %step = vector.step : vector<[2]xindex>
  %1 = arith.cmpi ult, %step, %two : vector<[2]xindex>
  return %0, %1 : i8, vector<[2]xi1>
}

// CHECK-LABEL: @write_back_under_one_mask
// CHECK: %[[OTHER:.*]] = vector.transfer_write
// CHECK-NEXT: return %arg0, %[[OTHER]]
func.func @write_back_under_one_mask(%t: tensor<8xf32>, %i: index, %pad: f32, %m: vector<4xi1>, %n: vector<4xi1>)
    -> (tensor<8xf32>, tensor<8xf32>) {
  %v = vector.transfer_read %t[%i], %pad, %m : tensor<8xf32>, vector<4xf32>
  %0 = vector.transfer_write %v, %t[%i], %m : vector<4xf32>, tensor<8xf32>
  %1 = vector.transfer_write %v, %t[%i], %n : vector<4xf32>, tensor<8xf32>
  return %0, %1 : tensor<8xf32>, tensor<8xf32>
}
