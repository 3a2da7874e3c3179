// RUN: pyopt %s --lower-vector-multi-reduction | filecheck %s --check-prefix=PARALLEL
// RUN: pyopt %s --lower-vector-multi-reduction=lowering-strategy=inner-reduction | filecheck %s --check-prefix=REDUCTION
// RUN: pyopt %s --lower-vector-mask | filecheck %s --check-prefix=MASK
// RUN: pyopt %s --expand-vector-ops | filecheck %s --check-prefix=EXPAND

// PARALLEL-LABEL: @reduce(
// PARALLEL:         vector.transpose
// PARALLEL-COUNT-3: arith.maxui {{.*}} : vector<2xi8>
// REDUCTION-LABEL: @reduce(
// REDUCTION-COUNT-2: vector.reduction <maxui>, {{.*}} : vector<3xi8> into i8
func.func @reduce(%v: vector<2x3xi8>, %acc: vector<2xi8>) -> vector<2xi8> {
  %0 = vector.multi_reduction <maxui>, %v, %acc [1] : vector<2x3xi8> to vector<2xi8>
  return %0 : vector<2xi8>
}

// PARALLEL-LABEL: @scalable_rows(
// PARALLEL-NEXT: vector.multi_reduction
func.func @scalable_rows(%v: vector<[2]x[3]xi8>, %acc: vector<[3]xi8>) -> vector<[3]xi8> {
  %0 = vector.multi_reduction <add>, %v, %acc [0] : vector<[2]x[3]xi8> to vector<[3]xi8>
  return %0 : vector<[3]xi8>
}

// MASK-LABEL: @masked(
// MASK-NEXT: vector.transfer_write %arg2, %arg0[%arg1], %arg3 :
// MASK-NEXT: [[BOTH:%.*]] = arith.andi %arg3, %arg4
// MASK-NEXT: vector.gather %arg0[%arg1] [%arg2], [[BOTH]], %arg2
// MASK-NEXT: vector.mask %arg3, %arg2 { vector.transfer_read
// EXPAND-LABEL: @masked(
// EXPAND:      [[READ:%.*]] = vector.mask %arg3 { vector.transfer_read
// EXPAND-NEXT: arith.select %arg3, [[READ]], %arg2
func.func @masked(%m: memref<?xi8>, %i: index, %v: vector<3xi8>, %k: vector<3xi1>, %own: vector<3xi1>, %pad: i8) -> (vector<3xi8>, vector<3xi8>) {
  vector.mask %k { vector.transfer_write %v, %m[%i] : vector<3xi8>, memref<?xi8> } : vector<3xi1>
  %0 = vector.mask %k { vector.gather %m[%i][%v], %own, %v : memref<?xi8>, vector<3xi8>, vector<3xi1>, vector<3xi8> into vector<3xi8> } : vector<3xi1> -> vector<3xi8>
  %1 = vector.mask %k, %v { vector.transfer_read %m[%i], %pad : memref<?xi8>, vector<3xi8> } : vector<3xi1> -> vector<3xi8>
  return %0, %1 : vector<3xi8>, vector<3xi8>
}

// EXPAND-LABEL: @rows(
// EXPAND: vector.transfer_read {{.*}} {in_bounds = [true, true]}
// EXPAND: arith.cmpi eq, %arg1, %c1
// EXPAND: arith.select
func.func @rows(%m: memref<?x?xi8>, %i: index) -> vector<3xi8> {
  %0 = vector.load %m[%i, %i] : memref<?x?xi8>, vector<2x3xi8>
  %1 = vector.extract %0[%i] : vector<3xi8> from vector<2x3xi8>
  return %1 : vector<3xi8>
}
