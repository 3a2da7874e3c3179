// RUN: pyopt %s | pyopt | filecheck %s
// RUN: pyopt-translate %s --mlir-to-llvmir | filecheck %s --check-prefix=LLVM

// Defaults are dropped, entries and flags take their usual order, and most nodes get an alias.
// CHECK-DAG: #di_file = #llvm.di_file<"count.c" in "/src">
// CHECK-DAG: #di_basic_type = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", encoding = DW_ATE_signed>
// CHECK-DAG: #llvm.di_composite_type<flags = "Public|Vector", elements = #llvm.di_subrange<count = 4 : i64>>
// CHECK-DAG: #llvm.di_subroutine_type<types = #di_null_type, #di_basic_type, #di_composite_type>
// CHECK-DAG: name = "count", subprogramFlags = "Definition|Optimized", type = #di_subroutine_type>
#file = #llvm.di_file<"count.c" in "/src">
#unit = #llvm.di_compile_unit<id = distinct[7]<>, sourceLanguage = DW_LANG_C11, file = #file,
  isOptimized = false, emissionKind = Full>
#int = #llvm.di_basic_type<name = "int", tag = DW_TAG_base_type, sizeInBits = 0, encoding = DW_ATE_signed>
#quad = #llvm.di_composite_type<flags = "Vector|Public", elements = #llvm.di_subrange<count = 4>>
#count = #llvm.di_subprogram<compileUnit = #unit, name = "count",
  subprogramFlags = "Optimized|Definition", type = <types = #llvm.di_null_type, #int, #quad>>
#n = #llvm.di_local_variable<scope = #count, name = "n", arg = 1, type = #int>

// CHECK-LABEL: llvm.func @count
// CHECK-NEXT: llvm.intr.dbg.value #di_local_variable = %arg0 : i32
// CHECK-NEXT: llvm.intr.dbg.declare #di_local_variable #llvm.di_expression<[DW_OP_plus_uconst(8), DW_OP_deref]> = %arg1
// CHECK-NEXT: llvm.intr.dbg.label #di_label
// LLVM: define void @count
// LLVM-NEXT: ret void
llvm.func @count(%n: i32, %p: !llvm.ptr) {
  llvm.intr.dbg.value #n #llvm.di_expression<> = %n : i32
  llvm.intr.dbg.declare #n #llvm.di_expression<[DW_OP_plus_uconst(8), DW_OP_deref]> = %p : !llvm.ptr
  llvm.intr.dbg.label #llvm.di_label<scope = #count, name = "done">
  llvm.return
} loc(fused<#count>["count.c":1:1])
