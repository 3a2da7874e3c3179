// A block for each row. 87 threads leave the last warp partly empty.
gpu.module @kernels {
  gpu.func @row_sums(%rows: memref<8x87xf32>, %sums: memref<8xf32>) kernel {
    %row = gpu.block_id x
    %column = gpu.thread_id x
    %item = memref.load %rows[%row, %column] : memref<8x87xf32>
    %sum = gpu.all_reduce add %item uniform {} : (f32) -> f32
    memref.store %sum, %sums[%row] : memref<8xf32>
    gpu.return
  }
}
