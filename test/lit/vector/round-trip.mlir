// RUN: pyopt %s | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

// CHECK-LABEL: @elements(
// CHECK-NEXT: %0 = vector.extract %arg0[%arg3, 2] : i8 from vector<2x3xi8>
// CHECK-NEXT: %1 = vector.insert %arg1, %arg0 [-1] : vector<3xi8> into vector<2x3xi8>
// CHECK-NEXT: %2:3 = vector.to_elements %arg1 : vector<3xi8>
// CHECK-NEXT: %3 = vector.from_elements %arg2, %2#1 : vector<2x1xi8>
// CHECK-NEXT: %4 = vector.shuffle %arg0, %arg0 [3, -1, 0] : vector<2x3xi8>, vector<2x3xi8>
// CHECK-NEXT: %5 = vector.interleave %arg0, %arg0 : vector<2x3xi8> -> vector<2x6xi8>
// CHECK-NEXT: %res1, %res2 = vector.deinterleave %arg4 : vector<[6]xi8> -> vector<[3]xi8>
// CHECK-NEXT: %6 = vector.scalable.insert %arg1, %arg4[3] : vector<3xi8> into vector<[6]xi8>
// CHECK-NEXT: %7 = vector.scalable.extract %arg4[0] : vector<3xi8> from vector<[6]xi8>
// CHECK-NEXT: %8 = vector.extract_strided_slice %arg0 {offsets = [1], sizes = [1], strides = [1]} : vector<2x3xi8> to vector<1x3xi8>
// CHECK-NEXT: %9 = vector.insert_strided_slice %arg1, %arg0 {offsets = [1, 0], strides = [1]} : vector<3xi8> into vector<2x3xi8>
// CHECK-NEXT: %10 = vector.step : vector<[2]xindex>
// CHECK-NEXT: %vscale = vector.vscale
func.func @elements(%v: vector<2x3xi8>, %r: vector<3xi8>, %x: i8, %i: index, %s: vector<[6]xi8>) {
  %0 = vector.extract %v[%i, 2] : i8 from vector<2x3xi8>
  %1 = vector.insert %r, %v[-1] : vector<3xi8> into vector<2x3xi8>
  %2:3 = vector.to_elements %r : vector<3xi8>
  %3 = vector.from_elements %x, %2#1 : vector<2x1xi8>
  %4 = vector.shuffle %v, %v [3, -1, 0] : vector<2x3xi8>, vector<2x3xi8>
  %5 = vector.interleave %v, %v : vector<2x3xi8> -> vector<2x6xi8>
  %6, %7 = vector.deinterleave %s : vector<[6]xi8> -> vector<[3]xi8>
  %8 = vector.scalable.insert %r, %s[3] : vector<3xi8> into vector<[6]xi8>
  %9 = vector.scalable.extract %s[0] : vector<3xi8> from vector<[6]xi8>
  %10 = vector.extract_strided_slice %v {offsets = [1], sizes = [1], strides = [1]} : vector<2x3xi8> to vector<1x3xi8>
  %11 = vector.insert_strided_slice %r, %v {offsets = [1, 0], strides = [1]} : vector<3xi8> into vector<2x3xi8>
  %12 = vector.step : vector<[2]xindex>
  %13 = vector.vscale
  return
}

// CHECK-LABEL: @shapes(
// CHECK-NEXT: %0 = vector.broadcast %arg0 : vector<2x4xi8> to vector<[3]x2x4xi8>
// CHECK-NEXT: %1 = vector.shape_cast %arg0 : vector<2x4xi8> to vector<8xi8>
// CHECK-NEXT: %2 = vector.bitcast %arg0 : vector<2x4xi8> to vector<2x1xf32>
// CHECK-NEXT: %3 = vector.transpose %arg0, [1, 0] : vector<2x4xi8> to vector<4x2xi8>
// CHECK-NEXT: %4 = vector.type_cast %arg1 : memref<3x4xi8> to memref<3xvector<4xi8>>
func.func @shapes(%v: vector<2x4xi8>, %m: memref<3x4xi8>) {
  %0 = vector.broadcast %v : vector<2x4xi8> to vector<[3]x2x4xi8>
  %1 = vector.shape_cast %v : vector<2x4xi8> to vector<8xi8>
  %2 = vector.bitcast %v : vector<2x4xi8> to vector<2x1xf32>
  %3 = vector.transpose %v, [1, 0] : vector<2x4xi8> to vector<4x2xi8>
  %4 = vector.type_cast %m : memref<3x4xi8> to memref<3xvector<4xi8>>
  return
}

