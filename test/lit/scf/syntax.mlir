// RUN: pyopt %s | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

// CHECK-LABEL: @counted
// CHECK: scf.for %arg3 = %arg0 to %arg0 step %arg0 {
// CHECK-NEXT: } {tag}
// CHECK: scf.for unsigned %arg3 = %arg1 to %arg1 step %arg1 iter_args(%arg4 = %arg2) -> (f32) : i8 {
// CHECK-NEXT: scf.yield %arg4 : f32
func.func @counted(%n: index, %b: i8, %x: f32) {
  scf.for %i = %n to %n step %n { scf.yield } {tag}
  %r = scf.for unsigned %i = %b to %b step %b iter_args(%a = %x) -> f32 : i8 { scf.yield %a : f32 }
  return
}

// CHECK-LABEL: @choices
// CHECK: scf.if %arg0 -> (index) {
// CHECK: } else {
// CHECK: scf.index_switch %arg1 -> index
// CHECK-NEXT: case -2 {
// CHECK: default {
// CHECK: scf.execute_region -> index no_inline {
func.func @choices(%c: i1, %n: index) {
  %0 = scf.if %c -> index { scf.yield %n : index } else { scf.yield %n : index }
  %1 = scf.index_switch %n -> index case -2 { scf.yield %0 : index } default { scf.yield %n : index }
  %2 = scf.execute_region -> index no_inline { scf.yield %1 : index }
  return
}

// CHECK-LABEL: @conditional_loop
// CHECK: scf.while (%arg2 = %arg1) : (f32) -> (f32, i1) {
// CHECK-NEXT: scf.condition(%arg0) %arg2, %arg0 : f32, i1
// CHECK: } attributes {tag}
func.func @conditional_loop(%c: i1, %x: f32) {
  %r:2 = scf.while (%a = %x) : (f32) -> (f32, i1) {
    scf.condition(%c) %a, %c : f32, i1
  } do {
  ^bb0(%a: f32, %b: i1):
    scf.yield %a : f32
  } attributes {tag}
  return
}

// CHECK-LABEL: @parallel_loops
// CHECK: scf.parallel (%arg2) = (%arg0) to (%arg0) step (%arg0) init (%arg0) -> index {
// CHECK-NEXT: scf.reduce(%arg2 : index) {
// CHECK: scf.forall (%arg2, %arg3) in (4, %arg0) {
// CHECK: scf.forall (%arg2) = (1) to (%arg0) step (2) shared_outs(%arg3 = %arg1) -> (tensor<4xf32>) {
// CHECK-NEXT: scf.forall.in_parallel {
func.func @parallel_loops(%n: index, %t: tensor<4xf32>) {
  %0 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%n) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %a : index
    }
  }
  scf.forall (%i, %j) = (0, 0) to (4, %n) step (1, 1) {}
  %1 = scf.forall (%i) = (1) to (%n) step (2) shared_outs(%o = %t) -> tensor<4xf32> {}
  return
}
