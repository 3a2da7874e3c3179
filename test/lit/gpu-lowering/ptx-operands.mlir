// RUN: pyopt %s --convert-nvvm-to-llvm | filecheck %s

llvm.func @operands(%barrier: !llvm.ptr<3>) -> i32 {
  %count = llvm.mlir.constant(32 : i32) : i32
  %always = llvm.mlir.constant(true) : i1
  // CHECK: "@$2 mbarrier.init.shared.b64 [$0], $1;", "r,n,b"
  nvvm.mbarrier.init %barrier, %count, predicate = %always : !llvm.ptr<3>, i32, i1
  // CHECK: "add.u32 $0, $1, %laneid;", "=r,n"
  %0 = nvvm.inline_ptx "add.u32 %0, %1, %laneid;" ro(%count : i32) -> i32
  llvm.return %0 : i32
}
