// RUN: pyopt %s --inline=default-pipeline= | filecheck %s

llvm.func @choose(%c: i1, %x: i32, %y: i32) -> i32 {
  llvm.cond_br %c, ^first, ^second
^first:
  llvm.return %x : i32
^second:
  llvm.return %y : i32
}
llvm.func weak @replaceable() { llvm.return }
llvm.func @copies(%p: !llvm.ptr {llvm.byval = i32}) { llvm.return }
llvm.func @has_frame(%n: i32) {
  %p = llvm.alloca %n x i32 : (i32) -> !llvm.ptr
  llvm.return
}

// CHECK-LABEL: @caller
// CHECK-NEXT: llvm.cond_br %arg0
// CHECK: llvm.br ^bb3(%arg1 : i32)
// CHECK: ^bb3(%0: i32):
// CHECK-NEXT: llvm.call @replaceable
// CHECK-NEXT: llvm.call @copies
// CHECK-NEXT: llvm.call @has_frame(%0)
llvm.func @caller(%c: i1, %x: i32, %p: !llvm.ptr) {
  %y = llvm.call @choose(%c, %x, %x) : (i1, i32, i32) -> i32
  llvm.call @replaceable() : () -> ()
  llvm.call @copies(%p) : (!llvm.ptr) -> ()
  llvm.call @has_frame(%y) : (i32) -> ()
  llvm.return
}
