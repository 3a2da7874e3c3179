// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected an indexing map for each vector operand}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected indexing map 0 to have no symbols}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k)[s] -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected indexing map 0 to have 3 number of inputs}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction", "parallel"]} %a, %b, %c : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected indexing map 1 to have 1 number of outputs}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected indexing map 0 to be a projected permutation of its inputs}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected at least one contracting dimension pair}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "parallel"]} %a, %b, %c : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{invalid contracting dimension map}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{unexpected iterator_type (window)}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "window"]} %a, %b, %c : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{unsupported contraction type}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"], kind = #vector.kind<minnumf>} %a, %b, %c : vector<2x3xi32>, vector<3xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: i32) {
  // expected-error @+1 {{invalid accumulator/result vector shape}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> ()>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x3xi32>, vector<3xi32> into i32
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<4x3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{invalid batch dimension map}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x3xi32>, vector<4x3xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi8>, %c: vector<2xi32>) {
  // expected-error @+1 {{failed to verify that lhs and rhs have same element type}}
  %0 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %a, %b, %c : vector<2x3xi32>, vector<3xi8> into vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{requires 2 indices}}
  %0 = vector.transfer_read %m[%i], %p : memref<?x?xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{requires vector type}}
  %0 = vector.transfer_read %m[%i, %i], %p : memref<?x?xi32>, i32
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{requires memref or ranked tensor type}}
  %0 = vector.transfer_read %m[%i, %i], %p : vector<2xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{expected a custom permutation_map when rank(source) != rank(destination)}}
  %0 = vector.transfer_read %m[%i, %i], %p : memref<?x?xi32>, vector<2x2x2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{requires a permutation_map with input dims of the same rank as the source type}}
  %0 = vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(d0) -> (d0)>} : memref<?x?xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{requires a permutation_map with result dims of the same rank as the vector type}}
  %0 = vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(d0, d1) -> (d0, d1)>} : memref<?x?xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{requires a projected permutation_map (at most one dim or the zero constant can appear in each result)}}
  %0 = vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(d0, d1) -> (d0 + d1)>} : memref<?x?xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{requires a projected permutation_map (at most one dim or the zero constant can appear in each result)}}
  %0 = vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(d0, d1) -> (1)>} : memref<?x?xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{requires permutation_map without symbols}}
  %0 = vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(d0, d1)[s] -> (d0)>} : memref<?x?xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{requires a permutation_map that is a permutation (found one dim used more than once)}}
  %0 = vector.transfer_read %m[%i, %i], %p {permutation_map = affine_map<(d0, d1) -> (d0, d0)>} : memref<?x?xi32>, vector<2x2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{expects the in_bounds attr of same rank as permutation_map results: affine_map<(d0, d1) -> (d1)> vs inBounds of size: 2}}
  %0 = vector.transfer_read %m[%i, %i], %p {in_bounds = [true, true]} : memref<?x?xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{requires the bitwidth of the minor 1-D vector to be an integral multiple of the bitwidth of the source element type}}
  %0 = vector.transfer_read %m[%i, %i], %p : memref<?x?xi32>, vector<3xi8>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32, %k: vector<2xi1>) {
  // expected-error @+1 {{expected the same rank for the vector and the results of the permutation map}}
  %0 = vector.transfer_read %m[%i, %i], %p, %k {permutation_map = affine_map<(d0, d1) -> (d0, d1)>} : memref<?x?xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?xvector<2x3xi32>>, %i: index, %p: vector<2x3xi32>) {
  // expected-error @+1 {{requires the bitwidth of the minor 1-D vector to be an integral multiple of the bitwidth of the minor 1-D vector of the source}}
  %0 = vector.transfer_read %m[%i], %p : memref<?xvector<2x3xi32>>, vector<2x4xi32>
  return
}

// -----

func.func @f(%m: memref<?xvector<2x3xi32>>, %i: index, %p: vector<2x3xi32>) {
  // expected-error @+1 {{requires source vector element and vector result ranks to match.}}
  %0 = vector.transfer_read %m[%i], %p {permutation_map = affine_map<(d0) -> (d0)>} : memref<?xvector<2x3xi32>>, vector<3xi32>
  return
}

// -----

