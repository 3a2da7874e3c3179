// RUN: pyopt %s --convert-vector-to-scf | filecheck %s --check-prefix=LOOP
// RUN: pyopt %s --convert-vector-to-scf=full-unroll | filecheck %s --check-prefix=UNROLL
// RUN: pyopt %s --convert-vector-to-scf='full-unroll target-rank=0' | filecheck %s --check-prefix=RANK0
// RUN: pyopt %s --convert-vector-to-scf=target-rank=2 | filecheck %s --check-prefix=RANK2
// RUN: pyopt %s --convert-vector-to-scf=lower-tensors | filecheck %s --check-prefix=TENSOR
// RUN: pyopt %s --convert-vector-to-scf=lower-scalable | filecheck %s --check-prefix=SCALABLE
// RUN: pyopt %s --convert-vector-to-scf --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=REMARK

// LOOP-LABEL: @rows(
// LOOP:      vector.type_cast %alloca : memref<vector<2x4xi8>> to memref<2xvector<4xi8>>
// LOOP-NEXT: scf.for
// LOOP:        scf.if
// LOOP:          vector.transfer_read {{.*}} vector<4xi8>
// LOOP:        } else {
// LOOP-NEXT:     vector.broadcast %arg2
// UNROLL-LABEL: @rows(
// UNROLL-NOT:     scf.for
// UNROLL-COUNT-2: vector.transfer_read {{.*}} vector<4xi8>
// RANK0-LABEL: @rows(
// RANK0-COUNT-8: vector.transfer_read {{.*}} vector<i8>
// RANK2-LABEL: @rows(
// RANK2-NEXT:  vector.transfer_read {{.*}} vector<2x4xi8>
func.func @rows(%m: memref<?x?xi8>, %i: index, %pad: i8) -> vector<2x4xi8> {
  %0 = vector.transfer_read %m[%i, %i], %pad : memref<?x?xi8>, vector<2x4xi8>
  return %0 : vector<2x4xi8>
}

// LOOP-LABEL: @strided(
// LOOP:      scf.for
// LOOP-NEXT:   affine.apply
// LOOP-NEXT:   vector.extract
// LOOP-NEXT:   memref.store
func.func @strided(%m: memref<?xi8, strided<[3]>>, %i: index, %v: vector<4xi8>) {
  vector.transfer_write %v, %m[%i] {in_bounds = [true]} : vector<4xi8>, memref<?xi8, strided<[3]>>
  return
}

// LOOP-LABEL: @print(
// LOOP:      vector.print punctuation <open>
// LOOP-NEXT: scf.for
// LOOP:        vector.print {{.*}} : f32 punctuation <no_punctuation>
// LOOP:          vector.print punctuation <comma>
// LOOP:      vector.print punctuation <close>
func.func @print(%v: vector<3xf32>) {
  vector.print %v : vector<3xf32>
  return
}

// REMARK: not lowered: it is on a tensor, and lower-tensors is not set
// TENSOR-LABEL: @on_tensor(
// TENSOR: scf.for {{.*}} iter_args({{.*}} = %arg0)
// TENSOR:   vector.transfer_write {{.*}} vector<4xi8>, tensor<?x?xi8>
func.func @on_tensor(%t: tensor<?x?xi8>, %i: index, %v: vector<2x4xi8>) -> tensor<?x?xi8> {
  %0 = vector.transfer_write %v, %t[%i, %i] : vector<2x4xi8>, tensor<?x?xi8>
  return %0 : tensor<?x?xi8>
}

// The mask's bound may exceed the number of rows.
// REMARK: not lowered: its first dimension is scalable
// SCALABLE-LABEL: @transposed(
// SCALABLE: [[ROWS:%.*]] = arith.minsi %arg1, %c8_vscale
// SCALABLE: scf.for {{.*}} to [[ROWS]]
// SCALABLE:   vector.from_elements {{.*}} : vector<2xi8>
func.func @transposed(%m: memref<?x?xi8>, %i: index, %v: vector<2x[8]xi8>) {
  %0 = vector.transpose %v, [1, 0] : vector<2x[8]xi8> to vector<[8]x2xi8>
  %k = vector.create_mask %i, %i : vector<[8]x2xi1>
  vector.transfer_write %0, %m[%i, %i], %k {in_bounds = [true, true]} : vector<[8]x2xi8>, memref<?x?xi8>
  return
}

// REMARK: not lowered: it is inside a vector.mask
func.func @masked(%m: memref<?x?xi8>, %i: index, %v: vector<2x4xi8>, %k: vector<2x4xi1>) {
  vector.mask %k { vector.transfer_write %v, %m[%i, %i] : vector<2x4xi8>, memref<?x?xi8> } : vector<2x4xi1>
  return
}

// REMARK: not lowered: the vector and the base have different element types
func.func @of_vectors(%m: memref<?xvector<4xi8>>, %i: index, %v: vector<2x4xi8>) {
  vector.transfer_write %v, %m[%i] : vector<2x4xi8>, memref<?xvector<4xi8>>
  return
}

// REMARK: not lowered: its mask has its dimensions in another order than the vector
func.func @crossed(%m: memref<?x?x?xi8>, %i: index, %pad: i8, %k: vector<2x2xi1>) -> vector<2x2xi8> {
  %0 = vector.transfer_read %m[%i, %i, %i], %pad, %k {permutation_map = affine_map<(i, j, k) -> (k, i)>} : memref<?x?x?xi8>, vector<2x2xi8>
  return %0 : vector<2x2xi8>
}
