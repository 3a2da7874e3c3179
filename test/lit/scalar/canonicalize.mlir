// RUN: pyopt %s --canonicalize=test-convergence | filecheck %s

// CHECK-LABEL: @identities
// CHECK-NEXT: return %arg0 : i16
func.func @identities(%x: i16, %y: i16) -> i16 {
  %one = arith.constant 1 : i16
  %0 = arith.subi %x, %y : i16
  %1 = arith.addi %y, %0 : i16
  %2 = arith.muli %one, %1 : i16
  %3 = arith.xori %2, %y : i16
  %4 = arith.xori %y, %3 : i16
  return %4 : i16
}

// CHECK-LABEL: @wide_and_dense
// CHECK-DAG: arith.constant 340282366920938463463374607431768211456 : i200
// CHECK-DAG: arith.constant dense<[-3, 2, 0]> : vector<3xi5>
func.func @wide_and_dense() -> (i200, vector<3xi5>) {
  %big = arith.constant 18446744073709551616 : i200
  %square = arith.muli %big, %big : i200
  %n = arith.constant dense<[-7, 7, 1]> : vector<3xi5>
  %d = arith.constant dense<3> : vector<3xi5>
  %q = arith.floordivsi %n, %d : vector<3xi5>
  return %square, %q : i200, vector<3xi5>
}

// CHECK-LABEL: @undefined_stays
// CHECK: arith.divui
// CHECK: arith.divsi
// CHECK: arith.shli
// CHECK: arith.fptoui
// CHECK: arith.truncf
func.func @undefined_stays() -> (i8, i8, i8, i8, f4E2M1FN) {
  %zero = arith.constant 0 : i8
  %least = arith.constant -128 : i8
  %minus_one = arith.constant -1 : i8
  %large = arith.constant 256.0 : f32
  %infinity = arith.constant 0x7F800000 : f32
  %0 = arith.divui %least, %zero : i8
  %1 = arith.divsi %least, %minus_one : i8
  %2 = arith.shli %least, %minus_one : i8
  %3 = arith.fptoui %large : f32 to i8
  %4 = arith.truncf %infinity : f32 to f4E2M1FN
  return %0, %1, %2, %3, %4 : i8, i8, i8, i8, f4E2M1FN
}

// CHECK-LABEL: @poison_spreads
// CHECK-NEXT: %[[P:.*]] = ub.poison : f32
// CHECK-NEXT: return %[[P]]
func.func @poison_spreads(%x: i32) -> f32 {
  %p = ub.poison : i32
  %0 = arith.addi %x, %p : i32
  %1 = arith.sitofp %0 : i32 to f32
  %2 = math.cos %1 : f32
  return %2 : f32
}

// CHECK-LABEL: @offsets_keep_only_true_flags
// CHECK: arith.addi %arg0, %c7_i8 overflow<nsw, nuw> : i8
// CHECK: arith.addi %arg0, %c-56_i8 : i8
// CHECK: arith.addi %arg0, %c-97_i8 overflow<nsw> : i8
func.func @offsets_keep_only_true_flags(%x: i8) -> (i8, i8, i8) {
  %three = arith.constant 3 : i8
  %four = arith.constant 4 : i8
  %hundred = arith.constant 100 : i8
  %0 = arith.addi %x, %three overflow<nsw, nuw> : i8
  %1 = arith.addi %0, %four overflow<nsw, nuw> : i8
  %2 = arith.addi %x, %hundred overflow<nsw> : i8
  %3 = arith.addi %2, %hundred overflow<nsw> : i8
  %4 = arith.subi %0, %hundred overflow<nsw, nuw> : i8
  return %1, %3, %4 : i8, i8, i8
}

// CHECK-LABEL: @truncations_keep_only_true_flags
// CHECK: arith.trunci %arg0 : i64 to i8
func.func @truncations_keep_only_true_flags(%x: i64) -> i8 {
  %0 = arith.trunci %x : i64 to i32
  %1 = arith.trunci %0 overflow<nuw> : i32 to i8
  return %1 : i8
}

