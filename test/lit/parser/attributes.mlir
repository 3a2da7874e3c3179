// RUN: pyopt %s --allow-unregistered-dialect --verify-roundtrip --mlir-print-local-scope | filecheck %s

// CHECK: {a = -1 : i8, b = 200 : ui8, c = true, d = 31 : index, e = 1.500000e+00 : bf16, f}
"demo.scalars"() {f = unit, a = 255 : i8, b = 200 : ui8, c = 1 : i1, d = 0x1F : index, e = 1.5 : bf16} : () -> ()

// CHECK: {"a b" = "tab\09\22\\", c = [1, 2.000000e+00, 3 : i32], d = @outer::@"in ner"}
"demo.containers"() {"a b" = "tab\t\"\\", c = [1, 2.0, 3 : i32], d = @outer::@"in ner"} : () -> ()

// CHECK: a = dense<7> : tensor<2x2xi8>
// CHECK-SAME: b = dense<[1, 2]> : vector<2xi16>
// CHECK-SAME: c = dense<(1.000000e+00,0.000000e+00)> : tensor<complex<f32>>
// CHECK-SAME: d = dense<[true, false, true]> : tensor<3xi1>
// CHECK-SAME: e = sparse<1, 5> : tensor<4x4xi32>
// CHECK-SAME: f = array<i32: 1, -1>
"demo.elements"() {
  a = dense<[[7, 7], [7, 7]]> : tensor<2x2xi8>,
  b = dense<"0x01000200"> : vector<2xi16>,
  c = dense<(1.0, 0.0)> : tensor<complex<f32>>,
  d = dense<"0x05"> : tensor<3xi1>,
  e = sparse<[[1, 1]], [5]> : tensor<4x4xi32>,
  f = array<i32: 1, -1>
} : () -> ()

// CHECK: affine_map<(d0, d1)[s0] -> (d0 mod 4, d1 * 2 + s0, -d0 + 3)>
// CHECK-SAME: affine_set<(d0)[s0] : (-d0 + s0 >= 0, d0 - 1 == 0)>
"demo.affine"() {
  a = affine_map<(i, j)[n] -> (i - i floordiv 4 * 4, n + (j + j), 3 - i)>,
  b = affine_set<(i)[n] : (i <= n, i == 1)>
} : () -> ()

// `0x4` is a shape here, not a number. The identity layout and memory space 0 are the defaults.
// CHECK: (tensor<0x4xf32>, memref<?xi1>, memref<2xi1, strided<[2], offset: ?>, 3>, vector<2x[4]xf16>, !demo.pair<1, ">">)
"demo.types"() : () -> (tensor<0x4xf32>, memref<?xi1, affine_map<(d) -> (d)>, 0>,
  memref<2xi1, strided<[2], offset: ?>, 3>, vector<2 x [4] x f16>, !demo<pair<1, ">">>)

// A type on the next line belongs to its number, even when the same line was seen without one.
// CHECK: %c5_i64 = arith.constant 5 : i64
// CHECK: %c5_i8 = arith.constant 5 : i8
%0 = arith.constant 5
%1 = arith.constant 5
  : i8

// CHECK: module @property
"builtin.module"() <{sym_name = "property"}> ({^body:}) {sym_name = "attribute"} : () -> ()