func.func @f(%m: memref<?xvector<3xi32>>, %i: index, %p: vector<3xi32>, %k: vector<2xi1>) {
  // expected-error @+1 {{does not support masks with vector element type}}
  %0 = vector.transfer_read %m[%i], %p, %k : memref<?xvector<3xi32>>, vector<2x3xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32, %v: vector<2xi32>) {
  // expected-error @+1 {{should not have broadcast dimensions}}
  vector.transfer_write %v, %m[%i, %i] {permutation_map = affine_map<(d0, d1) -> (0)>} : vector<2xi32>, memref<?x?xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32, %v: vector<2xi32>) {
  // expected-error @+1 {{requires vector type}}
  vector.transfer_write %v, %m[%i, %i] : memref<?x?xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32, %v: vector<2xi32>) {
  // expected-error @+1 {{requires memref or ranked tensor type}}
  vector.transfer_write %v, %m[%i, %i] : vector<2xi32>, i32
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32, %v: vector<2xi32>) {
  // expected-error @+1 {{cannot name an operation with no results}}
  %0 = vector.transfer_write %v, %m[%i, %i] : vector<2xi32>, memref<?x?xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected offsets dimension 0 to be confined to [0, 2)}}
  %0 = vector.extract_strided_slice %a {offsets = [2], sizes = [1], strides = [1]} : vector<2x3xi32> to vector<1x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected sizes dimension 0 to be confined to [1, 3)}}
  %0 = vector.extract_strided_slice %a {offsets = [0], sizes = [3], strides = [1]} : vector<2x3xi32> to vector<1x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected strides to be confined to [1, 2)}}
  %0 = vector.extract_strided_slice %a {offsets = [0], sizes = [1], strides = [2]} : vector<2x3xi32> to vector<1x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected sum(offsets, sizes) dimension 0 to be confined to [1, 3)}}
  %0 = vector.extract_strided_slice %a {offsets = [1], sizes = [2], strides = [1]} : vector<2x3xi32> to vector<1x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected result type to be 'vector<2x3xi32>'}}
  %0 = vector.extract_strided_slice %a {offsets = [0], sizes = [2], strides = [1]} : vector<2x3xi32> to vector<1x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected offsets attribute of rank no greater than vector rank}}
  %0 = vector.extract_strided_slice %a {offsets = [0, 0, 0], sizes = [1, 1, 1], strides = [1, 1, 1]} : vector<2x3xi32> to vector<1x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected strides of same size as source vector rank}}
  %0 = vector.insert_strided_slice %b, %a {offsets = [0, 0], strides = [1, 1]} : vector<3xi32> into vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected offsets dimension 0 to be confined to [0, 2)}}
  %0 = vector.insert_strided_slice %b, %a {offsets = [2, 0], strides = [1]} : vector<3xi32> into vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected sum(offsets, source vector shape) dimension 1 to be confined to [1, 4)}}
  %0 = vector.insert_strided_slice %b, %a {offsets = [0, 1], strides = [1]} : vector<3xi32> into vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected strides to be confined to [1, 2)}}
  %0 = vector.insert_strided_slice %b, %a {offsets = [0, 0], strides = [3]} : vector<3xi32> into vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected source rank to be no greater than destination rank}}
  %0 = vector.insert_strided_slice %a, %b {offsets = [0], strides = [1, 1]} : vector<2x3xi32> into vector<3xi32>
  return
}

// -----

func.func @f(%a: vector<[2]xi32>, %b: vector<4xi32>) {
  // expected-error @+1 {{mismatching scalable flags (at source vector idx=0)}}
  %0 = vector.insert_strided_slice %a, %b {offsets = [0], strides = [1]} : vector<[2]xi32> into vector<4xi32>
  return
}

// -----

func.func @f(%a: vector<[2]xi32>, %b: vector<[4]xi32>) {
  // expected-error @+1 {{expected size at idx=0 to match the corresponding base size from the input vector (2 vs 4)}}
  %0 = vector.insert_strided_slice %a, %b {offsets = [0], strides = [1]} : vector<[2]xi32> into vector<[4]xi32>
  return
}

// -----

func.func @f(%b: vector<[4]xi32>) {
  // expected-error @+1 {{expected size at idx=0 to match the corresponding base size from the input vector (2 vs 4)}}
  %0 = vector.extract_strided_slice %b {offsets = [0], sizes = [2], strides = [1]} : vector<[4]xi32> to vector<[2]xi32>
  return
}

