// RUN: pyopt %s --buffer-results-to-out-params | filecheck %s
// RUN: pyopt %s --ownership-based-buffer-deallocation | filecheck %s

// Programs do write to an arith.constant, so callers get the buffer itself and not a copy.
// CHECK-LABEL: func.func private @table() ->
// CHECK:         %[[TABLE:.*]] = arith.constant dense
// CHECK:         return %[[TABLE]]
func.func private @table() -> memref<2xf32> {
  %table = arith.constant dense<1.0> : memref<2xf32>
  return %table : memref<2xf32>
}

func.func @first() -> f32 {
  %table = call @table() : () -> memref<2xf32>
  %x = affine.load %table[0] : memref<2xf32>
  return %x : f32
}
