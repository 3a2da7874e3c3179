// RUN: pyopt %s --finalize-memref-to-llvm | filecheck %s
// RUN: pyopt %s --convert-to-llvm | pyopt-run -O3 | filecheck %s --check-prefix=RESULT

// The stride may be negative, so no step of the address may claim not to wrap as unsigned.
// CHECK: llvm.mul %{{.*}} overflow<nsw> : i64
// CHECK: llvm.getelementptr inbounds %
func.func @read(%view: memref<?xf32, strided<[?], offset: ?>>, %i: index) -> f32 {
  %element = memref.load %view[%i] : memref<?xf32, strided<[?], offset: ?>>
  return %element : f32
}

// With `nuw`, LLVM takes the store through the view to be past element 0, and gives 1.
// RESULT: 2
func.func @overwrite(%m: memref<4xi32>, %stride: index, %i: index) -> i32 attributes {no_inline} {
  %view = memref.reinterpret_cast %m to offset: [3], sizes: [4], strides: [%stride]
      : memref<4xi32> to memref<4xi32, strided<[?], offset: 3>>
  %first = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %two = arith.constant 2 : i32
  memref.store %one, %m[%first] : memref<4xi32>
  memref.store %two, %view[%i] : memref<4xi32, strided<[?], offset: 3>>
  %result = memref.load %m[%first] : memref<4xi32>
  return %result : i32
}

func.func @main() {
  %m = memref.alloca() : memref<4xi32>
  %back = arith.constant -1 : index
  %last = arith.constant 3 : index
  %result = func.call @overwrite(%m, %back, %last) : (memref<4xi32>, index, index) -> i32
  vector.print %result : i32
  return
}
