// RUN: pyopt %s --affine-simplify-structures | filecheck %s
// RUN: pyopt %s --affine-data-copy-generate | filecheck %s
// RUN: pyopt %s --affine-loop-tile | filecheck %s

// In a block that never runs, values may be defined by each other.
// CHECK-LABEL: @cycle
// CHECK:         affine.apply
func.func @cycle(%m: memref<4xf32>, %x: f32) {
  return
^never:
  %p = affine.apply affine_map<()[s] -> (s + 1)>()[%q]
  %q = affine.apply affine_map<()[s] -> (s + 1)>()[%p]
  affine.for %i = 0 to 4 {
    affine.store %x, %m[%q] : memref<4xf32>
  }
  cf.br ^never
}

// The trip count is prime, so no tile size divides it.
// CHECK-LABEL: @vast
// CHECK:         affine.for %{{.*}} = 0 to 2305843009213693951 {
func.func @vast(%m: memref<?xi8>, %x: i8) {
  affine.for %i = 0 to 2305843009213693951 {
    affine.store %x, %m[%i] : memref<?xi8>
  }
  return
}
