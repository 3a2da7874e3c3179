// RUN: pyopt %s --affine-loop-unroll='unroll-full unroll-full-threshold=1000000000' --split-input-file --verify-diagnostics

func.func @long(%m: memref<f32>, %x: f32) {
  // expected-error@+1 {{unrolling this loop 1000000000 times would create about}}
  affine.for %i = 0 to 1000000000 {
    affine.store %x, %m[] : memref<f32>
  }
  return
}

// -----

// The inner loops alone are within the limit.
func.func @deep(%m: memref<f32>, %x: f32) {
  // expected-error@+1 {{the limit is 5000000}}
  affine.for %i = 0 to 1000 {
    affine.for %j = 0 to 1000 {
      affine.for %k = 0 to 1000 {
        affine.store %x, %m[] : memref<f32>
      }
    }
  }
  return
}
