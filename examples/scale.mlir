// RUN: pyopt %s --affine-loop-unroll=unroll-factor=8 | filecheck %s
// CHECK: affine.for %{{.*}} = 0 to 64 step 8

func.func @scale(%x: memref<64xf32>, %factor: f32) {
  affine.for %i = 0 to 64 {
    %old = affine.load %x[%i] : memref<64xf32>
    %new = arith.mulf %old, %factor : f32
    affine.store %new, %x[%i] : memref<64xf32>
  }
  return
}
