// RUN: pyopt %s --canonicalize=test-convergence | filecheck %s

// CHECK-LABEL: @sizes_spread
// CHECK: linalg.add ins({{.*}} : tensor<4xf32>, tensor<4xf32>) outs({{.*}} : tensor<4xf32>)
func.func @sizes_spread(%x: tensor<4xf32>, %y: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.add ins(%x, %y : tensor<4xf32>, tensor<?xf32>) outs(%y : tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @does_nothing
// CHECK-NEXT: return
func.func @does_nothing(%none: memref<0xf32>, %some: memref<4xf32>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%none : memref<0xf32>)
  linalg.copy ins(%some : memref<4xf32>) outs(%some : memref<4xf32>)
  return
}

// CHECK-LABEL: @diagonal_is_no_copy
// CHECK: linalg.generic
#diagonal = affine_map<(i) -> (i, i)>
func.func @diagonal_is_no_copy(%x: tensor<2x2xf32>, %y: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = linalg.generic {indexing_maps = [#diagonal, #diagonal], iterator_types = ["parallel"]} ins(%x : tensor<2x2xf32>) outs(%y : tensor<2x2xf32>) {
  ^b(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<2x2xf32>
  return %r : tensor<2x2xf32>
}

// CHECK-LABEL: @fill_moves_down
// CHECK-NEXT: %[[FLAT:.*]] = tensor.collapse_shape %arg1
// CHECK-NEXT: %[[FILL:.*]] = linalg.fill ins(%arg0 : f32) outs(%[[FLAT]] :
// CHECK-NEXT: return %[[FILL]], %arg0
func.func @fill_moves_down(%x: f32, %m: tensor<2x2xf32>, %i: index) -> (tensor<4xf32>, f32) {
  %f = linalg.fill ins(%x : f32) outs(%m : tensor<2x2xf32>) -> tensor<2x2xf32>
  %flat = tensor.collapse_shape %f [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %e = tensor.extract %f[%i, %i] : tensor<2x2xf32>
  return %flat, %e : tensor<4xf32>, f32
}

// CHECK-LABEL: @converting_copy_of_fill
// CHECK: linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%{{.*}} : tensor<2xi8>) outs(%arg2 :
func.func @converting_copy_of_fill(%x: i8, %a: tensor<2xi8>, %b: tensor<2xi32>, %y: i32) -> tensor<2xi32> {
  %f = linalg.fill ins(%x : i8) outs(%a : tensor<2xi8>) -> tensor<2xi8>
  %g = linalg.fill ins(%y : i32) outs(%b : tensor<2xi32>) -> tensor<2xi32>
  %c = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%f : tensor<2xi8>) outs(%g : tensor<2xi32>) -> tensor<2xi32>
  return %c : tensor<2xi32>
}

// CHECK-LABEL: @strided_insertion_of_pad
// CHECK: tensor.insert_slice %arg1 into %{{.*}}[3] [2] [2]
func.func @strided_insertion_of_pad(%x: f32, %v: tensor<2xf32>, %out: tensor<8xf32>) -> tensor<8xf32> {
  %p = tensor.pad %v low[1] high[0] {
  ^b(%i: index):
    tensor.yield %x : f32
  } : tensor<2xf32> to tensor<3xf32>
  %f = linalg.fill ins(%x : f32) outs(%out : tensor<8xf32>) -> tensor<8xf32>
  %r = tensor.insert_slice %p into %f[1] [3] [2] : tensor<3xf32> into tensor<8xf32>
  return %r : tensor<8xf32>
}

// CHECK-LABEL: @round_trips
// CHECK-NEXT: return %arg0, %arg0
func.func @round_trips(%m: tensor<2x4xf32>, %t: tensor<4x2xf32>, %tiles: tensor<2x2x2xf32>) -> (tensor<2x4xf32>, tensor<2x4xf32>) {
  %a = linalg.transpose ins(%m : tensor<2x4xf32>) outs(%t : tensor<4x2xf32>) permutation = [1, 0]
  %b = linalg.transpose ins(%a : tensor<4x2xf32>) outs(%m : tensor<2x4xf32>) permutation = [1, 0]
  %p = linalg.pack %m inner_dims_pos = [1] inner_tiles = [2] into %tiles : tensor<2x4xf32> -> tensor<2x2x2xf32>
  %u = linalg.unpack %p inner_dims_pos = [1] inner_tiles = [2] into %m : tensor<2x2x2xf32> -> tensor<2x4xf32>
  return %b, %u : tensor<2x4xf32>, tensor<2x4xf32>
}

// CHECK-LABEL: @unknown_padding_of_splat
// CHECK: linalg.pack
func.func @unknown_padding_of_splat(%x: f32, %tiles: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %ones = arith.constant dense<1.0> : tensor<3xf32>
  %p = linalg.pack %ones padding_value(%x : f32) inner_dims_pos = [0] inner_tiles = [2] into %tiles : tensor<3xf32> -> tensor<2x2xf32>
  return %p : tensor<2x2xf32>
}

// CHECK-LABEL: @concat_of_dynamic_fills
// CHECK-NEXT: tensor.concat dim(0) %arg1, %arg1 : {{.*}} -> tensor<?xf32>
// CHECK-NEXT: tensor.cast
// CHECK-NEXT: linalg.fill {{.*}} -> tensor<6xf32>
func.func @concat_of_dynamic_fills(%x: f32, %t: tensor<?xf32>) -> tensor<6xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<?xf32>) -> tensor<?xf32>
  %1 = tensor.concat dim(0) %0, %0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<6xf32>
  return %1 : tensor<6xf32>
}

// CHECK-LABEL: @pair_that_does_not_cancel
// CHECK-NEXT: linalg.pack
// CHECK-NEXT: linalg.unpack
// CHECK-NEXT: return
func.func @pair_that_does_not_cancel(%t: tensor<?x2xf32>, %packed: tensor<?x2x2xf32>, %out: tensor<5x4xf32>)
    -> tensor<5x4xf32> {
  %0 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %packed : tensor<?x2xf32> -> tensor<?x2x2xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [1] inner_tiles = [2] into %out : tensor<?x2x2xf32> -> tensor<5x4xf32>
  return %1 : tensor<5x4xf32>
}
