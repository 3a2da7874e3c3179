// RUN: pyopt %s --allow-unregistered-dialect | filecheck %s

// Aliases are expanded on reading. Maps and sets get new ones, numbered in order of use.
#shift = affine_map<(i) -> (i + 1)>
#double = affine_map<(i)[n] -> (2 * i + n)>
!row = vector<4xf32>

// CHECK: #map = affine_map<(d0)[s0] -> (d0 * 2 + s0)>
// CHECK: #map1 = affine_map<(d0) -> (d0 + 1)>
// CHECK: "demo.op"() {a = #map, b = #map1, c = vector<4xf32>}
"demo.op"() {a = #double, b = #shift, c = !row} : () -> ()
