// RUN: pyopt %s --reconcile-unrealized-casts | filecheck %s

// CHECK-LABEL: @round_trip
// CHECK-NEXT: return %arg0
func.func @round_trip(%x: i64) -> i64 {
  %0:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32
  %1 = builtin.unrealized_conversion_cast %0#0, %0#1 : i32, i32 to f64
  %2 = builtin.unrealized_conversion_cast %1 : f64 to i64
  return %2 : i64
}

// The halves are swapped, so these do not cancel.
// CHECK-LABEL: @swapped
// CHECK-NEXT: unrealized_conversion_cast
// CHECK-NEXT: unrealized_conversion_cast
func.func @swapped(%x: i64) -> i64 {
  %0:2 = builtin.unrealized_conversion_cast %x : i64 to i32, i32
  %1 = builtin.unrealized_conversion_cast %0#1, %0#0 : i32, i32 to i64
  return %1 : i64
}

// A cycle, which a module's body allows, must not hang the pass.
%a = builtin.unrealized_conversion_cast %b : i8 to i16
%b = builtin.unrealized_conversion_cast %a : i16 to i8
%c = builtin.unrealized_conversion_cast %b : i8 to f32
