// RUN: pyopt %s --mlir-print-op-generic | filecheck %s --check-prefix=GENERIC
// RUN: pyopt %s --mlir-print-debuginfo | filecheck %s --check-prefix=LOCATIONS
// RUN: pyopt %s --mlir-print-debuginfo --mlir-pretty-debuginfo --mlir-print-local-scope | filecheck %s --check-prefix=PRETTY
// RUN: pyopt %s --mlir-print-skip-regions | filecheck %s --check-prefix=SKIP
// RUN: pyopt %s --mlir-print-unique-ssa-ids | filecheck %s --check-prefix=UNIQUE
// RUN: pyopt %s --mlir-print-value-users | filecheck %s --check-prefix=USERS
// RUN: pyopt %s --mlir-use-nameloc-as-prefix | filecheck %s --check-prefix=NAMES
// RUN: pyopt %s --mlir-print-elementsattrs-with-hex-if-larger 2 | filecheck %s --check-prefix=HEX
// RUN: pyopt %s --mlir-elide-elementsattrs-if-larger=2 --mlir-elide-resource-strings-if-larger=4 | filecheck %s --check-prefix=ELIDE
// RUN: pyopt %s | filecheck %s

// GENERIC: "arith.addi"(%arg1, %arg1) <{overflowFlags = #arith.overflow<none>}> : (i32, i32) -> i32
// LOCATIONS: arith.addi %arg0, %arg0 : i32 loc([[SUM:#loc[0-9]+]])
// LOCATIONS: [[SUM]] = loc("sum"(#loc
// PRETTY: arith.addi %arg0, %arg0 : i32 "sum"(twice.c:3:9)
// SKIP: module {...}
// UNIQUE: @twice(%arg1: i32)
// USERS: // %arg0 is used by %2
// USERS: arith.addi %arg0, %arg0 : i32 // user: %3
// NAMES: %sum = arith.addi %x, %x
func.func @twice(%x: i32 loc("x")) -> i32 {
  %0 = arith.addi %x, %x : i32 loc("sum"("twice.c":3:9))
  return %0 : i32
}

// HEX: dense<"0x010203">
// ELIDE: dense_resource<__elided__> : tensor<3xi8>
// ELIDE-NOT: 0x01
// CHECK: dense<[1, 2, 3]>
// CHECK: weights: "0x010000000A0B"
// CHECK-NOT: unused
func.func @tables(%unread: i1) {
  %0 = arith.constant dense<[1, 2, 3]> : tensor<3xi8>
  %1 = arith.constant dense_resource<weights> : tensor<2xi8>
  return
}

{-#
  dialect_resources: { builtin: { weights: "0x010000000a0b", unused: "0x0100000000" } }
#-}
