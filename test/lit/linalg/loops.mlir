// RUN: pyopt %s --convert-linalg-to-loops | filecheck %s --check-prefixes=CHECK,SCF
// RUN: pyopt %s --convert-linalg-to-affine-loops | filecheck %s --check-prefixes=CHECK,AFFINE
// RUN: pyopt %s --convert-linalg-to-parallel-loops | filecheck %s --check-prefixes=CHECK,PARALLEL

// CHECK-LABEL: @window
// CHECK: %dim = memref.dim %arg1
// CHECK: %dim_0 = memref.dim %arg2
// SCF: scf.for %arg3 = %c0 to %dim_0 step %c1
// AFFINE: affine.for %arg3 = 0 to %dim_0
// PARALLEL: scf.parallel (%arg3) = (%c0) to (%dim_0) step (%c1)
// CHECK-NEXT: .for %arg4 = {{.*}} to %dim
// CHECK-NEXT: %[[AT:.*]] = affine.apply #map(%arg3, %arg4)
// CHECK-NEXT: .load %arg0[%[[AT]]]
// CHECK: .store %{{.*}}, %arg2[%arg3]
func.func @window(%x: memref<?xf32>, %w: memref<?xf32>, %y: memref<?xf32>) {
  linalg.conv_1d ins(%x, %w : memref<?xf32>, memref<?xf32>) outs(%y : memref<?xf32>)
  return
}

// CHECK-LABEL: @size_is_not_affine
// CHECK-NOT: affine.for
// CHECK: memref.store
func.func @size_is_not_affine(%n: index, %x: f32) {
  scf.for %i = %n to %n step %n {
    %b = func.call @buffer() : () -> memref<?xf32>
    linalg.fill ins(%x : f32) outs(%b : memref<?xf32>)
  }
  return
}
func.func private @buffer() -> memref<?xf32>

// CHECK-LABEL: @tensors_stay
// CHECK-NEXT: linalg.fill
func.func @tensors_stay(%x: f32, %t: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func private @rank_of(memref<*xf32>) -> index

// CHECK-LABEL: @unranked_input_is_a_scalar
// CHECK-NEXT: call @rank_of(%arg0)
func.func @unranked_input_is_a_scalar(%any: memref<*xf32>, %out: memref<index>) {
  linalg.generic {indexing_maps = [affine_map<() -> ()>, affine_map<() -> ()>], iterator_types = []}
      ins(%any : memref<*xf32>) outs(%out : memref<index>) {
  ^bb0(%whole: memref<*xf32>, %old: index):
    %rank = func.call @rank_of(%whole) : (memref<*xf32>) -> index
    linalg.yield %rank : index
  }
  return
}
