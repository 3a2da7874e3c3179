// RUN: pyopt %s --convert-bufferization-to-memref --split-input-file --verify-diagnostics | filecheck %s

// CHECK: %[[N:.*]] = memref.dim %arg0
// CHECK-NEXT: %[[COPY:.*]] = memref.alloc(%[[N]]) : memref<?xf32>
// CHECK-NEXT: memref.copy %arg0, %[[COPY]]
// CHECK-NEXT: scf.if %arg1 {
// CHECK-NEXT: memref.dealloc %[[COPY]]
func.func @copy_and_free(%m: memref<?xf32>, %owned: i1) {
  %0 = bufferization.clone %m : memref<?xf32> to memref<?xf32>
  bufferization.dealloc (%0 : memref<?xf32>) if (%owned)
  return
}

// -----

func.func @no_new_buffer_has_this_layout(%m: memref<4xf32, strided<[2]>>) {
  // expected-error @below {{failed to legalize operation 'bufferization.clone'}}
  %0 = bufferization.clone %m : memref<4xf32, strided<[2]>> to memref<4xf32, strided<[2]>>
  return
}
