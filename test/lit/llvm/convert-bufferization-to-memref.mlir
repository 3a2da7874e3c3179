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

// CHECK-LABEL: @sizes_and_several_buffers
// CHECK: %[[TWO:.*]] = arith.constant 2 : index
// CHECK-NEXT: memref.alloc(%[[TWO]]) : memref<?xf32>
// CHECK: call @dealloc_helper
// CHECK: func.func private @dealloc_helper
func.func @sizes_and_several_buffers(%m: memref<2xf32>, %owned: i1) -> i1 {
  %0 = bufferization.clone %m : memref<2xf32> to memref<?xf32>
  %1 = bufferization.dealloc (%0, %m : memref<?xf32>, memref<2xf32>) if (%owned, %owned)
    retain (%m : memref<2xf32>)
  return %1 : i1
}

// -----

func.func @no_new_buffer_has_this_layout(%m: memref<4xf32, strided<[2]>>) {
  // expected-error @below {{failed to legalize operation 'bufferization.clone'}}
  %0 = bufferization.clone %m : memref<4xf32, strided<[2]>> to memref<4xf32, strided<[2]>>
  return
}
