// Only one strategy fits each of these, whichever is asked for.
// RUN: pyopt %s --lower-vector-multi-reduction | filecheck %s
// RUN: pyopt %s --lower-vector-multi-reduction=lowering-strategy=inner-reduction | filecheck %s

// CHECK-LABEL: @reduced
// CHECK-COUNT-2: vector.reduction <add>, {{.*}} : vector<[4]xi32> into i32
func.func @reduced(%v: vector<2x[4]xi32>, %acc: vector<2xi32>) -> vector<2xi32> {
  %r = vector.multi_reduction <add>, %v, %acc [1] : vector<2x[4]xi32> to vector<2xi32>
  return %r : vector<2xi32>
}

// CHECK-LABEL: @kept
// CHECK-COUNT-2: arith.addi {{.*}} : vector<[4]xi32>
func.func @kept(%v: vector<2x[4]xi32>, %acc: vector<[4]xi32>) -> vector<[4]xi32> {
  %r = vector.multi_reduction <add>, %v, %acc [0] : vector<2x[4]xi32> to vector<[4]xi32>
  return %r : vector<[4]xi32>
}
