// RUN: pyopt-translate --mlir-to-llvmir %s | filecheck %s
// RUN: pyopt-run %s --entry-point-result=i32 | filecheck %s --check-prefix=RESULT

// RESULT: 7
module attributes {llvm.ident = "a \"compiler\""} {
  // CHECK: @target = internal global ptr blockaddress(@go, %3)
  // CHECK: @other = internal alias i32, ptr @table
  llvm.mlir.global internal @table(dense<7> : tensor<8192xi32>) : !llvm.array<8192 x i32>
  llvm.mlir.global internal @target() : !llvm.ptr {
    %0 = llvm.blockaddress <function = @go, tag = <id = 1>> : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }
  llvm.mlir.alias internal @other : i32 {
    %0 = llvm.mlir.addressof @table : !llvm.ptr
    llvm.return %0 : !llvm.ptr
  }

  // CHECK: indirectbr ptr %0, [label %2, label %3]
  llvm.func @go(%to: !llvm.ptr) -> i32 {
    llvm.indirectbr %to : !llvm.ptr, [^zero, ^first]
  ^zero:
    llvm.blocktag <id = 0>
    %0 = llvm.mlir.zero : i32
    llvm.return %0 : i32
  ^first:
    llvm.blocktag <id = 1>
    %1 = llvm.mlir.addressof @other : !llvm.ptr
    %2 = llvm.load %1 : !llvm.ptr -> i32
    llvm.return %2 : i32
  }

  // CHECK: load ptr, ptr @target, align 8, !dereferenceable_or_null !6
  llvm.func @main() -> i32 {
    llvm.intr.experimental.noalias.scope.decl #llvm.alias_scope<id = "scope", domain = <id = "domain">>
    %0 = llvm.mlir.addressof @target : !llvm.ptr
    %1 = llvm.load %0 dereferenceable<bytes = 1, mayBeNull = true> : !llvm.ptr -> !llvm.ptr
    %2 = llvm.call @go(%1) : (!llvm.ptr) -> i32
    llvm.return %2 : i32
  }

  // CHECK: !llvm.ident = !{!0}
  // CHECK-NEXT: !llvm.module.flags = !{!1, !2, !5}
  // CHECK: !0 = !{!"a \22compiler\22"}
  // CHECK-NEXT: !1 = !{i32 7, !"PIC Level", i32 2}
  // CHECK-NEXT: !2 = !{i32 5, !"CG Profile", !3}
  // CHECK-NEXT: !3 = distinct !{!4}
  // CHECK-NEXT: !4 = !{ptr @main, ptr @go, i64 9}
  llvm.module_flags [
    #llvm.mlir.module_flag<max, "PIC Level", 2 : i32>,
    #llvm.mlir.module_flag<append, "CG Profile", [#llvm.cgprofile_entry<from = @main, to = @go, count = 9>]>
  ]
}
