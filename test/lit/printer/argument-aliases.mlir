// RUN: pyopt %s | filecheck %s

// An argument's attributes use aliases, but bring none about.
// CHECK: #map = affine_map<(d0) -> (d0 + 1)>
// CHECK-NEXT: module
// CHECK-NEXT: %arg0: f32 {a.only_here = affine_map<(d0) -> (d0)>, a.shared = #map}
func.func @f(%x: f32 {a.only_here = affine_map<(d0) -> (d0)>, a.shared = affine_map<(d0) -> (d0 + 1)>})
    attributes {a.shared = affine_map<(d0) -> (d0 + 1)>} {
  return
}
