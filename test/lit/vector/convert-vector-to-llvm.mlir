// RUN: pyopt %s --convert-vector-to-llvm | filecheck %s
// RUN: pyopt %s --convert-vector-to-llvm='reassociate-fp-reductions force-32bit-vector-indices use-vector-alignment' | filecheck %s --check-prefix=LAX
// RUN: pyopt %s --convert-vector-to-llvm='vector-contract-lowering=outerproduct vector-transpose-lowering=shuffle1d' | filecheck %s --check-prefix=SHUFFLE
// RUN: pyopt %s --convert-vector-to-llvm='vector-contract-lowering=parallelarith vector-transpose-lowering=shuffle16x16' | filecheck %s --check-prefix=SHUFFLE
// RUN: pyopt %s --convert-vector-to-llvm='vector-contract-lowering=llvmintr vector-transpose-lowering=llvmintr' | filecheck %s --check-prefix=MATRIX
// RUN: ! pyopt %s --convert-vector-to-llvm=enable-amx 2> %t && filecheck %s --check-prefix=REFUSED < %t
// RUN: ! pyopt %s --convert-vector-to-llvm=enable-arm-neon 2> %t && filecheck %s --check-prefix=REFUSED < %t
// RUN: ! pyopt %s --convert-vector-to-llvm=enable-arm-sve 2> %t && filecheck %s --check-prefix=REFUSED < %t
// RUN: ! pyopt %s --convert-vector-to-llvm=enable-arm-i8mm 2> %t && filecheck %s --check-prefix=REFUSED < %t
// RUN: ! pyopt %s --convert-vector-to-llvm=enable-arm-bf16 2> %t && filecheck %s --check-prefix=REFUSED < %t
// RUN: ! pyopt %s --convert-vector-to-llvm=enable-x86vector 2> %t && filecheck %s --check-prefix=REFUSED < %t

// REFUSED: dialect, which pyopt lacks

// CHECK-LABEL: @sum(
// CHECK: "llvm.intr.vector.reduce.fadd"(%arg1, %arg0) <{fastmathFlags = #llvm.fastmath<none>}>
// LAX-LABEL: @sum(
// LAX: fastmathFlags = #llvm.fastmath<reassoc>
func.func @sum(%v: vector<3xf64>, %acc: f64) -> f64 {
  %0 = vector.reduction <add>, %v, %acc : vector<3xf64> into f64
  return %0 : f64
}

// CHECK-LABEL: @padded_read(
// CHECK: arith.cmpi sgt, {{.*}} : vector<8xi64>
// CHECK: llvm.intr.masked.load {{.*}} {alignment = 2 : i32}
// LAX-LABEL: @padded_read(
// LAX: arith.cmpi sgt, {{.*}} : vector<8xi32>
// LAX: llvm.intr.masked.load {{.*}} {alignment = 16 : i32}
func.func @padded_read(%m: memref<?xi16>, %i: index, %pad: i16) -> vector<8xi16> {
  %0 = vector.transfer_read %m[%i], %pad : memref<?xi16>, vector<8xi16>
  return %0 : vector<8xi16>
}

// CHECK-LABEL: @product(
// CHECK-COUNT-6: llvm.intr.vector.reduce.fadd
// SHUFFLE-LABEL: @product(
// SHUFFLE-COUNT-2: llvm.intr.fmuladd
// MATRIX-LABEL: @product(
// MATRIX: llvm.intr.matrix.multiply {{.*}} {lhs_columns = 1 : i32, lhs_rows = 3 : i32, rhs_columns = 2 : i32}
func.func @product(%a: vector<2x1xf32>, %b: vector<1x3xf32>, %c: vector<2x3xf32>) -> vector<2x3xf32> {
  %0 = vector.contract {
    indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
    iterator_types = ["parallel", "parallel", "reduction"]
  } %a, %b, %c : vector<2x1xf32>, vector<1x3xf32> into vector<2x3xf32>
  return %0 : vector<2x3xf32>
}

// CHECK-LABEL: @transposed(
// CHECK-COUNT-6: llvm.insertelement
// SHUFFLE-LABEL: @transposed(
// SHUFFLE: llvm.shufflevector {{.*}} [0, 3, 1, 4, 2, 5]
// MATRIX-LABEL: @transposed(
// MATRIX: llvm.intr.matrix.transpose {{.*}} {columns = 2 : i32, rows = 3 : i32}
func.func @transposed(%v: vector<2x3xi8>) -> vector<3x2xi8> {
  %0 = vector.transpose %v, [1, 0] : vector<2x3xi8> to vector<3x2xi8>
  return %0 : vector<3x2xi8>
}

// CHECK-LABEL: @scalable(
// CHECK: llvm.intr.vector.insert {{.*}}[0] : vector<[2]xi8> into vector<[4]xi8>
// CHECK: llvm.intr.vector.insert {{.*}}[2] : vector<[2]xi8> into vector<[4]xi8>
// CHECK: llvm.intr.stepvector : vector<[4]xi64>
func.func @scalable(%v: vector<2x[2]xi8>, %n: index) -> (vector<[4]xi8>, vector<[4]xi1>) {
  %0 = vector.shape_cast %v : vector<2x[2]xi8> to vector<[4]xi8>
  %1 = vector.create_mask %n : vector<[4]xi1>
  return %0, %1 : vector<[4]xi8>, vector<[4]xi1>
}

// LLVM pads a row of three, cannot index an array at run time, and has no call to print 80 bits.
// CHECK-LABEL: @left_alone(
// CHECK: vector.type_cast
// CHECK: vector.extract
// CHECK: vector.print
func.func @left_alone(%m: memref<2x3xi8>, %v: vector<2x3xi8>, %i: index, %x: f80) -> (memref<vector<2x3xi8>>, vector<3xi8>) {
  %0 = vector.type_cast %m : memref<2x3xi8> to memref<vector<2x3xi8>>
  %1 = vector.extract %v[%i] : vector<3xi8> from vector<2x3xi8>
  vector.print %x : f80
  return %0, %1 : memref<vector<2x3xi8>>, vector<3xi8>
}

// No outer product has scalable rows of a fixed length.
// CHECK-LABEL: @scalable_rows
// CHECK: vector.contract
func.func @scalable_rows(%a: vector<2x2xf32>, %b: vector<2x[3]xf32>, %c: vector<[3]x2xf32>) -> vector<[3]x2xf32> {
  %0 = vector.contract {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (n, m)>]}
    %a, %b, %c : vector<2x2xf32>, vector<2x[3]xf32> into vector<[3]x2xf32>
  return %0 : vector<[3]x2xf32>
}
