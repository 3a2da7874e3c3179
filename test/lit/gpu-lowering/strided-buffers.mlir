// RUN: pyopt %s --convert-gpu-to-nvvm --gpu-to-llvm | filecheck %s

// The last element of 4 rows that are 5 apart is number 18.
// CHECK: @__wg_padded_0() {addr_space = 3 : i32} : !llvm.array<19 x f32>
// CHECK: %[[COUNT:.*]] = llvm.mlir.constant(9 : i64)
// CHECK-NEXT: llvm.alloca %[[COUNT]] x f32
gpu.module @kernels {
  gpu.func @padded(%x: f32, %i: index)
      workgroup(%tile: memref<4x4xf32, strided<[5, 1]>, 3>)
      private(%row: memref<4xf32, strided<[2], offset: 2>>) kernel {
    memref.store %x, %row[%i] : memref<4xf32, strided<[2], offset: 2>>
    gpu.return
  }
}

// The library is given the view's first element, and not the start of its allocation.
// CHECK-LABEL: @part_of_a_buffer
// CHECK: %[[ALIGNED:.*]] = llvm.extractvalue %{{.*}}[1]
// CHECK-NEXT: %[[OFFSET:.*]] = llvm.mlir.constant(8 : index)
// CHECK-NEXT: %[[FIRST:.*]] = llvm.getelementptr %[[ALIGNED]][%[[OFFSET]]]
// CHECK: llvm.call @mgpuCreateDnVec(%{{.*}}, %[[FIRST]],
func.func @part_of_a_buffer(%view: memref<4xf32, strided<[1], offset: 8>>, %n: index) {
  %0 = gpu.wait async
  %x, %1 = gpu.create_dn_tensor async [%0] %view, %n : index into memref<4xf32, strided<[1], offset: 8>>
  gpu.wait [%1]
  return
}
