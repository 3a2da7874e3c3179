// RUN: pyopt %s --canonicalize=test-convergence | filecheck %s

func.func private @use(index)
func.func private @next(index) -> index

// CHECK-LABEL: @trip_counts
// CHECK-NEXT: call @use(%arg0)
// CHECK-NEXT: return
func.func @trip_counts(%n: index) {
  %c1 = arith.constant 1 : index
  %after = arith.addi %n, %c1 overflow<nsw> : index
  scf.for %i = %n to %n step %c1 { func.call @use(%c1) : (index) -> () }
  scf.for %i = %n to %after step %c1 { func.call @use(%i) : (index) -> () }
  return
}

// The bound may wrap, so the loop may not run.
// CHECK-LABEL: @wrapping_bound
// CHECK: scf.for
func.func @wrapping_bound(%n: index) {
  %c1 = arith.constant 1 : index
  %after = arith.addi %n, %c1 : index
  scf.for %i = %n to %after step %c1 { func.call @use(%i) : (index) -> () }
  return
}

// CHECK-LABEL: @needless_iter_args
// CHECK: %0 = scf.for {{.*}} iter_args(%arg2 = %arg0) -> (index)
// CHECK: return %arg0, %0, %0
func.func @needless_iter_args(%n: index) -> (index, index, index) {
  %c1 = arith.constant 1 : index
  %r:3 = scf.for %i = %c1 to %n step %c1 iter_args(%a = %n, %b = %n, %c = %n) -> (index, index, index) {
    %d = func.call @next(%c) : (index) -> index
    scf.yield %a, %d, %d : index, index, index
  }
  return %r#0, %r#1, %r#2 : index, index, index
}

// CHECK-LABEL: @adjacent_and_nested
// CHECK-NEXT: %0 = arith.andi %arg0, %arg1
// CHECK-NEXT: scf.if %0 {
// CHECK-NEXT: call @use(%arg2)
// CHECK-NEXT: call @use(%arg3)
// CHECK-NEXT: }
// CHECK-NEXT: return
func.func @adjacent_and_nested(%c: i1, %d: i1, %x: index, %y: index) {
  scf.if %c {
    scf.if %d { func.call @use(%x) : (index) -> () }
    scf.if %d { func.call @use(%y) : (index) -> () } else {}
  }
  return
}

// CHECK-LABEL: @negated_choice
// CHECK-NEXT: %0 = arith.select %arg0, %arg2, %arg1
// CHECK-NEXT: return %0
func.func @negated_choice(%c: i1, %x: index, %y: index) -> index {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  %r = scf.if %not -> index { scf.yield %x : index } else { scf.yield %y : index }
  return %r : index
}

// CHECK-LABEL: @regions_run_once
// CHECK-NEXT: call @use(%arg0)
// CHECK-NEXT: scf.execute_region no_inline
func.func @regions_run_once(%x: index) {
  %c3 = arith.constant 3 : index
  scf.index_switch %c3
  case 3 { scf.execute_region { func.call @use(%x) : (index) -> () scf.yield } scf.yield }
  default { func.call @use(%c3) : (index) -> () }
  scf.execute_region no_inline { func.call @use(%x) : (index) -> () scf.yield }
  return
}

// CHECK-LABEL: @guard_in_while
// CHECK-NOT: scf.if
// CHECK: } do {
// CHECK-NEXT: ^bb0(%[[A:.*]]: index):
// CHECK-NEXT: call @next(%[[A]])
func.func @guard_in_while(%n: index, %limit: index) {
  %r = scf.while (%a = %n) : (index) -> index {
    %more = arith.cmpi slt, %a, %limit : index
    %b = scf.if %more -> index {
      %c = func.call @next(%a) : (index) -> index
      scf.yield %c : index
    } else {
      scf.yield %a : index
    }
    scf.condition(%more) %b : index
  } do {
  ^bb0(%b: index):
    scf.yield %b : index
  }
  return
}

// CHECK-LABEL: @parallel_dimensions
// CHECK: scf.parallel (%arg1, %arg2) = (%c0, %c0) to (%arg0, %arg0)
// CHECK-NEXT: call @use(%c0)
func.func @parallel_dimensions(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %c1) step (%c1, %c1) {
    scf.parallel (%k) = (%c0) to (%n) step (%c1) { func.call @use(%j) : (index) -> () }
  }
  return
}

// Each insertion keeps its own destination, in whatever order they are written.
// CHECK-LABEL: @forall_casts
// CHECK: shared_outs(%[[FIRST:.*]] = %arg0, %[[SECOND:.*]] = %arg0) -> (tensor<4xf32>, tensor<4xf32>)
// CHECK: parallel_insert_slice %arg1 into %[[SECOND]]
// CHECK: parallel_insert_slice %arg2 into %[[FIRST]]
func.func @forall_casts(%t: tensor<4xf32>, %u: tensor<1xf32>, %v: tensor<1xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %d = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %r:2 = scf.forall (%i) in (4) shared_outs(%a = %d, %b = %d) -> (tensor<?xf32>, tensor<?xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %b[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
      tensor.parallel_insert_slice %v into %a[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  return %r#0, %r#1 : tensor<?xf32>, tensor<?xf32>
}

// CHECK-LABEL: @forall_once
// CHECK-NEXT: %[[A:.*]] = tensor.insert_slice %arg1 into %arg0[0]
// CHECK-NEXT: %[[B:.*]] = tensor.insert_slice %arg1 into %[[A]][2]
// CHECK-NEXT: return %[[B]], %arg0
func.func @forall_once(%t: tensor<4xf32>, %u: tensor<1xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %r:2 = scf.forall (%i) in (1) shared_outs(%a = %t, %b = %t) -> (tensor<4xf32>, tensor<4xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %u into %a[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
      tensor.parallel_insert_slice %u into %a[2] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r#0, %r#1 : tensor<4xf32>, tensor<4xf32>
}

// CHECK-LABEL: @carried_cast
// CHECK: iter_args(%{{.*}} = %arg0) -> (tensor<4xf32>)
// CHECK: tensor.cast %0 : tensor<4xf32> to tensor<?xf32>
func.func @carried_cast(%t: tensor<4xf32>, %x: f32, %n: index) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %d = tensor.cast %t : tensor<4xf32> to tensor<?xf32>
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%a = %d) -> tensor<?xf32> {
    %b = tensor.insert %x into %a[%i] : tensor<?xf32>
    scf.yield %b : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// CHECK-LABEL: @step_that_is_not_positive
// CHECK-NEXT: return
func.func @step_that_is_not_positive(%from: index, %to: index) {
  %back = arith.constant -2 : index
  scf.for %i = %from to %to step %back {
    func.call @use(%i) : (index) -> ()
  }
  return
}
