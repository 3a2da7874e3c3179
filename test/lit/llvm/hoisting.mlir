// RUN: pyopt %s --loop-invariant-code-motion | filecheck %s

// A remainder by zero is undefined, and the loop may run no times.
// CHECK: llvm.srem %arg1, %[[THREE:[0-9]+]]
// CHECK: scf.for
// CHECK-NEXT: llvm.srem %arg1, %arg2
func.func @remainders(%n: index, %a: i32, %b: i32, %p: !llvm.ptr) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %three = llvm.mlir.constant(3 : i32) : i32
  scf.for %i = %c0 to %n step %c1 {
    %0 = llvm.srem %a, %b : i32
    %1 = llvm.srem %a, %three : i32
    llvm.store %0, %p : i32, !llvm.ptr
    llvm.store %1, %p : i32, !llvm.ptr
  }
  return
}