// -----

func.func @f(%b: vector<[4]xi32>) {
  // expected-error @+1 {{failed to verify that position is a multiple of the result length.}}
  %0 = vector.scalable.extract %b[3] : vector<2xi32> from vector<[4]xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected position attribute #2 to be a non-negative integer smaller than the corresponding vector dimension or poison (-1)}}
  %0 = vector.extract %a[0, 3] : i32 from vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+2 {{inferred type(s) 'vector<3xi32>' are incompatible with return type(s) of operation 'vector<2xi32>'}}
  // expected-error @+1 {{failed to infer returned types}}
  %0 = vector.extract %a[0] : vector<2xi32> from vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{failed to verify that operand and result have same element type}}
  %0 = vector.extract %a[0, 0] : i8 from vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected position attribute rank + source rank to match dest vector rank}}
  %0 = vector.insert %b, %a[0, 0] : vector<3xi32> into vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>, %p: i32) {
  // expected-error @+1 {{expected position attribute rank to match the dest vector rank}}
  %0 = vector.insert %p, %a[0] : i32 into vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{mask index #1 out of range}}
  %0 = vector.shuffle %b, %c [5] : vector<3xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{failed to verify that type of 'result' is double the width of the inputs}}
  %0 = vector.interleave %c, %c : vector<2xi32> -> vector<3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{has different number of elements at source (6) and result (5)}}
  %0 = vector.shape_cast %a : vector<2x3xi32> to vector<5xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{has different number of scalable dims at source (0) and result (1)}}
  %0 = vector.shape_cast %a : vector<2x3xi32> to vector<[6]xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{dimension size mismatch at: 0}}
  %0 = vector.bitcast %a : vector<2x3xi32> to vector<3x3xi32>
  return
}

// -----

func.func @f(%a: vector<i32>) {
  // expected-error @+1 {{source/result bitwidth of the 0-D vector element types must be equal}}
  %0 = vector.bitcast %a : vector<i32> to vector<i8>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{dimension mismatch (2 vs. 4)}}
  %0 = vector.broadcast %c : vector<2xi32> to vector<4xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{invalid kind of type specified: expected builtin.vector, but found 'i32'}}
  %0 = vector.broadcast %c : vector<2xi32> to i32
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{destination type 'vector<2xi32>' is incompatible with source type 'vector<2x3xi32>'}}
  %0 = vector.multi_reduction <add>, %a, %c [0] : vector<2x3xi32> to vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{unsupported reduction type ''i32'' for kind 'maxnumf'}}
  %0 = vector.reduction <maxnumf>, %c : vector<2xi32> into i32
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{incompatible input/initial value shapes}}
  %0:2 = vector.scan <add>, %a, %c {inclusive = true, reduction_dim = 0} : vector<2x3xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{expected 1-d vector for operand #2}}
  %0 = vector.outerproduct %c, %a : vector<2xi32>, vector<2x3xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{unsupported outerproduct type}}
  %0 = vector.outerproduct %c, %b, %a {kind = #vector.kind<minimumf>} : vector<2xi32>, vector<3xi32>
  return
}

// -----

func.func @f(%m: memref<2x4xi32>) {
  // expected-error @+1 {{expects concatenated result and operand shapes to be equal: 'memref<vector<8xi32>>'}}
  %0 = vector.type_cast %m : memref<2x4xi32> to memref<vector<8xi32>>
  return
}

// -----

func.func @f(%m: memref<2x4xi32>) {
  // expected-error @+1 {{expects result and operand with same underlying scalar type: 'memref<vector<2x4xi8>>'}}
  %0 = vector.type_cast %m : memref<2x4xi32> to memref<vector<2x4xi8>>
  return
}

// -----

