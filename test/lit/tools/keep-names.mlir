// RUN: pyopt %s --keep-names | filecheck %s
// RUN: pyopt %s --keep-names --affine-loop-unroll=unroll-factor=2 | filecheck %s --check-prefix=COPIED
// RUN: pyopt %s --keep-names --lower-affine --convert-arith-to-llvm | filecheck %s --check-prefix=LOWERED

// CHECK:      func.func @dot(%xs: memref<4xf32>, %start: f32)
// CHECK-NEXT:   %total = affine.for %i = 0 to 4 iter_args(%partial = %start)
// CHECK-NEXT:     %7 = affine.load %xs[%i]
// CHECK-NEXT:     %sum = arith.addf %partial, %7

// COPIED:      %7 = affine.load %xs[%i]
// COPIED-NEXT: %sum = arith.addf %partial, %7
// COPIED:      %sum_0 = arith.addf %sum,

// LOWERED:      %total = scf.for %i = {{.*}} iter_args(%partial = %start)
// LOWERED-NEXT:   %7 = memref.load %xs[%i]
// LOWERED-NEXT:   %sum = llvm.fadd %partial, %7
func.func @dot(%xs: memref<4xf32>, %start: f32) -> f32 {
  %total = affine.for %i = 0 to 4 iter_args(%partial = %start) -> f32 {
    %7 = affine.load %xs[%i] : memref<4xf32>
    %sum = arith.addf %partial, %7 : f32
    affine.yield %sum : f32
  }
  return %total : f32
}

// CHECK:      %low, %high = arith.mului_extended %x, %x
// CHECK-NEXT: %pair:2 = arith.mului_extended %low, %high
// CHECK:      ^bb1(%joined: i32):
func.func @groups(%x: i32) -> i32 {
  %low, %high = arith.mului_extended %x, %x : i32
  %pair:2 = arith.mului_extended %low, %high : i32
  cf.br ^next(%pair#1 : i32)
^next(%joined: i32):
  return %joined : i32
}

// Hoisting brings two values of one name into one scope.
// RUN: pyopt %s --keep-names --loop-invariant-code-motion | pyopt --keep-names | filecheck %s --check-prefix=HOISTED
// HOISTED: %v = arith.addi
// HOISTED: %v_0 = arith.muli
func.func @siblings(%x: i32, %m: memref<4xi32>) {
  affine.for %i = 0 to 4 {
    %v = arith.addi %x, %x : i32
    affine.store %v, %m[%i] : memref<4xi32>
  }
  affine.for %i = 0 to 4 {
    %v = arith.muli %x, %x : i32
    affine.store %v, %m[%i] : memref<4xi32>
  }
  return
}
