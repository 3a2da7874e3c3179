// RUN: ! pyopt %s --lower-vector-multi-reduction --convert-vector-to-llvm --split-input-file 2> %t
// RUN: filecheck %s < %t

// CHECK: error: {{.*}}cannot list 2000000001 elements one by one
func.func @rows(%v: vector<2000000001x2xf32>, %acc: vector<2xf32>) -> vector<2xf32> {
  %r = vector.multi_reduction <add>, %v, %acc [0] : vector<2000000001x2xf32> to vector<2xf32>
  return %r : vector<2xf32>
}

// -----

// CHECK: error: {{.*}}cannot list 2000000002 elements one by one
func.func @slice(%part: vector<2xi8>, %whole: vector<2000000002xi8>) -> vector<2000000002xi8> {
  %r = vector.insert_strided_slice %part, %whole {offsets = [1], strides = [1]}
    : vector<2xi8> into vector<2000000002xi8>
  return %r : vector<2000000002xi8>
}

// -----

#both = affine_map<(i, j) -> (i, j)>
// CHECK: error: {{.*}}cannot list 2000000003 elements one by one
func.func @contraction(%v: vector<2000000003x2xf32>, %acc: f32) -> f32 {
  %r = vector.contract {indexing_maps = [#both, #both, affine_map<(i, j) -> ()>],
    iterator_types = ["reduction", "reduction"]} %v, %v, %acc
    : vector<2000000003x2xf32>, vector<2000000003x2xf32> into f32
  return %r : f32
}