// CHECK-LABEL: @index_round_trips
// CHECK-NEXT: arith.index_cast %arg1 : index to i32
// CHECK-NEXT: %[[BACK:.*]] = arith.index_cast
// CHECK-NEXT: return %arg0, %[[BACK]]
func.func @index_round_trips(%x: i32, %i: index) -> (i32, index) {
  %0 = arith.index_cast %x : i32 to index
  %1 = arith.index_cast %0 : index to i32
  %2 = arith.index_cast %i : index to i32
  %3 = arith.index_cast %2 : i32 to index
  return %1, %3 : i32, index
}

// CHECK-LABEL: @compare_converted
// CHECK: arith.cmpi sle, %arg0, %c6_i16 : i16
// CHECK: arith.cmpf oeq
func.func @compare_converted(%x: i16, %y: i32) -> (i1, i1) {
  %bound = arith.constant 6.5 : f32
  %rounded_onto = arith.constant 33554432.0 : f32
  %0 = arith.sitofp %x : i16 to f32
  %1 = arith.cmpf olt, %0, %bound : f32
  %2 = arith.sitofp %y : i32 to f32
  %3 = arith.cmpf oeq, %2, %rounded_onto : f32
  return %1, %3 : i1, i1
}

// CHECK-LABEL: @index_folds_hold_at_both_widths
// CHECK-DAG: index.constant 4294967298
// CHECK-DAG: index.bool.constant true
// CHECK: index.divu
func.func @index_folds_hold_at_both_widths(%i: index) -> (index, index, i1) {
  %big = index.constant 4294967296
  %two = index.constant 2
  %zero = index.constant 0
  %0 = index.add %big, %two
  %1 = index.divu %big, %two
  %2 = index.maxs %i, %two
  %3 = index.cmp sgt(%2, %zero)
  return %0, %1, %3 : index, index, i1
}

// CHECK-LABEL: @complex_cancels_only_when_allowed
// CHECK: %[[KEPT:.*]] = complex.add
// CHECK-NEXT: return %[[KEPT]], %arg0
func.func @complex_cancels_only_when_allowed(%z: complex<f32>, %w: complex<f32>) -> (complex<f32>, complex<f32>) {
  %0 = complex.sub %z, %w : complex<f32>
  %1 = complex.add %0, %w : complex<f32>
  %2 = complex.sub %z, %w fastmath<reassoc> : complex<f32>
  %3 = complex.add %2, %w fastmath<reassoc> : complex<f32>
  return %1, %3 : complex<f32>, complex<f32>
}

// CHECK-LABEL: @sparse_operand
// CHECK-NEXT: arith.constant dense<{{.}}[10, 13], [17, 10]]>
// CHECK-NEXT: return
func.func @sparse_operand() -> tensor<2x2xi32> {
  %few = arith.constant sparse<[[1, 0], [0, 1]], [7, 3]> : tensor<2x2xi32>
  %ten = arith.constant dense<10> : tensor<2x2xi32>
  %0 = arith.addi %few, %ten : tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}

// mlir-opt has these rules for scalars, and the second for vectors too.
// CHECK-LABEL: @rules_that_skip_tensors
// CHECK: arith.xori
// CHECK-NEXT: arith.select
// CHECK-NEXT: arith.extui
// CHECK-NEXT: arith.cmpi
func.func @rules_that_skip_tensors(%c: tensor<2xi1>, %x: tensor<2xi8>, %y: tensor<2xi8>)
    -> (tensor<2xi8>, tensor<2xi1>) {
  %true = arith.constant dense<true> : tensor<2xi1>
  %zero = arith.constant dense<0> : tensor<2xi8>
  %not = arith.xori %c, %true : tensor<2xi1>
  %0 = arith.select %not, %x, %y : tensor<2xi1>, tensor<2xi8>
  %wide = arith.extui %c : tensor<2xi1> to tensor<2xi8>
  %1 = arith.cmpi ne, %wide, %zero : tensor<2xi8>
  return %0, %1 : tensor<2xi8>, tensor<2xi1>
}
