// RUN: pyopt %s --convert-math-to-llvm --convert-arith-to-llvm --convert-index-to-llvm --convert-ub-to-llvm \
// RUN:   | filecheck %s --check-prefixes=CHECK,DEFAULT
// RUN: pyopt %s --convert-math-to-llvm=approximate-log1p=false --convert-arith-to-llvm=index-bitwidth=32 \
// RUN:   --convert-index-to-llvm=index-bitwidth=32 --convert-ub-to-llvm=index-bitwidth=32 \
// RUN:   | filecheck %s --check-prefixes=CHECK,OPTIONS

// CHECK-LABEL: @flags
// CHECK: llvm.mul %arg0, %arg0 overflow<nuw> {note} : i8
// CHECK: llvm.intr.cos(%arg1) {fastmathFlags = #llvm.fastmath<nnan, reassoc>}
// CHECK: llvm.intr.experimental.constrained.fptrunc %arg1 towardzero ignore
func.func @flags(%n: i8, %x: f64) {
  %0 = arith.muli %n, %n overflow<nuw> {note} : i8
  %1 = math.cos %x fastmath<reassoc,nnan> : f64
  %2 = arith.truncf %x toward_zero : f64 to f32
  return
}

// CHECK-LABEL: @index_width
// DEFAULT: llvm.sext %arg0 : i32 to i64
// DEFAULT: llvm.mlir.constant(64 : i64)
// DEFAULT: llvm.mlir.poison : i64
// OPTIONS-NOT: llvm.sext
// OPTIONS: llvm.mlir.constant(32 : i32)
// OPTIONS: llvm.mlir.poison : i32
func.func @index_width(%n: i32) -> (index, index, index) {
  %0 = arith.index_cast %n : i32 to index
  %1 = index.sizeof
  %2 = ub.poison : index
  return %0, %1, %2 : index, index, index
}

// CHECK-LABEL: @log1p
// DEFAULT: llvm.intr.log
// OPTIONS: math.log1p
func.func @log1p(%x: f32) -> f32 {
  %0 = math.log1p %x : f32
  return %0 : f32
}

// CHECK-LABEL: @row_by_row
// CHECK-COUNT-3: llvm.intr.ctlz
func.func @row_by_row(%v: vector<3x4xi16>) -> vector<3x4xi16> {
  %0 = math.ctlz %v : vector<3x4xi16>
  return %0 : vector<3x4xi16>
}

// CHECK-LABEL: @llvm_has_no_such_op
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: arith.addf
// CHECK-NEXT: math.fpowi
// CHECK-NEXT: arith.index_cast
func.func @llvm_has_no_such_op(%x: f8E4M3, %t: tensor<2xf32>, %v: vector<2xf32>, %n: vector<2xi32>, %m: memref<2xi8>) {
  %0 = arith.mulf %x, %x : f8E4M3
  %1 = arith.addf %t, %t : tensor<2xf32>
  %2 = math.fpowi %v, %n : vector<2xf32>, vector<2xi32>
  %3 = arith.index_cast %m : memref<2xi8> to memref<2xindex>
  return
}
