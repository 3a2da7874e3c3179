// RUN: pyopt %s --lower-to-llvm | filecheck %s

// The stride may be negative, so no step of the address may claim not to wrap as unsigned.
// CHECK: llvm.mul %{{.*}} overflow<nsw> : i64
// CHECK: llvm.getelementptr inbounds %
func.func @read(%view: memref<?xf32, strided<[?], offset: ?>>, %i: index) -> f32 {
  %element = memref.load %view[%i] : memref<?xf32, strided<[?], offset: ?>>
  return %element : f32
}
