// RUN: pyopt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect | filecheck %s
// RUN: pyopt %s --split-input-file --verify-diagnostics --allow-unregistered-dialect --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s --check-prefix=LOC

// Text that was read before means what it did, in its own place.

// LOC: ^bb0(%arg0: i32 loc("{{.*}}":9:6), %arg1: f32 loc("{{.*}}":9:15)):
// LOC: ^bb0(%arg0: i32 loc("{{.*}}":12:8), %arg1: f32 loc("{{.*}}":12:17)):
"t.two"() ({
^bb0(%a: i32, %b: f32):
  "t.use"(%b) : (f32) -> ()
}, {
  ^bb0(%a: i32, %b: f32):
  "t.use"(%a) : (i32) -> ()
}) : () -> ()

// -----

"t.first"() ({
^bb0(%a: i32):
  "t.use"(%a) : (i32) -> ()
}) : () -> ()
// expected-note@+1 {{previously defined here}}
%a = "t.make"() : () -> i32
"t.second"() ({
// expected-error@+1 {{redefinition of SSA value '%a'}}
^bb0(%a: i32):
  "t.use"(%a) : (i32) -> ()
}) : () -> ()

// -----

#bound = affine_map<() -> (3)>
// CHECK-LABEL: @loops
// CHECK: affine.for %{{.*}} = 0 to 3 {
// CHECK-NEXT: } {first}
// CHECK-NEXT: affine.for %{{.*}} = 0 to 3 {
// CHECK-NEXT: }{{$}}
// CHECK-NEXT: affine.for %{{.*}} = 0 to 3 {
// CHECK: affine.for %{{.*}} = 0 to 4 step 2 {
// CHECK: affine.for %{{.*}} = 0 to 4 step 3 {
func.func @loops() {
  affine.for %i = 0 to 3 {} {first}
  affine.for %i = 0 to 3 {}
  affine.for %i = 0 to #bound() {}
  affine.for %i = 0 to 4 // {
    step 2 {}
  affine.for %i = 0 to 4 // {
    step 3 {}
  return
}

// -----

#bound = affine_map<() -> (5)>
// CHECK-LABEL: @same_alias
// CHECK: affine.for %{{.*}} = 0 to 5 {
func.func @same_alias() {
  affine.for %i = 0 to #bound() {}
  return
}

// -----

// CHECK-LABEL: @result_groups
// CHECK: "t.use"(%0#1, %0#0, %0#2, %0#2)
func.func @result_groups() {
  %a:2, %b = "t.three"() : () -> (i1, i8, i16)
  "t.use"(%a#1, %a#0, %b, %b#0) : (i8, i1, i16, i16) -> ()
  return
}
