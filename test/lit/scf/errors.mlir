// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @bad(%n: index, %c: i1, %x: f32) {
  // expected-error @+1 {{mismatch in number of loop-carried values and defined values}}
  %r:2 = scf.for %i = %n to %n step %n iter_args(%a = %x) -> (f32, f32) {}
  return
}

// -----

func.func @bad(%n: index, %c: i1, %x: f32) {
  // expected-error @+1 {{0-th region iter_arg and 0-th yielded value have different type: 'f32' != 'i1'}}
  %r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> f32 { scf.yield %c : i1 }
  return
}

// -----

func.func @bad(%n: index, %c: i1, %x: f32) {
  // expected-error @+1 {{use of undeclared SSA value name}}
  %r = scf.for %i = %n to %n step %n iter_args(%a = %y) -> f32 {
    %y = arith.negf %a : f32
    scf.yield %y : f32
  }
  return
}

// -----

func.func @bad(%n: index, %c: i1, %x: f32) {
  // expected-error @+1 {{must have an else block if defining values}}
  %r = scf.if %c -> f32 { scf.yield %x : f32 }
  return
}

// -----

func.func @bad(%n: index, %c: i1, %x: f32) {
  // expected-error @+1 {{from Operation scf.yield to parent: successor operand type #0 'i1' should match successor input type #0 'f32'}}
  %r = scf.if %c -> f32 { scf.yield %x : f32 } else {
    // expected-note @+1 {{region branch point}}
    scf.yield %c : i1
  }
  return
}

// -----

func.func @bad(%n: index, %c: i1, %x: f32) {
  // expected-error @+1 {{expects the 'after' region to terminate with 'scf.yield'}}
  scf.while : () -> () { scf.condition(%c) } do {
    // expected-note @+1 {{terminator here}}
    scf.condition(%c)
  }
  return
}

// -----

func.func @bad(%n: index, %c: i1, %x: f32) {
  // expected-error @+1 {{has duplicate case value: 7}}
  scf.index_switch %n case 7 { scf.yield } case 7 { scf.yield } default {}
  return
}

// -----

func.func @bad(%n: index, %c: i1, %x: f32) {
  // expected-error @+2 {{constant step operand must be positive}}
  %zero = arith.constant 0 : index
  scf.parallel (%i) = (%n) to (%n) step (%zero) {}
  return
}

// -----

func.func @bad(%n: index, %c: i1, %x: f32) {
  // expected-error @+1 {{expects number of results: 1 to be the same as number of reductions: 0}}
  %r = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x) -> f32 {}
  return
}

// -----

func.func @bad(%n: index, %c: i1, %x: f32) {
  // expected-error @+2 {{expected only ParallelCombiningOpInterface ops}}
  scf.forall (%i) in (2) {
    scf.forall.in_parallel { %y = arith.negf %x : f32 }
  }
  return
}

// -----

func.func @bad(%n: index, %c: i1, %x: f32) {
  // expected-error @+1 {{region needs to have at least one block}}
  scf.execute_region {}
  return
}

// -----

func.func @bounds_before_body() {
  // expected-error@+1 {{expected 1 upper bound values, got 2}}
  "scf.forall"() <{operandSegmentSizes = array<i32: 0, 0, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: 4, 4>}> ({
  ^bb0(%i: index):
    %0 = "arith.addf"(%i, %i) : (index, index) -> index
    "scf.forall.in_parallel"() ({
    ^bb0:
    }) : () -> ()
  }) : () -> ()
  return
}
