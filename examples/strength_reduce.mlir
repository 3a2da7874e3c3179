// RUN: pyopt %s --load-pass-plugin=%S/strength_reduce.py --strength-reduce --verify-semantics | filecheck %s

// CHECK-LABEL: @scale
// CHECK:       %[[THREE:.*]] = arith.constant 3
// CHECK-NEXT:  %[[SHIFTED:.*]] = arith.shli %arg0, %[[THREE]]
// CHECK-NEXT:  arith.muli %[[SHIFTED]], %c6_i32
func.func @scale(%x: i32) -> i32 {
  %eight = arith.constant 8 : i32
  %six = arith.constant 6 : i32
  %a = arith.muli %x, %eight : i32
  %b = arith.muli %a, %six : i32
  return %b : i32
}
