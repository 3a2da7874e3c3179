// RUN: pyopt %s | pyopt | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

#id = affine_map<(i) -> (i)>

// CHECK-LABEL: @generic
// CHECK: linalg.generic {doc = "scale", indexing_maps = [#{{.*}}], iterator_types = ["parallel"]} ins(%arg0, %arg1 : tensor<?xf32>, f32) outs(%arg0 : tensor<?xf32>) attrs =  {tag} {
// CHECK-NEXT: ^bb0(%in: f32, %in_0: f32, %out: f32):
// CHECK: linalg.index 0 : index
// CHECK: } -> tensor<?xf32>
func.func @generic(%x: tensor<?xf32>, %by: f32) -> tensor<?xf32> {
  %r = linalg.generic {tag, doc = "scale", iterator_types = ["parallel"], indexing_maps = [#id, affine_map<(i) -> ()>, #id]}
      ins(%x, %by : tensor<?xf32>, f32) outs(%x : tensor<?xf32>) {
  ^body(%a: f32, %b: f32, %o: f32):
    %i = linalg.index 0 : index
    %p = arith.mulf %a, %b : f32
    linalg.yield %p : f32
  } -> tensor<?xf32>
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @named
// CHECK-NEXT: linalg.matmul ins(
// CHECK-NEXT: linalg.matmul indexing_maps = [#{{.*}}] {cast = #linalg.type_fn<cast_unsigned>} ins(
// CHECK-NEXT: linalg.elementwise kind=#linalg.elementwise_kind<tanh> ins(
// CHECK-NEXT: linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>} ins(
// CHECK-NEXT: linalg.softmax dimension(1) ins(
func.func @named(%m: memref<3x3xf32>, %bytes: memref<3x3xi8>, %image: memref<1x?x1xf32>, %window: memref<2xf32>) {
  linalg.matmul ins(%m, %m : memref<3x3xf32>, memref<3x3xf32>) outs(%m : memref<3x3xf32>)
  linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (k, m)>, affine_map<(m, n, k) -> (k, n)>, affine_map<(m, n, k) -> (m, n)>]
      {cast = #linalg.type_fn<cast_unsigned>} ins(%bytes, %bytes : memref<3x3xi8>, memref<3x3xi8>) outs(%m : memref<3x3xf32>)
  linalg.elementwise kind=#linalg.elementwise_kind<tanh> ins(%m : memref<3x3xf32>) outs(%m : memref<3x3xf32>)
  linalg.pooling_nwc_max {strides = dense<2> : tensor<1xi64>} ins(%image, %window : memref<1x?x1xf32>, memref<2xf32>) outs(%image : memref<1x?x1xf32>)
  linalg.softmax dimension(1) ins(%m : memref<3x3xf32>) outs(%m : memref<3x3xf32>)
  return
}

// CHECK-LABEL: @primitives
// CHECK-NEXT: %mapped = linalg.map { math.sqrt } ins(
// CHECK-NEXT: %reduced = linalg.reduce { arith.subf } ins({{.*}}) dimensions = [1]
// CHECK-NEXT: %reduced_0 = linalg.reduce ins(
// CHECK-NEXT: (%in: f32, %init: f32) {
// CHECK: %transposed = linalg.transpose {{.*}} permutation = [1, 0]
// CHECK-NEXT: %broadcasted = linalg.broadcast {{.*}} dimensions = [0]
func.func @primitives(%m: tensor<3x3xf32>, %v: tensor<3xf32>) {
  %0 = linalg.map { math.sqrt } ins(%v : tensor<3xf32>) outs(%v : tensor<3xf32>)
  %1 = linalg.reduce { arith.subf } ins(%m : tensor<3x3xf32>) outs(%v : tensor<3xf32>) dimensions = [1]
  // The short form would swap these operands.
  %2 = linalg.reduce ins(%m : tensor<3x3xf32>) outs(%v : tensor<3xf32>) dimensions = [1] (%x: f32, %total: f32) {
    %d = arith.subf %x, %total : f32
    linalg.yield %d : f32
  }
  %3 = linalg.transpose ins(%m : tensor<3x3xf32>) outs(%m : tensor<3x3xf32>) permutation = [1, 0]
  %4 = linalg.broadcast ins(%v : tensor<3xf32>) outs(%m : tensor<3x3xf32>) dimensions = [0]
  return
}

// CHECK-LABEL: @relayout
// CHECK-NEXT: %pack = linalg.pack %arg0 padding_value(%arg2 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%arg3] into %arg1 : tensor<5x2xf32> -> tensor<2x?x?xf32>
// CHECK-NEXT: %unpack = linalg.unpack %pack outer_dims_perm
// CHECK-NEXT: linalg.winograd_filter_transform fmr(F_2_3) ins(
func.func @relayout(%m: tensor<5x2xf32>, %tiles: tensor<2x?x?xf32>, %zero: f32, %n: index, %filter: tensor<7x3x3x2xf32>, %to: tensor<4x4x2x7xf32>) {
  %p = linalg.pack %m padding_value(%zero : f32) outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%n] into %tiles : tensor<5x2xf32> -> tensor<2x?x?xf32>
  %u = linalg.unpack %p outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [%n] into %m : tensor<2x?x?xf32> -> tensor<5x2xf32>
  %w = linalg.winograd_filter_transform fmr(F_2_3) ins(%filter : tensor<7x3x3x2xf32>) outs(%to : tensor<4x4x2x7xf32>) -> tensor<4x4x2x7xf32>
  return
}
