// RUN: pyopt %s --convert-scf-to-cf --split-input-file --verify-diagnostics | filecheck %s
// RUN: pyopt %s --convert-scf-to-cf=allow-pattern-rollback=false --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @counted
// CHECK-NEXT: cf.br ^bb1(%arg0, %arg1 : i8, f32)
// CHECK-NEXT: ^bb1(%0: i8, %1: f32):
// CHECK-NEXT: %2 = arith.cmpi ult, %0, %arg0
// CHECK-NEXT: cf.cond_br %2, ^bb2, ^bb3
// CHECK: %3 = arith.negf %1
// CHECK-NEXT: %4 = arith.subi %arg0, %0
// CHECK-NEXT: %5 = arith.minui %arg0, %4
// CHECK-NEXT: %6 = arith.addi %0, %5
// CHECK-NEXT: cf.br ^bb1(%6, %3 : i8, f32)
// CHECK: return %1
func.func @counted(%n: i8, %x: f32) -> f32 {
  %r = scf.for unsigned %i = %n to %n step %n iter_args(%a = %x) -> f32 : i8 {
    %b = arith.negf %a : f32
    scf.yield %b : f32
  }
  return %r : f32
}

// CHECK-LABEL: @do_while
// CHECK: ^bb1(%0: f32):
// CHECK-NEXT: cf.cond_br %arg0, ^bb1(%0 : f32), ^bb2
func.func @do_while(%c: i1, %x: f32) {
  %r = scf.while (%a = %x) : (f32) -> f32 { scf.condition(%c) %a : f32 } do {
  ^bb0(%a: f32):
    scf.yield %a : f32
  }
  return
}

// CHECK-LABEL: @switch_widths
// CHECK: cf.switch %{{.*}} : i64
// CHECK: cf.switch %{{.*}} : i32
func.func @switch_widths(%n: index, %small: i32) {
  scf.index_switch %n case 0 { scf.yield } default {}
  %m = arith.index_cast %small : i32 to index
  scf.index_switch %m case 0 { scf.yield } default {}
  return
}

// -----

func.func @not_bufferized(%t: tensor<4xf32>) {
  // expected-error @+1 {{failed to legalize operation 'scf.forall'}}
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> tensor<4xf32> {}
  return
}
