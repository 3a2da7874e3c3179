// RUN: pyopt %s --affine-loop-fusion | filecheck %s
// RUN: pyopt %s --affine-loop-fusion=mode=producer | filecheck %s --check-prefix=PRODUCER
// RUN: pyopt %s --affine-loop-fusion='mode=sibling maximal' | filecheck %s --check-prefix=SIBLING
// RUN: pyopt %s --affine-loop-fusion=fusion-maximal | filecheck %s --check-prefix=COSTLY
// RUN: pyopt %s --affine-loop-fusion=compute-tolerance=9 | filecheck %s --check-prefix=COSTLY
// RUN: pyopt %s --affine-loop-fusion='fusion-fast-mem-space=3 fusion-local-buf-threshold=1' | filecheck %s --check-prefix=FAST
// RUN: pyopt %s --affine-loop-fusion=fast-mem-space=3 | filecheck %s

// CHECK-LABEL: @pipeline
// CHECK-NEXT:    %alloc = memref.alloc() : memref<1xf32>
// CHECK-NEXT:    affine.for %arg2 = 0 to 16 {
// CHECK-NEXT:      affine.load %arg0[%arg2]
// CHECK-NEXT:      affine.store %0, %alloc[0]
// CHECK-NEXT:      affine.load %alloc[0]
// CHECK-NEXT:      affine.store %1, %arg1[%arg2]
// CHECK-NEXT:    }
// CHECK-NEXT:    return
// FAST-LABEL:    @pipeline
// FAST-NEXT:       memref.alloc() : memref<1xf32, 3>
// PRODUCER:      memref<1xf32>
// SIBLING-LABEL:   @pipeline
// SIBLING-COUNT-2: affine.for
func.func @pipeline(%in: memref<16xf32>, %out: memref<16xf32>) {
  %between = memref.alloc() : memref<16xf32>
  affine.for %i = 0 to 16 {
    %x = affine.load %in[%i] : memref<16xf32>
    affine.store %x, %between[%i] : memref<16xf32>
  }
  affine.for %i = 0 to 16 {
    %x = affine.load %between[%i] : memref<16xf32>
    affine.store %x, %out[%i] : memref<16xf32>
  }
  return
}

// Fusing computes each element three times.
// CHECK-LABEL:  @stencil
// CHECK-NEXT:     memref<18xf32>
// COSTLY-LABEL: @stencil
// COSTLY-NEXT:    memref<3xf32>
// COSTLY-NEXT:    affine.for %arg2 = 0 to 16 {
// COSTLY-NEXT:      affine.for %arg3 = #{{.*}}(%arg2) to #{{.*}}(%arg2) {
// COSTLY:             affine.store %{{.*}}, %alloc[-%arg2 + %arg3]
// COSTLY:           affine.load %alloc[2]
func.func @stencil(%in: memref<18xf32>, %out: memref<16xf32>) {
  %squares = memref.alloc() : memref<18xf32>
  affine.for %i = 0 to 18 {
    %x = affine.load %in[%i] : memref<18xf32>
    %y = arith.mulf %x, %x : f32
    affine.store %y, %squares[%i] : memref<18xf32>
  }
  affine.for %i = 0 to 16 {
    %left = affine.load %squares[%i] : memref<18xf32>
    %right = affine.load %squares[%i + 2] : memref<18xf32>
    %sum = arith.addf %left, %right : f32
    affine.store %sum, %out[%i] : memref<16xf32>
  }
  return
}

// The caller sees all of %shared, so the first nest stays.
// CHECK-LABEL: @partly_used
// CHECK:         affine.for %arg3 = 0 to 16 {
// CHECK-NEXT:      affine.store %arg2, %arg0[%arg3]
// CHECK:         affine.for %arg3 = 0 to 4 {
// CHECK-NEXT:      affine.store %arg2, %alloc[0]
func.func @partly_used(%shared: memref<16xf32>, %out: memref<4xf32>, %x: f32) {
  affine.for %i = 0 to 16 {
    affine.store %x, %shared[%i] : memref<16xf32>
  }
  affine.for %i = 0 to 4 {
    %y = affine.load %shared[%i] : memref<16xf32>
    affine.store %y, %out[%i] : memref<4xf32>
  }
  return
}

