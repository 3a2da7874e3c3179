// RUN: ! pyopt-translate --mlir-to-llvmir --split-input-file %s 2> %t
// RUN: filecheck %s < %t

// CHECK: refusals.mlir:5:1: error: cannot be converted to LLVM IR: 'func.func' has no translation
func.func private @not_lowered()

// -----

llvm.func @f(%x: i32) -> i32 {
  // CHECK: refusals.mlir:11:8: error: cannot be converted to LLVM IR: 'arith.addi' has no translation
  %0 = arith.addi %x, %x : i32
  llvm.return %0 : i32
}

// -----

// CHECK: error: 'llvm.func' op a name in LLVM IR cannot be empty or contain a null byte
llvm.func @"a\00b"()

// -----

// CHECK: error: llvm.blockaddress names no reachable block: #llvm.blocktag<id = 3> in @f
llvm.func @f() -> !llvm.ptr {
  %0 = llvm.blockaddress <function = @f, tag = <id = 3>> : !llvm.ptr
  llvm.return %0 : !llvm.ptr
}
