// RUN: pyopt %s --linalg-fuse-elementwise-ops --canonicalize | filecheck %s

// These verify, as they do in mlir-opt, though their sizes disagree. Nothing is folded.

// CHECK-LABEL: @transpose
// CHECK: linalg.generic
func.func @transpose(%out: tensor<0x2xi8>) -> tensor<0x2xi8> {
  %c = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>
  %t = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%c : tensor<2x2xi8>) outs(%out : tensor<0x2xi8>) {
  ^bb0(%x: i8, %y: i8):
    linalg.yield %x : i8
  } -> tensor<0x2xi8>
  return %t : tensor<0x2xi8>
}

// CHECK-LABEL: @insert
// CHECK: vector.insert
func.func @insert(%row: vector<8xi8>, %rows: vector<2x4xi8>) -> vector<2x4xi8> {
  %v = vector.insert %row, %rows[1] : vector<8xi8> into vector<2x4xi8>
  return %v : vector<2x4xi8>
}
