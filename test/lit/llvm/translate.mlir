// RUN: pyopt-translate --mlir-to-llvmir %s | filecheck %s
// RUN: pyopt-translate -mlir-to-llvmir -o %t < %s
// RUN: filecheck %s < %t

// CHECK: %pair = type { i32, ptr }
// Names and strings stay text, whatever they hold.
// CHECK: @"a\22 = global i8 0\0A" = private constant [4 x i8] c"\22\\\0A\FF"
llvm.mlir.global private constant @"a\" = global i8 0\n"("\"\\\n\FF")
// CHECK: @floats = internal global [3 x float] [float 1.500000e+00, float 0x3FB99999A0000000, float 0x7FF8000000000000], align 64
llvm.mlir.global internal @floats(dense<[1.5, 0.1, 0x7FC00000]> : tensor<3xf32>) {alignment = 64} : !llvm.array<3 x f32>
// CHECK: @linked = global %pair { i32 7, ptr @floats }
llvm.mlir.global @linked() : !llvm.struct<"pair", (i32, ptr)> {
  %0 = llvm.mlir.undef : !llvm.struct<"pair", (i32, ptr)>
  %1 = llvm.mlir.constant(7 : i32) : i32
  %2 = llvm.mlir.addressof @floats : !llvm.ptr
  %3 = llvm.insertvalue %1, %0[0] : !llvm.struct<"pair", (i32, ptr)>
  %4 = llvm.insertvalue %2, %3[1] : !llvm.struct<"pair", (i32, ptr)>
  llvm.return %4 : !llvm.struct<"pair", (i32, ptr)>
}

// Both edges go to one block with different values, so the second needs a block of its own.
// CHECK: define i32 @choose(i1 %0, i32 %1) {
// CHECK-NEXT: br i1 %0, label %3, label %5
// CHECK: 3: ; preds = %5, %2
// CHECK-NEXT: %4 = phi i32 [ %6, %5 ], [ %1, %2 ]
// CHECK: %6 = phi i32 [ -1, %2 ]
llvm.func @choose(%c: i1, %x: i32) -> i32 {
  %0 = llvm.mlir.constant(-1 : i32) : i32
  llvm.cond_br %c, ^end(%x : i32), ^end(%0 : i32)
^end(%y: i32):
  llvm.return %y : i32
}

// CHECK: define <4 x float> @vectors(ptr noalias %0, <4 x i1> %1) {
// CHECK-NEXT: %3 = call <4 x float> @llvm.masked.load.v4f32.p0(ptr align 4 %0, <4 x i1> %1, <4 x float> poison)
// CHECK-NEXT: %4 = fmul nnan contract <4 x float> %3, splat (float 2.000000e+00)
// CHECK: ; Function Attrs: {{.*}} memory(argmem: read)
// CHECK-NEXT: declare <4 x float> @llvm.masked.load.v4f32.p0(ptr captures(none), <4 x i1>, <4 x float>) #0
// CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
// CHECK: !llvm.module.flags = !{!0}
llvm.func @vectors(%p: !llvm.ptr {llvm.noalias}, %m: vector<4xi1>) -> vector<4xf32> {
  %0 = llvm.intr.masked.load %p, %m {alignment = 4 : i32} : (!llvm.ptr, vector<4xi1>) -> vector<4xf32>
  %1 = llvm.mlir.constant(dense<2.0> : vector<4xf32>) : vector<4xf32>
  %2 = llvm.fmul %0, %1 {fastmathFlags = #llvm.fastmath<contract, nnan>} : vector<4xf32>
  llvm.return %2 : vector<4xf32>
}
