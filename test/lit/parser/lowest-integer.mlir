// What the printer writes for -2^63 reads back, where mlir-opt refuses its own output.
// RUN: pyopt %s | pyopt | filecheck %s

// CHECK: (d0, d1) -> (-9223372036854775808, d0 - -9223372036854775808, d0 - d1 * -9223372036854775808)
module attributes {
  demo.map = affine_map<(i, j) -> (
    -9223372036854775807 - 1, i - 9223372036854775807 - 1, i + j * (-9223372036854775807 - 1))>
} {}
