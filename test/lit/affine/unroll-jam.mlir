// RUN: pyopt %s --affine-loop-unroll-jam=unroll-jam-factor=2 | filecheck %s
// RUN: pyopt %s --affine-loop-unroll-jam --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

// CHECK-LABEL: @row_sums
// CHECK-NEXT:    affine.for %arg3 = 0 to 8 step 2 {
// CHECK:           %{{.*}}:2 = affine.for %arg4 = 0 to 8 iter_args(%arg5 = %arg2, %arg6 = %arg2)
// CHECK-COUNT-2:     arith.addf
// CHECK-COUNT-2:   affine.store
func.func @row_sums(%a: memref<8x8xf32>, %sums: memref<8xf32>, %zero: f32) {
  affine.for %i = 0 to 8 {
    %sum = affine.for %j = 0 to 8 iter_args(%s = %zero) -> f32 {
      %x = affine.load %a[%i, %j] : memref<8x8xf32>
      %t = arith.addf %s, %x : f32
      affine.yield %t : f32
    }
    affine.store %sum, %sums[%i] : memref<8xf32>
  }
  return
}

// The second copy starts from 0, so the initial value counts once.
// CHECK-LABEL: @integer_total
// CHECK:         %0:2 = affine.for %arg2 = 0 to 8 step 2 iter_args(%arg3 = %arg1, %arg4 = %c0_i32)
// CHECK:         arith.addi %0#0, %0#1
func.func @integer_total(%a: memref<8x8xi32>, %start: i32) -> i32 {
  %total = affine.for %i = 0 to 8 iter_args(%s = %start) -> i32 {
    %row = affine.for %j = 0 to 8 iter_args(%t = %s) -> i32 {
      %x = affine.load %a[%i, %j] : memref<8x8xi32>
      %u = arith.addi %t, %x : i32
      affine.yield %u : i32
    }
    affine.yield %row : i32
  }
  return %total : i32
}

// CHECK-LABEL: @float_total
// CHECK-NEXT:    affine.for %arg2 = 0 to 8 iter_args
func.func @float_total(%a: memref<8x8xf32>, %start: f32) -> f32 {
  // WHY: not unrolled and jammed: an iteration needs what the one before it yields
  %total = affine.for %i = 0 to 8 iter_args(%s = %start) -> f32 {
    %row = affine.for %j = 0 to 8 iter_args(%t = %s) -> f32 {
      %x = affine.load %a[%i, %j] : memref<8x8xf32>
      %u = arith.addf %t, %x : f32
      affine.yield %u : f32
    }
    affine.yield %row : f32
  }
  return %total : f32
}

// CHECK-LABEL: @skewed
// CHECK-NEXT:    affine.for %arg1 = 1 to 9 {
func.func @skewed(%a: memref<9x9xf32>) {
  // WHY: not unrolled and jammed: the store at {{.*}} reaches the load at {{.*}} at distance (1, -1)
  affine.for %i = 1 to 9 {
    affine.for %j = 0 to 8 {
      %x = affine.load %a[%i - 1, %j + 1] : memref<9x9xf32>
      affine.store %x, %a[%i, %j] : memref<9x9xf32>
    }
  }
  return
}

func.func @triangle(%a: memref<8x8xf32>, %x: f32) {
  // WHY: not unrolled and jammed: the bounds of the loop at {{.*}} vary with it
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
      affine.store %x, %a[%i, %j] : memref<8x8xf32>
    }
  }
  // WHY: not unrolled and jammed: it is not the function's first op
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i, 0] : memref<8x8xf32>
  }
  return
}
