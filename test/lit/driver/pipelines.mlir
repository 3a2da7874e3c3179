// RUN: pyopt %s -cse --affine-loop-unroll=unroll-factor=2 -dump-pass-pipeline 2>&1 | filecheck %s --check-prefix=FLAGS
// RUN: pyopt %s --pass-pipeline='builtin.module(builtin.module(any(canonicalize{top-down=false max-iterations="3"})))' | filecheck %s --check-prefix=NESTED
// RUN: pyopt %s --pass-pipeline='builtin.module(func.func(cse,canonicalize))' --mlir-print-ir-before=cse --mlir-print-ir-after-all --mlir-print-ir-after-change -o /dev/null 2>&1 | filecheck %s --check-prefix=DUMPS
// RUN: pyopt %s --pass-pipeline='builtin.module(func.func(cse))' --mlir-print-ir-after-all --mlir-print-ir-module-scope --mlir-disable-threading -o /dev/null 2>&1 | filecheck %s --check-prefix=SCOPE
// RUN: rm -rf %t && pyopt %s --cse --mlir-print-ir-after-all --mlir-print-ir-tree-dir=%t -o /dev/null
// RUN: filecheck %s --check-prefix=TREE < %t/builtin_module_no-symbol-name/0_cse.mlir
// RUN: pyopt %s --cse --affine-loop-unroll --mlir-timing --mlir-pass-statistics --verify-each=false -o /dev/null 2>&1 | filecheck %s --check-prefix=REPORTS
// RUN: pyopt %s --cse --mlir-timing --mlir-timing-display=list --mlir-output-format=json -o /dev/null 2>&1 | filecheck %s --check-prefix=JSON
// RUN: pyopt --list-passes | filecheck %s --check-prefix=LIST
// RUN: pyopt --show-dialects | filecheck %s --check-prefix=DIALECTS

// FLAGS: Pass Manager with 2 passes:
// FLAGS-NEXT: builtin.module(
// FLAGS-NEXT:   cse,
// FLAGS-NEXT:   func.func(
// FLAGS-NEXT:     affine-loop-unroll{{.*}}unroll-factor=2

// NESTED: @outer
// NESTED: arith.addi
// NESTED: @inner
// NESTED-NEXT: return

// DUMPS: IR Dump Before CSE (cse)
// DUMPS-NOT: IR Dump After CSE
// DUMPS: IR Dump After Canonicalizer (canonicalize)
// DUMPS-NEXT: func.func @outer

// SCOPE: IR Dump After CSE (cse) ('func.func' operation: @outer)
// SCOPE-NEXT: module {

// TREE: IR Dump After CSE (cse)

// REPORTS: Pass statistics report
// REPORTS: CSE
// REPORTS: (S) 1 num-dce'd
// REPORTS: Execution time report
// REPORTS: Parser
// REPORTS: 'func.func' Pipeline
// REPORTS-NEXT: AffineLoopUnroll
// REPORTS: Total

// JSON: "name": "CSE"

// LIST: --affine-loop-unroll
// LIST: unroll-factor

// DIALECTS: Available Dialects: affine,arith,

func.func @outer(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %same = arith.addi %x, %zero : i32
  return %same : i32
}

module {
  func.func @inner(%x: i32) {
    %dead = arith.addi %x, %x : i32
    return
  }
}
