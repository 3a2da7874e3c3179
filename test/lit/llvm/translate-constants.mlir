// RUN: pyopt-translate --mlir-to-llvmir --split-input-file %s | filecheck %s

llvm.mlir.global internal @table(dense<1> : tensor<4xi32>) : !llvm.array<4 x i32>

// CHECK-LABEL: define void @folded(ptr %0) {
llvm.func @folded(%p: !llvm.ptr) {
  %three = llvm.mlir.constant(3 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %table = llvm.mlir.addressof @table : !llvm.ptr
  // CHECK-NEXT: store i64 36, ptr %0, align 4
  %nine = llvm.mul %three, %three : i64
  %end = llvm.getelementptr %null[%nine] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %bytes = llvm.ptrtoint %end : !llvm.ptr to i64
  llvm.store %bytes, %p : i64, !llvm.ptr
  // CHECK-NEXT: store float 9.000000e+00, ptr getelementptr inbounds nuw (i8, ptr @table, i64 12), align 4
  %last = llvm.getelementptr %table[%three] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %x = llvm.sitofp %nine : i64 to f32
  llvm.store %x, %last : f32, !llvm.ptr
  // Two insertions into one constant do not see each other.
  // CHECK-NEXT: store [2 x i64] [i64 3, i64 9], ptr %0
  // CHECK-NEXT: store [2 x i64] [i64 3, i64 poison], ptr %0
  %none = llvm.mlir.poison : !llvm.array<2 x i64>
  %half = llvm.insertvalue %three, %none[0] : !llvm.array<2 x i64>
  %both = llvm.insertvalue %nine, %half[1] : !llvm.array<2 x i64>
  llvm.store %both, %p : !llvm.array<2 x i64>, !llvm.ptr
  llvm.store %half, %p : !llvm.array<2 x i64>, !llvm.ptr
  // CHECK-NEXT: store <2 x i64> splat (i64 3), ptr %0, align 16
  %empty = llvm.mlir.poison : vector<2xi64>
  %first = llvm.mlir.constant(0 : i32) : i32
  %one = llvm.insertelement %three, %empty[%first : i32] : vector<2xi64>
  %all = llvm.shufflevector %one, %empty [0, 0] : vector<2xi64>
  %same = llvm.bitcast %p : !llvm.ptr to !llvm.ptr
  llvm.store %all, %same : vector<2xi64>, !llvm.ptr
  llvm.return
}

// Its size depends on the target, which is not known.
// CHECK: ret ptr getelementptr ({ i32, i64 }, ptr null, i32 1)
llvm.func @padded() -> !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
  llvm.return %end : !llvm.ptr
}

// -----

// CHECK: load i64, ptr inttoptr (i64 16 to ptr), align 8
module attributes {llvm.data_layout = "e-i64:64"} {
  llvm.func @known() -> i64 {
    %null = llvm.mlir.zero : !llvm.ptr
    %end = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i32, i64)>
    %x = llvm.load %end : !llvm.ptr -> i64
    llvm.return %x : i64
  }
}
