// RUN: pyopt %s | pyopt --mlir-print-op-generic | pyopt | filecheck %s

gpu.module @cdna {
  llvm.func @lanes(%x: i32, %p: i1) -> i64 {
    // CHECK: rocdl.workitem.id.z range <i32, 0, 4> : i32
    %0 = rocdl.workitem.id.z range <i32, 0, 4> : i32
    %1 = rocdl.grid.dim.y : i32
    %2 = rocdl.wavefrontsize : i32
    // CHECK: rocdl.ds_bpermute %0, %1 : (i32, i32) -> i32
    %3 = rocdl.ds_bpermute %0, %1 : (i32, i32) -> i32
    // CHECK: rocdl.permlane32.swap %3, %2, false, true : (i32, i32) -> <(i32, i32)>
    %4 = rocdl.permlane32.swap %3, %2, 0, 1 : (i32, i32) -> !llvm.struct<(i32, i32)>
    %5 = rocdl.readlane %x, %3 : (i32, i32) -> i32
    %6 = rocdl.readfirstlane %5 : i32
    // CHECK: rocdl.s.waitcnt 0
    rocdl.s.waitcnt 0
    rocdl.s.setprio 1
    rocdl.s.sleep 2
    rocdl.s.nop 3
    rocdl.sched.barrier 0
    rocdl.s.barrier
    rocdl.barrier
    %7 = rocdl.ballot %p : i64
    llvm.return %7 : i64
  }
}
