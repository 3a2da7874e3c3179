// RUN: pyopt %s --canonicalize | filecheck %s

func.func private @target(i32) -> i32

// CHECK-LABEL: @known_callee
// CHECK-NEXT: %0 = call @target(%arg0)
// CHECK-NEXT: return %0
func.func @known_callee(%x: i32) -> i32 {
  %f = constant @target : (i32) -> i32
  %there = builtin.unrealized_conversion_cast %x : i32 to f32
  %back = builtin.unrealized_conversion_cast %there : f32 to i32
  %r = call_indirect %f(%back) : (i32) -> i32
  return %r : i32
}
