// RUN: pyopt %s --canonicalize | filecheck %s

func.func private @use(i1)

// CHECK-LABEL: @constant_conditions
// CHECK-NEXT: return %arg1
func.func @constant_conditions(%x: i32, %y: i32) -> i32 {
  %true = arith.constant true
  %two = arith.constant 2 : i32
  cf.assert %true, "holds"
  cf.cond_br %true, ^choose, ^done(%x : i32)
^choose:
  cf.switch %two : i32, [default: ^done(%x : i32), 2: ^done(%y : i32)]
^done(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @diamond
// CHECK-NEXT: %0 = arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: return %0
func.func @diamond(%c: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %c, ^left, ^right(%y : i32)
^left:
  cf.br ^done(%x : i32)
^right(%z: i32):
  cf.br ^done(%z : i32)
^done(%r: i32):
  return %r : i32
}

// CHECK-LABEL: @known_condition
// CHECK: cf.cond_br
// CHECK: call @use(%true)
// CHECK-NEXT: return
func.func @known_condition(%c: i1) {
  cf.cond_br %c, ^then, ^else
^then:
  call @use(%c) : (i1) -> ()
  cf.cond_br %c, ^done, ^else
^done:
  return
^else:
  return
}

// CHECK-LABEL: @excluded_case
// CHECK: 1: ^bb2
// CHECK: ^bb1:
// CHECK-NEXT: call @use
// CHECK-NEXT: return
func.func @excluded_case(%x: i32, %c: i1) {
  cf.switch %x : i32, [default: ^other, 1: ^one, 2: ^other]
^other:
  call @use(%c) : (i1) -> ()
  cf.switch %x : i32, [default: ^done, 1: ^one]
^one:
  return
^done:
  return
}

// CHECK-LABEL: @unreachable_arm
// CHECK-NEXT: return
func.func @unreachable_arm(%c: i1) {
  cf.cond_br %c, ^never, ^done
^never:
  ub.unreachable
^done:
  return
}

// CHECK-LABEL: @endless
// CHECK: ^bb1:
// CHECK-NEXT: cf.br ^bb1
func.func @endless() {
  cf.br ^a
^a:
  cf.br ^b
^b:
  cf.br ^a
}
