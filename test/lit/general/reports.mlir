// RUN: pyopt %s --strip-debuginfo --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s
// RUN: pyopt %s --print-op-stats -o /dev/null 2>&1 | filecheck %s --check-prefix=TABLE
// RUN: pyopt %s --print-op-stats=json -o /dev/null 2>&1 | filecheck %s --check-prefix=JSON

// CHECK: (%arg0: f32 loc(unknown))
// CHECK-NEXT: arith.negf %arg0 : f32 loc(unknown)
// TABLE: Operations encountered:
// TABLE: arith.negf , 2
// TABLE-NEXT: builtin.module , 1
// JSON: "arith.negf" : 2,
// JSON: "func.return" : 1
// JSON-NEXT: }
func.func @negate_twice(%x: f32 loc("argument")) -> f32 {
  %0 = arith.negf %x : f32 loc("first")
  %1 = arith.negf %0 : f32
  return %1 : f32
}
