// RUN: pyopt %s --linalg-generalize-named-ops --linalg-fuse-elementwise-ops | filecheck %s

// CHECK-LABEL: @across_a_reshape
// CHECK: linalg.generic {{.*}} ins(%arg0 : tensor<2x3xf32>)
// CHECK-NEXT: ^bb0
// CHECK-NEXT: math.exp
// CHECK-NEXT: arith.mulf %{{.*}}, %cst
// CHECK-NOT: linalg.generic
// CHECK: tensor.collapse_shape
func.func @across_a_reshape(%x: tensor<2x3xf32>) -> tensor<6xf32> {
  %twos = arith.constant dense<2.0> : tensor<6xf32>
  %e = linalg.exp ins(%x : tensor<2x3xf32>) outs(%x : tensor<2x3xf32>) -> tensor<2x3xf32>
  %flat = tensor.collapse_shape %e [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %out = tensor.empty() : tensor<6xf32>
  %r = linalg.mul ins(%flat, %twos : tensor<6xf32>, tensor<6xf32>) outs(%out : tensor<6xf32>) -> tensor<6xf32>
  return %r : tensor<6xf32>
}

// CHECK-LABEL: @used_twice
// CHECK-COUNT-2: linalg.generic
func.func @used_twice(%x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %e = linalg.exp ins(%x : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  %r = linalg.log ins(%e : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %e, %r : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @reduction
// CHECK-COUNT-2: linalg.generic
func.func @reduction(%m: tensor<4x4xf32>, %x: tensor<4xf32>) -> tensor<4xf32> {
  %s = linalg.reduce { arith.addf } ins(%m : tensor<4x4xf32>) outs(%x : tensor<4xf32>) dimensions = [1]
  %r = linalg.log ins(%s : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @reads_memory
// CHECK: memref.load
// CHECK: memref.store
func.func @reads_memory(%x: tensor<4xf32>, %cell: memref<f32>, %new: f32) -> tensor<4xf32> {
  %t = linalg.map outs(%x : tensor<4xf32>) (%o: f32) {
    %old = memref.load %cell[] : memref<f32>
    linalg.yield %old : f32
  }
  memref.store %new, %cell[] : memref<f32>
  %r = linalg.log ins(%t : tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @update_is_not_repeated
// CHECK-COUNT-2: linalg.generic
func.func @update_is_not_repeated(%x: tensor<4xf32>, %m: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %t = linalg.map outs(%x : tensor<4xf32>) (%o: f32) {
    %twice = arith.addf %o, %o : f32
    linalg.yield %twice : f32
  }
  %r = linalg.broadcast ins(%t : tensor<4xf32>) outs(%m : tensor<4x4xf32>) dimensions = [0]
  return %r : tensor<4x4xf32>
}

// CHECK-LABEL: @partly_written
// CHECK: outs(%arg1 :
func.func @partly_written(%x: tensor<4xf32>, %m: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%x : tensor<4xf32>) outs(%m : tensor<4x4xf32>) {
  ^b(%a: f32, %o: f32):
    linalg.yield %a : f32
  } -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

// CHECK-LABEL: @constant
// CHECK-NEXT: dense<{{\[\[}}1, 4], [2, 5], [300, 6]]>
func.func @constant(%out: tensor<3x2xi16>) -> tensor<3x2xi16> {
  %c = arith.constant dense<[[1, 2, 300], [4, 5, 6]]> : tensor<2x3xi16>
  %r = linalg.transpose ins(%c : tensor<2x3xi16>) outs(%out : tensor<3x2xi16>) permutation = [1, 0]
  return %r : tensor<3x2xi16>
}
