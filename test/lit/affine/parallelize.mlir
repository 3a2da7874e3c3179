// RUN: pyopt %s --affine-parallelize | filecheck %s
// RUN: pyopt %s --affine-parallelize=max-nested=1 | filecheck %s --check-prefix=ONE
// RUN: pyopt %s --affine-parallelize=parallel-reductions | filecheck %s --check-prefix=REDUCE
// RUN: pyopt %s --affine-parallelize=parallel-reductions --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

// CHECK-LABEL: @fill
// CHECK-NEXT:    affine.parallel (%arg3) = (0) to (symbol(%arg2)) step (2) {
// CHECK-NEXT:      affine.parallel (%arg4) = (0) to (8) {
// ONE-LABEL:   @fill
// ONE-NEXT:      affine.parallel
// ONE-NEXT:        affine.for
func.func @fill(%a: memref<?x8xf32>, %x: f32, %n: index) {
  affine.for %i = 0 to %n step 2 {
    affine.for %j = 0 to 8 {
      affine.store %x, %a[%i, %j] : memref<?x8xf32>
    }
  }
  return
}

// CHECK-LABEL:  @sum
// CHECK-NEXT:     affine.for
// REDUCE-LABEL: @sum
// REDUCE-NEXT:    %0 = affine.parallel (%arg2) = (0) to (8) reduce ("addf") -> (f32) {
// REDUCE:         arith.addf %arg1, %0
func.func @sum(%a: memref<8xf32>, %start: f32) -> f32 {
  %r = affine.for %i = 0 to 8 iter_args(%s = %start) -> f32 {
    %x = affine.load %a[%i] : memref<8xf32>
    %t = arith.addf %x, %s : f32
    affine.yield %t : f32
  }
  return %r : f32
}

// REDUCE-LABEL: @serial
// REDUCE-NOT:     affine.parallel
func.func @serial(%a: memref<9xi32>, %start: i32) {
  %shifted = memref.subview %a[1] [8] [1] : memref<9xi32> to memref<8xi32, strided<[1], offset: 1>>
  // WHY: not parallelized: the store at {{.*}} reaches the load at {{.*}} at distance (1)
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<9xi32>
    affine.store %x, %shifted[%i] : memref<8xi32, strided<[1], offset: 1>>
  }
  // WHY: not parallelized: the vector.print at {{.*}} has side effects
  affine.for %i = 0 to 8 {
    vector.print %i : index
  }
  // WHY: not parallelized: it carries a value that is not a reduction
  %doubled = affine.for %i = 0 to 8 iter_args(%s = %start) -> i32 {
    %t = arith.addi %s, %s : i32
    affine.yield %t : i32
  }
  // WHY: not parallelized: affine.parallel has no xori reduction of i32
  %parity = affine.for %i = 0 to 8 iter_args(%s = %start) -> i32 {
    %t = arith.xori %s, %start : i32
    affine.yield %t : i32
  }
  return
}