// CHECK-LABEL: @arithmetic(
// CHECK-NEXT: %0 = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>} %arg0, %arg1, %arg2 {note} : vector<2x3xf64>, vector<3xf64> into vector<2xf64>
// CHECK-NEXT: %1 = vector.outerproduct %arg2, %arg1, %arg0 {kind = #vector.kind<maxnumf>} : vector<2xf64>, vector<3xf64>
// CHECK-NEXT: %2 = vector.outerproduct %arg2, %arg3 : vector<2xf64>, f64
// CHECK-NEXT: %3 = vector.fma %arg1, %arg1, %arg1 : vector<3xf64>
// CHECK-NEXT: %4 = vector.reduction <mul>, %arg1, %arg3 fastmath<reassoc> : vector<3xf64> into f64
// CHECK-NEXT: %5 = vector.multi_reduction <minimumf>, %arg0, %arg1 [0] : vector<2x3xf64> to vector<3xf64>
// CHECK-NEXT: %dest, %accumulated_value = vector.scan <add>, %arg0, %arg2 {inclusive = false, reduction_dim = 1 : i64} : vector<2x3xf64>, vector<2xf64>
func.func @arithmetic(%v: vector<2x3xf64>, %r: vector<3xf64>, %c: vector<2xf64>, %x: f64) {
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %v, %r, %c {note} : vector<2x3xf64>, vector<3xf64> into vector<2xf64>
  %1 = vector.outerproduct %c, %r, %v {kind = #vector.kind<maxnumf>} : vector<2xf64>, vector<3xf64>
  %2 = vector.outerproduct %c, %x : vector<2xf64>, f64
  %3 = vector.fma %r, %r, %r : vector<3xf64>
  %4 = vector.reduction <mul>, %r, %x fastmath<reassoc> : vector<3xf64> into f64
  %5 = vector.multi_reduction <minimumf>, %v, %r [0] : vector<2x3xf64> to vector<3xf64>
  %6:2 = vector.scan <add>, %v, %c {inclusive = false, reduction_dim = 1} : vector<2x3xf64>, vector<2xf64>
  return
}

// CHECK-LABEL: @memory(
// CHECK-NEXT: %0 = vector.create_mask %arg2 : vector<5xi1>
// CHECK-NEXT: %1 = vector.constant_mask [2] : vector<5xi1>
// CHECK-NEXT: %2 = vector.load %arg0[%arg2, %arg2] {alignment = 2 : i64, nontemporal = true} : memref<?x9xi16>, vector<5xi16>
// CHECK-NEXT: vector.store %arg3, %arg0[%arg2, %arg2] : memref<?x9xi16>, vector<5xi16>
// CHECK-NEXT: %3 = vector.maskedload %arg0[%arg2, %arg2], %0, %arg3 : memref<?x9xi16>, vector<5xi1>, vector<5xi16> into vector<5xi16>
// CHECK-NEXT: vector.maskedstore %arg0[%arg2, %arg2], %0, %arg3 : memref<?x9xi16>, vector<5xi1>, vector<5xi16>
// CHECK-NEXT: %4 = vector.expandload %arg0[%arg2, %arg2], %0, %arg3 : memref<?x9xi16>, vector<5xi1>, vector<5xi16> into vector<5xi16>
// CHECK-NEXT: vector.compressstore %arg0[%arg2, %arg2], %0, %arg3 : memref<?x9xi16>, vector<5xi1>, vector<5xi16>
// CHECK-NEXT: %5 = vector.gather %arg1[%arg2, %arg2] [%arg3], %0, %arg3 : tensor<?x9xi16>, vector<5xi16>, vector<5xi1>, vector<5xi16> into vector<5xi16>
// CHECK-NEXT: %6 = vector.scatter %arg1[%arg2, %arg2] [%arg3], %0, %arg3 : tensor<?x9xi16>, vector<5xi16>, vector<5xi1>, vector<5xi16> -> tensor<?x9xi16>
// CHECK-NEXT: %7 = vector.transfer_read %arg0[%arg2, %arg2], %arg4, %0 {in_bounds = [true, false], permutation_map = #map3} : memref<?x9xi16>, vector<2x5xi16>
// CHECK-NEXT: %8 = vector.transfer_write %arg3, %arg1[%arg2, %arg2] : vector<5xi16>, tensor<?x9xi16>
// CHECK-NEXT: %9 = vector.mask %1, %arg3 { vector.transfer_read %arg1[%arg2, %arg2], %arg4 : tensor<?x9xi16>, vector<5xi16> } : vector<5xi1> -> vector<5xi16>
// CHECK-NEXT: vector.mask %1 { vector.yield } : vector<5xi1>
// CHECK-NEXT: vector.print %arg4 : i16 punctuation <comma>
// CHECK-NEXT: vector.print str "done"
func.func @memory(%m: memref<?x9xi16>, %t: tensor<?x9xi16>, %i: index, %v: vector<5xi16>, %x: i16) {
  %k = vector.create_mask %i : vector<5xi1>
  %l = vector.constant_mask [2] : vector<5xi1>
  %0 = vector.load %m[%i, %i] {alignment = 2, nontemporal = true} : memref<?x9xi16>, vector<5xi16>
  vector.store %v, %m[%i, %i] : memref<?x9xi16>, vector<5xi16>
  %1 = vector.maskedload %m[%i, %i], %k, %v : memref<?x9xi16>, vector<5xi1>, vector<5xi16> into vector<5xi16>
  vector.maskedstore %m[%i, %i], %k, %v : memref<?x9xi16>, vector<5xi1>, vector<5xi16>
  %2 = vector.expandload %m[%i, %i], %k, %v : memref<?x9xi16>, vector<5xi1>, vector<5xi16> into vector<5xi16>
  vector.compressstore %m[%i, %i], %k, %v : memref<?x9xi16>, vector<5xi1>, vector<5xi16>
  %3 = vector.gather %t[%i, %i][%v], %k, %v : tensor<?x9xi16>, vector<5xi16>, vector<5xi1>, vector<5xi16> into vector<5xi16>
  %4 = vector.scatter %t[%i, %i][%v], %k, %v : tensor<?x9xi16>, vector<5xi16>, vector<5xi1>, vector<5xi16> -> tensor<?x9xi16>
  %5 = vector.transfer_read %m[%i, %i], %x, %k {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (0, i)>} : memref<?x9xi16>, vector<2x5xi16>
  %6 = vector.transfer_write %v, %t[%i, %i] {in_bounds = [false]} : vector<5xi16>, tensor<?x9xi16>
  %7 = vector.mask %l, %v { vector.transfer_read %t[%i, %i], %x : tensor<?x9xi16>, vector<5xi16> } : vector<5xi1> -> vector<5xi16>
  vector.mask %l { } : vector<5xi1>
  vector.print %x : i16 punctuation <comma>
  vector.print str "done"
  return
}
