// RUN: pyopt %s --inline | filecheck %s --check-prefixes=INLINED,FOLDED
// RUN: pyopt %s --inline=default-pipeline= | filecheck %s --check-prefixes=INLINED,PLAIN
// RUN: pyopt %s --inline=max-iterations=1 | filecheck %s --check-prefixes=INLINED,PLAIN
// RUN: pyopt %s --inline='op-pipelines=func.func(cse)' | filecheck %s --check-prefixes=INLINED,PLAIN
// RUN: pyopt %s --inline=inlining-threshold=50 | filecheck %s --check-prefix=LIMITED
// RUN: pyopt %s --inline=default-pipeline= --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s --check-prefix=LOCATED

// INLINED-NOT: @magnitude
func.func private @magnitude(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %x, %zero : i32 loc("callee")
  cf.cond_br %negative, ^negate, ^keep
^negate:
  %y = arith.subi %zero, %x : i32
  return %y : i32
^keep:
  return %x : i32
}

// INLINED-LABEL: @caller
// FOLDED-NEXT: arith.constant 3 : i32
// FOLDED-NEXT: return
// PLAIN: cf.cond_br
// PLAIN: ^bb3(%[[R:.*]]: i32):
// PLAIN-NEXT: return %[[R]]
// LIMITED: call @magnitude
// LOCATED: loc(callsite("callee" at "site"))
func.func @caller() -> i32 {
  %x = arith.constant -3 : i32
  %y = call @magnitude(%x) : (i32) -> i32 loc("site")
  return %y : i32
}
