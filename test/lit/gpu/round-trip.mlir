// RUN: pyopt %s | pyopt | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

// CHECK: gpu.module @kernels attributes {note}
// CHECK: workgroup(%arg3 : memref<8xf32, #gpu.address_space<workgroup>> {llvm.align = 16 : i64}) private(%arg4 : memref<1xf32, #gpu.address_space<private>>) kernel attributes {known_block_size
// CHECK: %block_dim_y = gpu.block_dim y upper_bound 128
// CHECK: gpu.all_reduce add %arg0 uniform {
// CHECK: gpu.subgroup_reduce maxsi %arg2 cluster(size = 4, stride = 2) :
// CHECK: %shuffleResult, %valid = gpu.shuffle down %arg0, %arg1, %arg1 : f32
// CHECK: gpu.warp_execute_on_lane_0(%0)[32] args(%arg2 : vector<4xi32>) -> (vector<4xi32>) {
// CHECK: gpu.subgroup_mma_elementwise negatef %3 : (!gpu.mma_matrix<16x16xf16, "COp">)
// CHECK: gpu.launch async [%0] clusters({{.*}} dynamic_shared_memory_size %arg2 module(@outer) function(@inner) workgroup(
// CHECK: gpu.launch_func <%arg5 : !llvm.ptr> @kernels::@empty clusters in (%arg1, %arg1, %arg1) {{.*}} : i64
// CHECK: %memref = gpu.alloc host_shared (%arg0) : memref<?xf32>
// CHECK: %bufferSzs:3, %asyncToken_1 = gpu.spmm_buffer_size async [%asyncToken_0] %spMat{ TRANSPOSE},
// CHECK: [#gpu.thread<x>, #gpu.warp<linear_dim_1>, #gpu.mask<18446744069414584321>]
// CHECK: #gpu.loop_dim_map<processor = block_y, map = (d0) -> (d0), bound = (d0) -> (d0 ceildiv 2)>
module attributes {gpu.container_module} {
  gpu.module @kernels attributes {note} {
    gpu.func @queries(%x: f32, %n: i32, %v: vector<4xi32>)
        workgroup(%tile: memref<8xf32, #gpu.address_space<workgroup>> {llvm.align = 16})
        private(%own: memref<1xf32, #gpu.address_space<private>>) kernel
        attributes {known_block_size = array<i32: 8, 1, 1>} {
      %0 = gpu.thread_id x
      %1 = gpu.block_dim y upper_bound 128
      %2 = gpu.cluster_dim_blocks z
      %3 = gpu.global_id x
      %4 = gpu.lane_id upper_bound 32
      %5 = gpu.subgroup_id : index
      %6 = gpu.num_subgroups upper_bound 4 : index
      %7 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      %8 = gpu.all_reduce add %x uniform {} : (f32) -> f32
      %9 = gpu.all_reduce %x {
      ^bb0(%a: f32, %b: f32):
        gpu.yield %a : f32
      } : (f32) -> f32
      %10 = gpu.subgroup_reduce maxsi %v cluster(size = 4, stride = 2) : (vector<4xi32>) -> vector<4xi32>
      %11 = gpu.subgroup_reduce mul %x uniform cluster(size = 8) : (f32) -> f32
      %12, %13 = gpu.shuffle down %x, %n, %n : f32
      %14, %15 = gpu.rotate %x, 3, 16 : f32
      %16 = gpu.subgroup_broadcast %x, specific_lane %n : f32
      %17 = gpu.warp_execute_on_lane_0(%4)[32] args(%v : vector<4xi32>) -> (vector<4xi32>) {
      ^bb0(%whole: vector<128xi32>):
        gpu.yield %whole : vector<128xi32>
      }
      gpu.barrier
      gpu.printf "done\n"
      gpu.printf "%d %f\n", %n, %x : i32, f32
      gpu.return
    }
    gpu.func @matrices(%m: memref<16x16xf16>, %i: index, %h: f16) -> f16 {
      %a = gpu.subgroup_mma_load_matrix %m[%i, %i] {leadDimension = 16 : index, transpose} : memref<16x16xf16> -> !gpu.mma_matrix<16x16xf16, "AOp">
      %b = gpu.subgroup_mma_constant_matrix %h : !gpu.mma_matrix<16x16xf16, "BOp">
      %c = gpu.subgroup_mma_constant_matrix %h : !gpu.mma_matrix<16x16xf16, "COp">
      %d = gpu.subgroup_mma_compute %a, %b, %c : !gpu.mma_matrix<16x16xf16, "AOp">, !gpu.mma_matrix<16x16xf16, "BOp"> -> !gpu.mma_matrix<16x16xf16, "COp">
      %e = gpu.subgroup_mma_elementwise negatef %d : (!gpu.mma_matrix<16x16xf16, "COp">) -> !gpu.mma_matrix<16x16xf16, "COp">
      %f = gpu.subgroup_mma_insert_thread_local %h, %e[%i] : f16, !gpu.mma_matrix<16x16xf16, "COp"> -> !gpu.mma_matrix<16x16xf16, "COp">
      %g = gpu.subgroup_mma_extract_thread_local %f[%i] : !gpu.mma_matrix<16x16xf16, "COp"> -> f16
      gpu.subgroup_mma_store_matrix %f, %m[%i, %i] {leadDimension = 16 : index} : !gpu.mma_matrix<16x16xf16, "COp">, memref<16x16xf16>
      gpu.return %g : f16
    }
    gpu.func @empty() kernel {
      gpu.return
    }
  }
  func.func @launches(%n: index, %w: i64, %bytes: i32, %x: f32, %v: vector<4xi32>, %stream: !llvm.ptr) {
    %t = gpu.wait async
    %u = gpu.launch async [%t] clusters(%cx, %cy, %cz) in (%cnx = %n, %cny = %n, %cnz = %n)
        blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
        threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) dynamic_shared_memory_size %bytes
        module(@outer) function(@inner) workgroup(%a: memref<4xf32, 3>) private(%b: memref<1xf32, 5>) {
      gpu.terminator
    } {note}
    gpu.launch_func @kernels::@empty blocks in (%n, %n, %n) threads in (%n, %n, %n)
    gpu.launch_func <%stream : !llvm.ptr> @kernels::@empty clusters in (%w, %w, %w) blocks in (%w, %w, %w) threads in (%w, %w, %w) : i64
    %r = gpu.launch_func async [%t, %u] @kernels::@queries blocks in (%n, %n, %n) threads in (%n, %n, %n) dynamic_shared_memory_size %bytes args(%x : f32, %bytes : i32, %v : vector<4xi32>) {note}
    gpu.wait [%r]
    gpu.wait
    return
  }
  func.func @memory(%n: index, %x: f32, %host: memref<?xf32>, %any: memref<*xf32>, %device: i32) {
    gpu.set_default_device %device
    gpu.host_register %any : memref<*xf32>
    %a = gpu.alloc host_shared (%n) : memref<?xf32>
    %b, %t = gpu.alloc async ()[%n] : memref<4xf32, affine_map<(i)[s] -> (i + s)>>
    gpu.memcpy %a, %host : memref<?xf32>, memref<?xf32>
    %u = gpu.memset async [%t] %a, %x : memref<?xf32>, f32
    gpu.dealloc [%u] %a : memref<?xf32>
    gpu.host_unregister %any : memref<*xf32>
    return
  }
  func.func @library(%n: index, %i: memref<?xindex>, %x: memref<?xf32>) {
    %t = gpu.wait async
    %a, %t1 = gpu.create_coo_aos async [%t] %n, %n, %n, %i, %x : memref<?xindex>, memref<?xf32>
    %b, %t2 = gpu.create_2to4_spmat async [%t1] {PRUNE_ONLY} %n, %n, %x : memref<?xf32>
    %d = gpu.create_dn_tensor %x, %n, %n : index, index into memref<?xf32>
    %s:3, %t3 = gpu.spmm_buffer_size async [%t2] %b{TRANSPOSE}, %d{CONJUGATE_TRANSPOSE}, %d : index, index, index into f32
    gpu.spmm %b, %d, %d, %x, %x : memref<?xf32>, memref<?xf32> into f32
    %z = gpu.spmv_buffer_size %a{TRANSPOSE}, %d, %d into f32
    %p, %t4 = gpu.spgemm_create_descr async
    %y, %t5 = gpu.spgemm_work_estimation_or_compute async [%t4] {COMPUTE} %a, %a, %a, %p, %n, %x : f32 into memref<?xf32>
    %r, %c, %e = gpu.spmat_get_size %a
    return
  }
  func.func @mappings(%n: index) {
    scf.forall (%i, %j) in (4, 4) {
    } {mapping = [#gpu.thread<x>, #gpu.warp<linear_dim_1>, #gpu.mask<0xffffffff00000001>]}
    scf.parallel (%i) = (%n) to (%n) step (%n) {
    } {mapping = [#gpu.loop_dim_map<bound = (d0) -> (d0 ceildiv 2), processor = block_y, map = (d0) -> (d0)>], space = #gpu.memory_space<workgroup>}
    return
  }
}
