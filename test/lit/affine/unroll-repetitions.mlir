// RUN: pyopt %s --affine-loop-unroll='unroll-factor=2 unroll-num-reps=1000000000000' --split-input-file --verify-diagnostics | filecheck %s

// It stops once a repetition changes nothing, though an empty loop is left.
// CHECK-LABEL: @settles
// CHECK-NEXT: affine.for
// CHECK-NEXT: }
// CHECK-COUNT-4: affine.store
// CHECK-NEXT: return
func.func @settles(%m: memref<f32>, %x: f32) {
  affine.for %i = 0 to 100 {}
  affine.for %i = 0 to 4 {
    affine.store %x, %m[] : memref<f32>
  }
  return
}

// -----

// No one repetition is too large until the 23rd.
func.func @doubles(%m: memref<f32>, %x: f32, %n: index) {
  // expected-error@+1 {{the limit is 5000000}}
  affine.for %i = 0 to %n {
    affine.store %x, %m[] : memref<f32>
  }
  return
}

// -----

// Either loop alone is within the limit.
func.func @two(%m: memref<f32>, %x: f32) {
  affine.for %i = 0 to 2097152 {
    affine.store %x, %m[] : memref<f32>
  }
  // expected-error@+1 {{the limit is 5000000}}
  affine.for %i = 0 to 2097152 {
    affine.store %x, %m[] : memref<f32>
  }
  return
}
