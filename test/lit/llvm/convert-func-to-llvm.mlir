// RUN: pyopt %s --convert-func-to-llvm | filecheck %s
// RUN: pyopt %s --convert-func-to-llvm=index-bitwidth=32 | filecheck %s --check-prefix=NARROW
// RUN: pyopt %s --convert-func-to-llvm=use-bare-ptr-memref-call-conv | filecheck %s --check-prefix=BARE
// RUN: pyopt %s --llvm-request-c-wrappers --convert-func-to-llvm | filecheck %s --check-prefix=C

// CHECK: llvm.func @fixed(!llvm.ptr, !llvm.ptr, i64, i64, i64, i64) -> !llvm.struct<(i1, i64)>
// NARROW: llvm.func @fixed(!llvm.ptr, !llvm.ptr, i32, i32, i32, i32) -> !llvm.struct<(i1, i32)>
// BARE: llvm.func @fixed(!llvm.ptr, i64) -> !llvm.struct<(i1, i64)>
// C: llvm.func private @fixed(
// C: llvm.call @_mlir_ciface_fixed(%{{.*}}, %{{.*}}, %arg5) : (!llvm.ptr, !llvm.ptr, i64) -> ()
func.func private @fixed(memref<4xf32>, index) -> (i1, index)

// A pointer alone cannot describe a dynamic shape.
// CHECK: llvm.func @dynamic(
// BARE: func.func private @dynamic(memref<?xf32>)
func.func private @dynamic(memref<?xf32>)

// CHECK: func.func private @on_tensors(tensor<4xf32>)
func.func private @on_tensors(tensor<4xf32>)

// CHECK-LABEL: llvm.func @caller
// CHECK: %[[PAIR:.*]] = llvm.call @fixed(
// CHECK: %[[N:.*]] = llvm.extractvalue %[[PAIR]][1]
// CHECK-NEXT: builtin.unrealized_conversion_cast %[[N]] : i64 to index
// CHECK-NEXT: arith.muli
// C: llvm.func @_mlir_ciface_caller(%arg0: !llvm.ptr, %arg1: i64) -> i64
func.func @caller(%m: memref<4xf32>, %i: index) -> index {
  %ok, %n = call @fixed(%m, %i) : (memref<4xf32>, index) -> (i1, index)
  %square = arith.muli %n, %n : index
  return %square : index
}

// The descriptor of an unranked memref outlives the function on the heap.
// CHECK-LABEL: llvm.func @unranked
// CHECK: llvm.call @malloc
// CHECK: "llvm.intr.memcpy"
func.func @unranked(%m: memref<*xf32>) -> memref<*xf32> {
  return %m : memref<*xf32>
}
