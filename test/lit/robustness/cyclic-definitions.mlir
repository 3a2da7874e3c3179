// RUN: pyopt %s --canonicalize | filecheck %s

// At module level ops may define each other. Folding closes the cycle on one op, and stops there.
// CHECK: %0 = arith.addi %0, %c0_i32
%zero = arith.constant 0 : i32
%a = arith.addi %b, %zero : i32
%b = arith.addi %a, %zero : i32
func.call @keep(%a) : (i32) -> ()
func.func private @keep(i32)
