gpu.module @kernels {
  gpu.func @vector_add(%a: memref<1000xf32>, %b: memref<1000xf32>, %sum: memref<1000xf32>) kernel {
    %i = gpu.global_id x
    %size = arith.constant 1000 : index
    %inside = arith.cmpi ult, %i, %size : index
    scf.if %inside {
      %x = memref.load %a[%i] : memref<1000xf32>
      %y = memref.load %b[%i] : memref<1000xf32>
      %z = arith.addf %x, %y : f32
      memref.store %z, %sum[%i] : memref<1000xf32>
    }
    gpu.return
  }
}