func.func @f(%m: memref<2x4xi32>) {
  // expected-error @+1 {{expects result in same memory space}}
  %0 = vector.type_cast %m : memref<2x4xi32> to memref<vector<2x4xi32>, 1>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{destination memref has lower rank than the result vector}}
  %0 = vector.load %m[%i, %i] : memref<?x?xi32>, vector<2x2x2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{base and result element types should match}}
  %0 = vector.load %m[%i, %i] : memref<?x?xi32>, vector<2xi8>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32) {
  // expected-error @+1 {{attribute 'alignment' failed to satisfy constraint: 64-bit signless integer attribute whose value is positive and whose value is a power of two > 0}}
  %0 = vector.load %m[%i, %i] {alignment = 6} : memref<?x?xi32>, vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32, %k: vector<3xi1>, %v: vector<2xi32>) {
  // expected-error @+1 {{expected result shape to match mask shape}}
  %0 = vector.maskedload %m[%i, %i], %k, %v : memref<?x?xi32>, vector<3xi1>, vector<2xi32> into vector<2xi32>
  return
}

// -----

func.func @f(%m: memref<?x?xi32>, %i: index, %p: i32, %k: vector<2xi1>, %v: vector<2xi32>) {
  // expected-error @+1 {{base and valueToStore element type should match}}
  vector.scatter %m[%i, %i][%v], %k, %k : memref<?x?xi32>, vector<2xi32>, vector<2xi1>, vector<2xi1>
  return
}

// -----

func.func @f(%m: tensor<*xi32>, %k: vector<2xi1>, %v: vector<2xi32>) {
  // expected-error @+1 {{requires base to be a memref or ranked tensor type}}
  %0 = vector.gather %m[][%v], %k, %v : tensor<*xi32>, vector<2xi32>, vector<2xi1>, vector<2xi32> into vector<2xi32>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{array attr of size out of bounds of vector result dimension size}}
  %0 = vector.constant_mask [3] : vector<2xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{only supports 'none set' or 'all set' scalable dimensions}}
  %0 = vector.constant_mask [1] : vector<[2]xi1>
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{must specify array attr of size equal vector result rank}}
  %0 = vector.constant_mask [1] : vector<2x2xi1>
  return
}

// -----

func.func @f(%i: index) {
  // expected-error @+1 {{must specify an operand for each result vector dimension}}
  %0 = vector.create_mask %i : vector<2x2xi1>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>, %k: vector<3xi1>) {
  // expected-error @+1 {{expects a 'vector<2xi1>' mask for the maskable operation}}
  %0 = vector.mask %k { vector.reduction <add>, %c : vector<2xi32> into i32 } : vector<3xi1> -> i32
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>, %k: vector<2xi1>, %p: i32) {
  // expected-error @+1 {{doesn't expect a passthru argument for this maskable operation}}
  %0 = vector.mask %k, %p { vector.reduction <add>, %c : vector<2xi32> into i32 } : vector<2xi1> -> i32
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>, %k: vector<2xi1>) {
  // expected-error @+1 {{expects number of results to match mask region yielded values}}
  vector.mask %k { vector.reduction <add>, %c : vector<2xi32> into i32 } : vector<2xi1>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>, %k: vector<2xi1>) {
  // expected-error @+1 {{expects number of results to match mask region yielded values}}
  %0 = vector.mask %k { } : vector<2xi1> -> i32
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+1 {{result #0 must be vector of index values of ranks 1, but got 'vector<2xi32>'}}
  %0 = vector.step : vector<2xi32>
  return
}

// -----

func.func @f(%a: vector<2x3xi32>, %b: vector<3xi32>, %c: vector<2xi32>) {
  // expected-error @+2 {{expected ::mlir::vector::PrintPunctuation to be one of: no_punctuation, newline, comma, open, close}}
  // expected-error @+1 {{failed to parse Vector_PrintPunctuation parameter 'value' which is to be a `::mlir::vector::PrintPunctuation`}}
  vector.print punctuation <colon>
  return
}

// -----
#all = affine_map<(i) -> (i)>
#sum = {indexing_maps = [#all, #all, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
func.func @one_mask(%v: vector<2xf32>, %x: f32, %m: vector<2xi1>) {
  // expected-error @below {{expected zero or exactly 2 vector mask operands}}
  vector.contract #sum %v, %v, %x, %m : vector<2xf32>, vector<2xf32> into f32
  return
}

// -----
func.func @complex_padding(%m: memref<4xcomplex<f32>>, %i: index, %p: complex<f32>) {
  // expected-error @below {{requires valid padding vector elemental type}}
  vector.transfer_read %m[%i], %p : memref<4xcomplex<f32>>, vector<2xf32>
  return
}
