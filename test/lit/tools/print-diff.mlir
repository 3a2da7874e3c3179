// RUN: pyopt %s --cse --symbol-dce --print-diff 2>&1 >%t | filecheck %s
// RUN: pyopt %s --cse --symbol-dce | diff - %t

// The values after the one that goes keep their numbers, so their lines do not change.
// CHECK:      // cse
// CHECK-NEXT: @@
// CHECK:      - %1 = arith.addi %arg0, %arg0
// CHECK-NEXT: - %2 = arith.muli %0, %1
// CHECK-NEXT: + %2 = arith.muli %0, %0
// CHECK-NEXT: {{^ +}}%3 = arith.subi %2, %arg0
// CHECK-NEXT: {{^ +}}return %3
// CHECK:      // symbol-dce: no change
func.func @f(%arg0: i32) -> i32 {
  %0 = arith.addi %arg0, %arg0 : i32
  %1 = arith.addi %arg0, %arg0 : i32
  %2 = arith.muli %0, %1 : i32
  %3 = arith.subi %2, %arg0 : i32
  return %3 : i32
}
