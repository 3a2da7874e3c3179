// RUN: pyopt %s | pyopt | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

// CHECK: #loop_unroll = #llvm.loop_unroll<count = 4 : i32>
// CHECK: #loop_annotation = #llvm.loop_annotation<unroll = #loop_unroll, mustProgress = true>
#hints = #llvm.loop_annotation<mustProgress = true, unroll = <count = 4 : i32>>
// CHECK: #tbaa_type_desc = #llvm.tbaa_type_desc<id = "flag", members = {<#tbaa_root, 0>}>
#flag = #llvm.tbaa_type_desc<id = "flag", members = {<#llvm.tbaa_root, 0>}>

// CHECK: llvm.mlir.global private unnamed_addr constant @greeting("hi\00") {addr_space = 0 : i32}
llvm.mlir.global private unnamed_addr constant @greeting("hi\00")
// CHECK: llvm.mlir.global external @table() {addr_space = 3 : i32} : !llvm.array<4 x ptr> {
llvm.mlir.global @table() {addr_space = 3 : i32} : !llvm.array<4 x !llvm.ptr> {
  %0 = llvm.mlir.zero : !llvm.array<4 x ptr>
  llvm.return %0 : !llvm.array<4 x ptr>
}

// CHECK: llvm.func @types(!llvm.struct<"node", (ptr<1>, struct<packed (i8, f80)>)>, !llvm.struct<"hidden", opaque>, vector<2x!llvm.ptr>)
llvm.func @types(!llvm.struct<"node", (ptr<1>, struct<packed (i8, f80)>)>, !llvm.struct<"hidden", opaque>, vector<2x!llvm.ptr>)
// CHECK: llvm.func @printf(!llvm.ptr {llvm.readonly}, ...) -> i32
llvm.func @printf(!llvm.ptr {llvm.readonly}, ...) -> i32

// CHECK-LABEL: llvm.func internal fastcc @scalars
llvm.func internal fastcc @scalars(%i: i32, %x: f64) -> i1 {
  // CHECK: llvm.mul %arg0, %arg0 overflow<nsw, nuw> : i32
  %0 = llvm.mul %i, %i overflow<nuw, nsw> : i32
  // CHECK: llvm.ashr exact %0, %arg0 : i32
  %1 = llvm.ashr exact %0, %i : i32
  // CHECK: llvm.uitofp nneg %1 : i32 to f64
  %2 = llvm.uitofp nneg %1 : i32 to f64
  // CHECK: llvm.intr.fma(%2, %arg1, %arg1) {fastmathFlags = #llvm.fastmath<nnan, reassoc>} : (f64, f64, f64) -> f64
  %3 = llvm.intr.fma(%2, %x, %x) {fastmathFlags = #llvm.fastmath<reassoc, nnan>} : (f64, f64, f64) -> f64
  // CHECK: llvm.fcmp "ult" %3, %arg1 : f64
  %4 = llvm.fcmp "ult" %3, %x : f64
  llvm.return %4 : i1
}

// CHECK-LABEL: llvm.func @memory
llvm.func @memory(%n: i64, %v: vector<4xf32>, %m: vector<4xi1>) {
  // CHECK: llvm.alloca %arg0 x !llvm.struct<(i32, f32)> {alignment = 16 : i64} : (i64) -> !llvm.ptr
  %p = llvm.alloca %n x !llvm.struct<(i32, f32)> {alignment = 16} : (i64) -> !llvm.ptr
  // CHECK: llvm.getelementptr inbounds|nuw %0[%arg0, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i32, f32)>
  %q = llvm.getelementptr nuw|inbounds %p[%n, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i32, f32)>
  // CHECK: llvm.load volatile %1 atomic syncscope("agent") acquire {alignment = 4 : i64} : !llvm.ptr -> f32
  %x = llvm.load volatile %q atomic syncscope("agent") acquire {alignment = 4} : !llvm.ptr -> f32
  // CHECK: llvm.cmpxchg weak %0, %arg0, %arg0 seq_cst monotonic : !llvm.ptr, i64
  %r = llvm.cmpxchg weak %p, %n, %n seq_cst monotonic : !llvm.ptr, i64
  // CHECK: llvm.extractvalue %3[1] : !llvm.struct<(i64, i1)>
  %stored = llvm.extractvalue %r[1] : !llvm.struct<(i64, i1)>
  // CHECK: llvm.intr.masked.store %arg1, %0, %arg2 {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  llvm.intr.masked.store %v, %p, %m {alignment = 4 : i32} : vector<4xf32>, vector<4xi1> into !llvm.ptr
  llvm.return
}

// CHECK-LABEL: llvm.func @hints
llvm.func @hints(%p: !llvm.ptr) {
  // CHECK: llvm.load %arg0 {tbaa = [#tbaa_tag]} : !llvm.ptr -> i1
  %0 = llvm.load %p {tbaa = [#llvm.tbaa_tag<base_type = #flag, access_type = #flag, offset = 0>]} : !llvm.ptr -> i1
  // CHECK: llvm.intr.expect.with.probability %0, %0, 2.500000e-01 : i1
  %1 = llvm.intr.expect.with.probability %0, %0, 0.25 : i1
  // CHECK: llvm.dso_local_equivalent @printf : !llvm.ptr
  %2 = llvm.dso_local_equivalent @printf : !llvm.ptr
  // CHECK: llvm.intr.ubsantrap <{failureKind = 3 : i8}>
  llvm.intr.ubsantrap <{failureKind = 3 : i8}>
  llvm.return
}

// CHECK-LABEL: llvm.func @control
llvm.func @control(%i: i8, %f: !llvm.ptr) attributes {personality = @printf} {
  // CHECK: llvm.call @printf(%arg1, %arg0) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i8) -> i32
  %0 = llvm.call @printf(%f, %i) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i8) -> i32
  // CHECK: llvm.switch %arg0 : i8, ^bb1 [
  // CHECK-NEXT: -1: ^bb2(%0 : i32)
  llvm.switch %i : i8, ^loop [255: ^call(%0 : i32)]
^loop:
  // CHECK: llvm.br ^bb1 {loop_annotation = #loop_annotation}
  llvm.br ^loop {loop_annotation = #hints}
^call(%x: i32):
  // CHECK: llvm.invoke %arg1(%1) to ^bb1 unwind ^bb3 ["tag"(%1 : i32)] : !llvm.ptr, (i32) -> ()
  llvm.invoke %f(%x) to ^loop unwind ^caught ["tag"(%x : i32)] : !llvm.ptr, (i32) -> ()
^caught:
  // CHECK: llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  %e = llvm.landingpad cleanup : !llvm.struct<(ptr, i32)>
  llvm.resume %e : !llvm.struct<(ptr, i32)>
}
