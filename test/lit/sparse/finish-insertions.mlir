// RUN: pyopt %s --sparse-tensor-codegen | filecheck %s

!T = tensor<4x4xf32, #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>>

// A row with no entry takes the position of the row before it.
// CHECK: %[[FIRST:.*]] = memref.load
// CHECK-NEXT: %[[STEP:.*]] = arith.constant 1 : index
// CHECK-NEXT: scf.for {{.*}} step %[[STEP]] iter_args(%[[BEFORE:.*]] = %[[FIRST]])
// CHECK-NEXT: %[[OWN:.*]] = memref.load
// CHECK-NEXT: %[[UNSET:.*]] = arith.constant 0 : index
// CHECK-NEXT: arith.cmpi eq, %[[OWN]], %[[UNSET]]
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.store %[[BEFORE]]
func.func @finish(%t: !T) -> !T {
  %0 = sparse_tensor.load %t hasInserts : !T
  return %0 : !T
}
