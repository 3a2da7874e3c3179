// RUN: pyopt %s | pyopt --mlir-print-op-generic | pyopt | filecheck %s
// RUN: pyopt %s --gpu-module-to-binary=format=isa | filecheck %s --check-prefix=PTX

!halves = vector<2xf16>
gpu.module @kernels [#nvvm.target<chip = "sm_100a", features = "+ptx88">] {
  // CHECK: nvvm.mma.sync A[%arg0, %arg0, %arg0, %arg0]  B[%arg0, %arg0]  C[%arg1, %arg1, %arg1, %arg1]  {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape
  // PTX: mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
  llvm.func @products(%h: !halves, %f: f32, %d: f64, %i: i32, %out: !llvm.ptr) {
    %0 = nvvm.mma.sync A[%h, %h, %h, %h] B[%h, %h] C[%f, %f, %f, %f] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 16>} : (!halves, !halves, f32) -> !llvm.struct<(f32, f32, f32, f32)>
    %1 = nvvm.mma.sync A[%h, %h] B[%h] C[%h, %h] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 16, n = 8, k = 8>} : (!halves, !halves, !halves) -> !llvm.struct<(!halves, !halves)>
    %2 = nvvm.mma.sync A[%i, %i, %i, %i] B[%i, %i] C[%i, %i, %i, %i] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<s8>, multiplicandBPtxType = #nvvm.mma_type<u8>, intOverflowBehavior = #nvvm.mma_int_overflow<satfinite>, shape = #nvvm.shape<m = 16, n = 8, k = 32>} : (i32, i32, i32) -> !llvm.struct<(i32, i32, i32, i32)>
    %3 = nvvm.mma.sync A[%i, %i] B[%i] C[%f, %f, %f, %f] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<tf32>, multiplicandBPtxType = #nvvm.mma_type<tf32>, shape = #nvvm.shape<m = 16, n = 8, k = 4>} : (i32, i32, f32) -> !llvm.struct<(f32, f32, f32, f32)>
    %4 = nvvm.mma.sync A[%d] B[%d] C[%d, %d] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, shape = #nvvm.shape<m = 8, n = 8, k = 4>} : (f64, f64, f64) -> !llvm.struct<(f64, f64)>
    %5 = nvvm.mma.sync A[%i, %i] B[%i] C[%i, %i, %i, %i] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<b1>, multiplicandBPtxType = #nvvm.mma_type<b1>, b1Op = #nvvm.mma_b1op<xor_popc>, shape = #nvvm.shape<m = 16, n = 8, k = 128>} : (i32, i32, i32) -> !llvm.struct<(i32, i32, i32, i32)>
    %6 = nvvm.mma.sync A[%i, %i] B[%i] C[%f, %f, %f, %f] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<bf16>, multiplicandBPtxType = #nvvm.mma_type<bf16>, shape = #nvvm.shape<m = 16, n = 8, k = 8>} : (i32, i32, f32) -> !llvm.struct<(f32, f32, f32, f32)>
    %7 = nvvm.mma.sync A[%i] B[%i] C[%i, %i] {layoutA = #nvvm.mma_layout<row>, layoutB = #nvvm.mma_layout<col>, multiplicandAPtxType = #nvvm.mma_type<s4>, multiplicandBPtxType = #nvvm.mma_type<s4>, intOverflowBehavior = #nvvm.mma_int_overflow<wrapped>, shape = #nvvm.shape<m = 8, n = 8, k = 32>} : (i32, i32, i32) -> !llvm.struct<(i32, i32)>
    %8 = nvvm.mma.sync A[%h, %h] B[%h, %h] C[%h, %h, %h, %h] {layoutA = #nvvm.mma_layout<col>, layoutB = #nvvm.mma_layout<row>, shape = #nvvm.shape<m = 8, n = 8, k = 4>} : (!halves, !halves, !halves) -> !llvm.struct<(f32, f32, f32, f32, f32, f32, f32, f32)>
    llvm.store %0, %out : !llvm.struct<(f32, f32, f32, f32)>, !llvm.ptr
    llvm.return
  }

  // CHECK: nvvm.ldmatrix %arg0 {eltType = #nvvm.ld_st_matrix_elt_type<b16>, layout = #nvvm.mma_layout<col>, num = 4 : i32,
  // PTX-SAME: stmatrix.sync.aligned.m8n8.x2.shared.b16
  // PTX-SAME: stmatrix.sync.aligned.m16n8.x1.trans.shared.b8
  llvm.func @tiles(%p: !llvm.ptr<3>, %i: i32) {
    %0 = nvvm.ldmatrix %p {num = 4 : i32, layout = #nvvm.mma_layout<col>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : (!llvm.ptr<3>) -> !llvm.struct<(i32, i32, i32, i32)>
    %1 = nvvm.ldmatrix %p {num = 1 : i32, layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 16>, eltType = #nvvm.ld_st_matrix_elt_type<b8x16.b6x16_p32>} : (!llvm.ptr<3>) -> i32
    %2 = nvvm.ldmatrix %p {num = 1 : i32, layout = #nvvm.mma_layout<col>, shape = #nvvm.ld_st_matrix_shape<m = 16, n = 16>, eltType = #nvvm.ld_st_matrix_elt_type<b8>} : (!llvm.ptr<3>) -> !llvm.struct<(i32, i32)>
    nvvm.stmatrix %p, %i, %i {layout = #nvvm.mma_layout<row>, shape = #nvvm.ld_st_matrix_shape<m = 8, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b16>} : !llvm.ptr<3>, i32, i32
    nvvm.stmatrix %p, %i {layout = #nvvm.mma_layout<col>, shape = #nvvm.ld_st_matrix_shape<m = 16, n = 8>, eltType = #nvvm.ld_st_matrix_elt_type<b8>} : !llvm.ptr<3>, i32
    llvm.return
  }

  // CHECK: nvvm.prmt <rc8> %arg1, %arg1 : i32
  // CHECK: nvvm.match.sync  any %arg1, %arg2 : i64 -> i32
  // PTX-SAME: dp4a.s32.u32
  // PTX-SAME: match.any.sync.b64
  llvm.func @numbers(%f: f32, %i: i32, %l: i64, %bytes: vector<4xi8>, %shorts: vector<2xi16>) -> i32 {
    %0 = nvvm.rcp.approx.ftz.f %f : f32
    %1 = nvvm.prmt #nvvm.permute_mode<default> %i, %i, %i : i32
    %2 = nvvm.prmt #nvvm.permute_mode<rc8> %i, %i : i32
    %3 = nvvm.dot.accumulate.4way %bytes <signed>, %bytes <unsigned>, %i : vector<4xi8>, vector<4xi8>
    %4 = nvvm.dot.accumulate.2way %shorts <unsigned>, %bytes <signed>, %i {b_hi = true} : vector<2xi16>, vector<4xi8>
    %5 = nvvm.convert.float.to.tf32 %f {rnd = #nvvm.fp_rnd_mode<rn>, sat = #nvvm.sat_mode<satfinite>, relu = true}
    %6 = nvvm.match.sync any %i, %l : i64 -> i32
    %7 = nvvm.match.sync all %i, %i : i32 -> !llvm.struct<(i32, i1)>
    %8 = nvvm.read.ptx.sreg.envreg31 : i32
    llvm.return %3 : i32
  }

  // CHECK: nvvm.cp.async.bulk.shared.cluster.shared.cta %arg3, %arg2, %arg2, %arg4 : <7>, <3>
  // PTX-SAME: cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster.L2::cache_hint
  // PTX-SAME: griddepcontrol.launch_dependents
  // PTX-SAME: mbarrier.arrive_drop
  // PTX-SAME: mbarrier.try_wait.parity
  // PTX-SAME: fence.proxy.tensormap::generic.acquire.gpu
  llvm.func @copies(%any: !llvm.ptr, %global: !llvm.ptr<1>, %shared: !llvm.ptr<3>, %far: !llvm.ptr<7>, %i: i32, %l: i64, %s: i16) {
    nvvm.cp.async.bulk.prefetch %global, %i l2_cache_hint = %l : !llvm.ptr<1>
    nvvm.cp.async.bulk.shared.cluster.global %far, %global, %shared, %i multicast_mask = %s l2_cache_hint = %l : !llvm.ptr<7>, !llvm.ptr<1>
    nvvm.cp.async.bulk.shared.cluster.global %shared, %global, %shared, %i : !llvm.ptr<3>, !llvm.ptr<1>
    nvvm.cp.async.bulk.shared.cluster.shared.cta %far, %shared, %shared, %i : !llvm.ptr<7>, !llvm.ptr<3>
    nvvm.cp.async.bulk.global.shared.cta %global, %shared, %i l2_cache_hint = %l byte_mask = %s : !llvm.ptr<1>, !llvm.ptr<3>
    nvvm.st.bulk %shared, size = %l : !llvm.ptr<3>
    nvvm.st.bulk %any, size = %l, init = 0 : !llvm.ptr
    %0 = nvvm.mapa %shared, %i : !llvm.ptr<3> -> !llvm.ptr<7>
    %1 = nvvm.mapa %any, %i : !llvm.ptr -> !llvm.ptr
    nvvm.griddepcontrol wait
    nvvm.griddepcontrol launch_dependents
    nvvm.mbarrier.expect_tx %shared, %i : !llvm.ptr<3>, i32
    nvvm.mbarrier.complete_tx %far, %i {scope = #nvvm.mem_scope<cluster>} : !llvm.ptr<7>, i32
    %2 = nvvm.mbarrier.arrive_drop %shared, %i : !llvm.ptr<3> -> i64
    nvvm.mbarrier.arrive_drop %any : !llvm.ptr
    nvvm.mbarrier.arrive_drop.expect_tx %far, %i {relaxed = true} : !llvm.ptr<7>, i32
    %3 = nvvm.mbarrier.arrive_drop.nocomplete %shared, %i : !llvm.ptr<3>, i32 -> i64
    %4 = nvvm.mbarrier.try_wait %shared, %i, %i : !llvm.ptr<3>, i32, i32 -> i1
    %5 = nvvm.mbarrier.try_wait %any, %l {scope = #nvvm.mem_scope<cluster>} : !llvm.ptr, i64 -> i1
    %c128 = llvm.mlir.constant(128 : i32) : i32
    nvvm.fence.proxy.acquire #nvvm.mem_scope<gpu> %any, %c128
    nvvm.fence.proxy.release #nvvm.mem_scope<sys>
    llvm.return
  }
}
