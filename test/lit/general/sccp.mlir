// RUN: pyopt %s --sccp | filecheck %s

// CHECK-LABEL: @stays_one
// CHECK: return %c1_i32
func.func @stays_one(%n: index) -> i32 {
  %one = arith.constant 1 : i32
  %r = scf.for %i = %n to %n step %n iter_args(%a = %one) -> i32 {
    %b = arith.muli %a, %a : i32
    scf.yield %b : i32
  }
  return %r : i32
}

// CHECK-LABEL: @untaken_branch
// CHECK: return %c7_i32
func.func @untaken_branch(%x: i32) -> i32 {
  %true = arith.constant true
  %seven = arith.constant 7 : i32
  cf.cond_br %true, ^done(%seven : i32), ^other
^other:
  cf.br ^done(%x : i32)
^done(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @only_called
// CHECK: return %c6_i32
func.func private @only_called(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  return %y : i32
}

// CHECK-LABEL: @address_taken
// CHECK-NEXT: return %arg0
func.func private @address_taken(%x: i32) -> i32 { return %x : i32 }

// CHECK-LABEL: @exported
// CHECK-NEXT: return %arg0
func.func @exported(%x: i32) -> i32 { return %x : i32 }

// CHECK-LABEL: @caller
// CHECK: return %c6_i32, %1, %2
func.func @caller() -> (i32, i32, i32, (i32) -> i32) {
  %three = arith.constant 3 : i32
  %f = constant @address_taken : (i32) -> i32
  %0 = call @only_called(%three) : (i32) -> i32
  %1 = call @address_taken(%three) : (i32) -> i32
  %2 = call @exported(%three) : (i32) -> i32
  return %0, %1, %2, %f : i32, i32, i32, (i32) -> i32
}
