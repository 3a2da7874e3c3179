// RUN: pyopt %s --affine-loop-unroll=unroll-factor=2 --mlir-print-local-scope | filecheck %s
// RUN: pyopt %s --affine-loop-unroll=unroll-full | filecheck %s --check-prefix=FULL
// RUN: pyopt %s --affine-loop-unroll=unroll-factor=-1 | filecheck %s --check-prefix=FULL
// RUN: pyopt %s --affine-loop-unroll='unroll-factor=2 cleanup-unroll' | filecheck %s --check-prefix=FULL
// RUN: pyopt %s --affine-loop-unroll='unroll-factor=8 unroll-up-to-factor' | filecheck %s --check-prefix=UP-TO
// RUN: pyopt %s --affine-loop-unroll='unroll-full unroll-num-reps=2' | filecheck %s --check-prefix=TWICE
// RUN: pyopt %s --affine-loop-unroll='unroll-full unroll-full-threshold=2' | filecheck %s --check-prefix=SHORT
// RUN: pyopt %s --affine-loop-unroll --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY
// RUN: ! pyopt %s --affine-loop-unroll=unroll-factor=0 2>%t
// RUN: filecheck %s --check-prefix=ZERO <%t

// ZERO: must be an integer of at least 1, or -1, not '0'

func.func private @use(index)

// CHECK-LABEL: @nest
// CHECK-NEXT:    %c4 = arith.constant 4
// CHECK-NEXT:    affine.for %arg0 = 0 to 2 {
// CHECK-NEXT:      affine.for %arg1 = 0 to 4 step 2 {
// CHECK-NEXT:        @use(%arg1)
// CHECK-NEXT:        %0 = affine.apply affine_map<(d0) -> (d0 + 1)>(%arg1)
// CHECK-NEXT:        @use(%0)
// CHECK-NEXT:      }
// CHECK-NEXT:      @use(%c4)
// FULL-LABEL:  @nest
// FULL:          affine.for %arg0 = 0 to 2 {
// FULL-COUNT-5:    @use
// FULL-NEXT:     }
// UP-TO-LABEL: @nest
// UP-TO-COUNT-5:   @use
// UP-TO-NEXT:    }
// TWICE-LABEL: @nest
// TWICE-NOT:     affine.for
// TWICE-COUNT-10: @use
// TWICE-NEXT:    return
// SHORT-LABEL: @nest
// SHORT-COUNT-2: affine.for %arg0 = 0 to 5 {
func.func @nest() {
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 5 {
      func.call @use(%j) : (index) -> ()
    }
  }
  return
}

// A negative %n must not make the cleanup loop start below 0.
// CHECK-LABEL: @any_size
// CHECK:         affine.for %arg1 = 0 to affine_map<()[s0] -> ((s0 floordiv 2) * 2)>()[%arg0] step 2
// CHECK:         affine.for %arg1 = max affine_map<()[s0] -> (0, (s0 floordiv 2) * 2)>()[%arg0] to %arg0
// FULL-LABEL:  @any_size
// FULL-NEXT:     affine.for %arg1 = 0 to %arg0 {
func.func @any_size(%n: index) {
  affine.for %i = 0 to %n {
    func.call @use(%i) : (index) -> ()
  }
  return
}

// The size of a buffer that has been allocated is not negative.
// CHECK-LABEL: @allocated
// CHECK-NOT:     max
// CHECK:         return
func.func @allocated(%n: index, %x: f32) {
  %m = memref.alloc(%n) : memref<?xf32>
  affine.for %i = 0 to %n {
    affine.store %x, %m[%i] : memref<?xf32>
  }
  return
}

// A divisor is positive, so the quotient has the sign of %i.
// CHECK-LABEL: @quotient
// CHECK-NOT:     max
// CHECK:         return
func.func @quotient(%n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to affine_map<(i)[n] -> ((i * 9) floordiv n)>(%i)[%n] {
      func.call @use(%j) : (index) -> ()
    }
  }
  return
}

// The last tile starts at 4, so %i is at most 7.
// CHECK-LABEL: @tiled_triangle
// CHECK-NOT:     max
// CHECK:         return
func.func @tiled_triangle() {
  affine.for %tile = 0 to 8 step 4 {
    affine.for %i = affine_map<(t) -> (t)>(%tile) to affine_map<(t) -> (t + 4)>(%tile) {
      affine.for %j = affine_map<(i) -> (i + 1)>(%i) to 8 {
        func.call @use(%j) : (index) -> ()
      }
    }
  }
  return
}

// Here the outer loop shows that the range is not negative.
// CHECK-LABEL: @triangle
// CHECK-NOT:     max
// CHECK:         return
func.func @triangle(%n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = affine_map<(i) -> (i + 1)>(%i) to %n {
      func.call @use(%j) : (index) -> ()
    }
  }
  return
}

func.func @refused(%n: index) {
  // WHY: not unrolled: it has 3 iterations, fewer than the factor 4
  affine.for %i = 0 to 3 {
    func.call @use(%i) : (index) -> ()
  }
  // WHY: not unrolled: it has several bounds, and may leave iterations over
  affine.for %i = 0 to min affine_map<()[n] -> (n, 8)>()[%n] {
    func.call @use(%i) : (index) -> ()
  }
  // WHY: not unrolled: the new step would overflow
  affine.for %i = 0 to %n step 4000000000000000000 {
    func.call @use(%i) : (index) -> ()
  }
  return
}