// CHECK-LABEL: @two_readers
// CHECK-NEXT:    affine.for
// CHECK-NOT:     affine.for
// CHECK:         return
// PRODUCER-LABEL:   @two_readers
// PRODUCER-COUNT-2: affine.for
// PRODUCER:         return
func.func @two_readers(%in: memref<16xf32>, %one: memref<16xf32>, %other: memref<16xf32>) {
  affine.for %i = 0 to 16 {
    %x = affine.load %in[%i] : memref<16xf32>
    affine.store %x, %one[%i] : memref<16xf32>
  }
  affine.for %i = 0 to 16 {
    %x = affine.load %in[%i] : memref<16xf32>
    affine.store %x, %other[%i] : memref<16xf32>
  }
  return
}

// SIBLING-LABEL: @two_reductions
// SIBLING-NEXT:    %0:2 = affine.for %arg2 = 0 to 16 iter_args(%arg3 = %arg1, %arg4 = %arg1)
// SIBLING:         return %0#1, %0#0
func.func @two_reductions(%in: memref<16xf32>, %start: f32) -> (f32, f32) {
  %sum = affine.for %i = 0 to 16 iter_args(%s = %start) -> f32 {
    %x = affine.load %in[%i] : memref<16xf32>
    %t = arith.addf %s, %x : f32
    affine.yield %t : f32
  }
  %product = affine.for %i = 0 to 16 iter_args(%s = %start) -> f32 {
    %x = affine.load %in[%i] : memref<16xf32>
    %t = arith.mulf %s, %x : f32
    affine.yield %t : f32
  }
  return %sum, %product : f32, f32
}

// The loop that carries the sum moves inwards, so that the slice goes in the other.
// CHECK-LABEL: @interchanged
// CHECK-NEXT:    affine.for %arg3 = 0 to 8 {
// CHECK-NEXT:      affine.store %arg2, %arg1[%arg3]
// CHECK-NEXT:      affine.for %arg4 = 0 to 6 {
// CHECK-NEXT:        affine.load %arg0[%arg4, %arg3]
func.func @interchanged(%in: memref<6x8xf32>, %sums: memref<8xf32>, %zero: f32) {
  affine.for %j = 0 to 8 {
    affine.store %zero, %sums[%j] : memref<8xf32>
  }
  affine.for %i = 0 to 6 {
    affine.for %j = 0 to 8 {
      %x = affine.load %in[%i, %j] : memref<6x8xf32>
      %s = affine.load %sums[%j] : memref<8xf32>
      %t = arith.addf %s, %x : f32
      affine.store %t, %sums[%j] : memref<8xf32>
    }
  }
  return
}

// CHECK-LABEL: @flattened
// CHECK:         affine.for %arg2 = 0 to 24 {
// CHECK-NEXT:      %0 = affine.apply
// CHECK-NEXT:      %1 = affine.apply
// CHECK-NEXT:      affine.load %arg0[%0, %1]
func.func @flattened(%in: memref<4x6xf32>, %out: memref<24xf32>) {
  %flat = memref.alloc() : memref<24xf32>
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 6 {
      %x = affine.load %in[%i, %j] : memref<4x6xf32>
      affine.store %x, %flat[%i * 6 + %j] : memref<24xf32>
    }
  }
  affine.for %k = 0 to 24 {
    %x = affine.load %flat[%k] : memref<24xf32>
    affine.store %x, %out[%k] : memref<24xf32>
  }
  return
}

// CHECK-LABEL: module @no_terminator
// CHECK:         affine.for
// CHECK-NOT:     affine.for
module @no_terminator {
  %x = arith.constant 1 : i8
  %a = memref.alloc() : memref<4xi8>
  affine.for %i = 0 to 4 {
    affine.store %x, %a[%i] : memref<4xi8>
  }
  affine.for %i = 0 to 4 {
    %y = affine.load %a[%i] : memref<4xi8>
  }
}
