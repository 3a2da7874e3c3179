// RUN: pyopt %s | pyopt --mlir-print-op-generic | pyopt | filecheck %s
// RUN: pyopt %s --convert-nvvm-to-llvm | filecheck %s --check-prefix=ASM
// RUN: pyopt %s --convert-to-llvm | filecheck %s --check-prefix=ASM

!sums = !llvm.struct<(f32, f32, f32, f32)>

gpu.module @hopper {
  // CHECK-LABEL: @registers
  llvm.func @registers() -> i32 {
    // CHECK: nvvm.read.ptx.sreg.tid.y range <i32, 0, 8> : i32
    %0 = nvvm.read.ptx.sreg.tid.y range <i32, 0, 8> : i32
    %1 = nvvm.read.ptx.sreg.cluster.ctarank : i32
    %2 = nvvm.read.ptx.sreg.clock64 : i64
    %3 = nvvm.read.ptx.sreg.globaltimer.lo : i32
    %4 = nvvm.read.ptx.sreg.dynamic.smem.size : i32
    %5 = nvvm.read.ptx.sreg.lanemask.lt : i32
    llvm.return %4 : i32
  }

  // CHECK-LABEL: @warps
  llvm.func @warps(%mask: i32, %x: f32, %p: i1) -> i32 {
    // CHECK: nvvm.shfl.sync down %arg0, %arg1, %arg0, %arg0 {return_value_and_is_valid} : f32 -> !llvm.struct<(f32, i1)>
    %0 = nvvm.shfl.sync down %mask, %x, %mask, %mask {return_value_and_is_valid} : f32 -> !llvm.struct<(f32, i1)>
    // CHECK: nvvm.redux.sync umax %arg0, %arg0 : i32 -> i32
    %1 = nvvm.redux.sync umax %mask, %mask : i32 -> i32
    %2 = nvvm.vote.sync ballot %mask, %p -> i32
    %3 = nvvm.elect.sync -> i1
    %4 = nvvm.elect.sync %mask -> i1
    nvvm.bar.warp.sync %mask : i32
    llvm.return %1 : i32
  }

  // CHECK-LABEL: @barriers
  // ASM-LABEL: @barriers
  llvm.func @barriers(%object: !llvm.ptr<3>, %n: i32, %p: i1) {
    nvvm.barrier0
    nvvm.barrier
    nvvm.barrier id = %n number_of_threads = %n
    // CHECK: nvvm.barrier #nvvm.reduction<or> %arg1 -> i32
    %any = nvvm.barrier #nvvm.reduction<or> %n -> i32
    %count = nvvm.barrier #nvvm.reduction<popc> %n -> i32
    // ASM: "bar.arrive 0, $0;", "r" %arg1
    nvvm.barrier.arrive number_of_threads = %n
    // ASM-NEXT: nvvm.mbarrier.init %arg0, %arg1 :
    nvvm.mbarrier.init %object, %n : !llvm.ptr<3>, i32
    // CHECK: nvvm.mbarrier.init %arg0, %arg1, predicate = %arg2 : !llvm.ptr<3>, i32, i1
    // ASM-NEXT: "@$2 mbarrier.init.shared.b64 [$0], $1;", "r,r,b" %arg0, %arg1, %arg2
    nvvm.mbarrier.init %object, %n, predicate = %p : !llvm.ptr<3>, i32, i1
    // ASM-NEXT: "@$2 mbarrier.arrive.expect_tx.shared.b64 _, [$0], $1;"
    nvvm.mbarrier.arrive.expect_tx %object, %n, predicate = %p : !llvm.ptr<3>, i32, i1
    // ASM-NEXT: mbarrier.try_wait.parity.shared.b64 P1, [$0], $1, $2;
    nvvm.mbarrier.try_wait.parity %object, %n, %n : !llvm.ptr<3>, i32, i32
    %state = nvvm.mbarrier.arrive %object {scope = #nvvm.mem_scope<cluster>} : !llvm.ptr<3> -> i64
    %early = nvvm.mbarrier.arrive.nocomplete %object, %n : !llvm.ptr<3>, i32 -> i64
    %done = nvvm.mbarrier.test.wait %object, %state : !llvm.ptr<3>, i64 -> i1
    nvvm.cp.async.mbarrier.arrive %object {noinc = true} : !llvm.ptr<3>
    nvvm.mbarrier.inval %object : !llvm.ptr<3>
    nvvm.cluster.arrive.relaxed {aligned}
    nvvm.cluster.wait
    nvvm.memory.barrier <gpu>
    nvvm.fence.sc.cluster
    nvvm.fence.mbarrier.init
    nvvm.fence.proxy {kind = #nvvm.proxy_kind<async.shared>, space = #nvvm.shared_space<cta>}
    // CHECK: nvvm.setmaxregister decrease 64
    nvvm.setmaxregister decrease 64
    nvvm.nanosleep %n
    nvvm.pmevent id = 3
    nvvm.pmevent mask = 40000
    llvm.return
  }

  // CHECK-LABEL: @copies
  // ASM-LABEL: @copies
  llvm.func @copies(%shared: !llvm.ptr<3>, %global: !llvm.ptr<1>, %map: !llvm.ptr, %i: i32, %hint: i64, %p: i1) {
    nvvm.cp.async.shared.global %shared, %global, 16, cache = cg, %i : !llvm.ptr<3>, !llvm.ptr<1>, i32
    nvvm.cp.async.commit.group
    nvvm.cp.async.wait.group 1
    // ASM: "@$6 cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint [$0], [$1, {$2,$3} ], [$4], $5;"
    nvvm.cp.async.bulk.tensor.shared.cluster.global %shared, %map, %shared, box[%i, %i] l2_cache_hint = %hint predicate = %p : !llvm.ptr<3>, !llvm.ptr
    // CHECK: box[%arg3] l2_cache_hint = %arg4, predicate = %arg5 : !llvm.ptr, <3>
    // ASM: "@$4 cp.async.bulk.tensor.1d.global.shared::cta.bulk_group.L2::cache_hint [$0, {$2} ], [$1], $3;"
    nvvm.cp.async.bulk.tensor.global.shared.cta %map, %shared, box[%i] l2_cache_hint = %hint, predicate = %p : !llvm.ptr, !llvm.ptr<3>
    nvvm.cp.async.bulk.commit.group
    nvvm.cp.async.bulk.wait_group 0 {read}
    // CHECK: nvvm.prefetch level = L2, evict_priority = evict_last, %arg1 : !llvm.ptr<1>
    nvvm.prefetch level = L2, evict_priority = evict_last, %global : !llvm.ptr<1>
    nvvm.prefetch tensormap, %map, predicate = %p : !llvm.ptr, i1
    llvm.return
  }

  // ASM-LABEL: @product
  llvm.func @product(%a: i64, %b: i64, %c: !sums) -> !sums {
    nvvm.wgmma.fence.aligned
    // CHECK: <m = 64, n = 8, k = 16>, D[<f32>, <one>], A[<bf16>, <neg>, <row>], B[<bf16>, <one>, <row>]
    // ASM: m64n8k16.f32.bf16.bf16 {$0, $1, $2, $3}, $8, $9, p, $11, $12, $13, $14;
    // ASM-SAME: "=f,=f,=f,=f,0,1,2,3,l,l,n,n,n,n,n"
    %d = nvvm.wgmma.mma_async %a, %b, %c, <m = 64, n = 8, k = 16>, D[<f32>, <one>],
        A[<bf16>, <neg>, <row>], B[<bf16>, <one>, <row>] : !sums -> !sums
    nvvm.wgmma.commit.group.sync.aligned
    nvvm.wgmma.wait.group.sync.aligned 0
    llvm.return %d : !sums
  }

  // The predicate is numbered after the outputs, and a tied input comes last. Only later ops see
  // the changed value.
  // ASM-LABEL: @accumulate
  llvm.func @accumulate(%total: f32, %x: f32, %p: i1) -> f32 {
    // ASM-NEXT: %0 = llvm.fneg %arg0
    %before = llvm.fneg %total : f32
    // ASM-NEXT: %1 = llvm.inline_asm {{.*}} "@$2 add.f32 $0, $0, $1;", "=f,f,b,0" %arg1, %arg2, %arg0
    nvvm.inline_ptx "add.f32 {$rw0}, {$rw0}, {$r0};" ro(%x : f32) rw(%total : f32), predicate = %p
    // ASM-NEXT: llvm.fmul %0, %1
    %result = llvm.fmul %before, %total : f32
    llvm.return %result : f32
  }
}
