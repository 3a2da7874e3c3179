!matrix = memref<64x64xf32>
!tile = memref<16x16xf32, #gpu.address_space<workgroup>>

gpu.module @kernels {
  gpu.func @tiled_matmul(%a: !matrix, %b: !matrix, %product: !matrix)
      workgroup(%left: !tile, %right: !tile) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c64 = arith.constant 64 : index
    %zero = arith.constant 0.0 : f32
    %x = gpu.thread_id x
    %y = gpu.thread_id y
    %column = gpu.global_id x
    %row = gpu.global_id y
    %total = scf.for %start = %c0 to %c64 step %c16 iter_args(%outer = %zero) -> f32 {
      %across = arith.addi %start, %x : index
      %down = arith.addi %start, %y : index
      %from_a = memref.load %a[%row, %across] : !matrix
      %from_b = memref.load %b[%down, %column] : !matrix
      memref.store %from_a, %left[%y, %x] : !tile
      memref.store %from_b, %right[%y, %x] : !tile
      gpu.barrier
      %partial = scf.for %k = %c0 to %c16 step %c1 iter_args(%inner = %outer) -> f32 {
        %p = memref.load %left[%y, %k] : !tile
        %q = memref.load %right[%k, %x] : !tile
        %term = arith.mulf %p, %q : f32
        %next = arith.addf %inner, %term : f32
        scf.yield %next : f32
      }
      gpu.barrier
      scf.yield %partial : f32
    }
    memref.store %total, %product[%row, %column] : !matrix
    gpu.return
  }
}
