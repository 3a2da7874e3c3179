// RUN: pyopt %s --convert-to-llvm | filecheck %s
// RUN: pyopt %s --convert-to-llvm=allow-pattern-rollback=false | filecheck %s
// RUN: pyopt %s --convert-to-llvm=dynamic | filecheck %s --check-prefix=LAYOUT
// RUN: pyopt %s --convert-to-llvm=filter-dialects=arith | filecheck %s --check-prefix=ARITH
// RUN: ! pyopt %s --convert-to-llvm=filter-dialects=scf 2> %t
// RUN: filecheck %s --check-prefix=UNKNOWN < %t

// CHECK: llvm.func @twice(%arg0: i64) -> i64
// CHECK-NEXT: llvm.add %arg0, %arg0 : i64
// LAYOUT: llvm.func @twice(%arg0: i32) -> i32
// ARITH: func.func @twice
// ARITH: llvm.add
// UNKNOWN: the dialect 'scf' has no patterns to LLVM
module attributes {dlti.dl_spec = #dlti.dl_spec<index = 32>} {
  func.func @twice(%i: index) -> index {
    %0 = arith.addi %i, %i : index
    return %0 : index
  }
}
