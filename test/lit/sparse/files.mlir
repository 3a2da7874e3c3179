// RUN: printf '2 3 0.5\n1 1 4\n' > %t.tns
// RUN: env TENSOR0=%t.tns TENSOR1= pyopt-run %s | filecheck %s
// RUN: printf '2 3 0.5\n1 one 4\n' > %t.tns
// RUN: ! env TENSOR0=%t.tns pyopt-run %s 2> %t.err
// RUN: filecheck %s --check-prefix=MALFORMED < %t.err
// RUN: ! env -u TENSOR0 pyopt-run %s 2> %t.err
// RUN: filecheck %s --check-prefix=UNSET < %t.err

// CHECK: 2 2
// CHECK-NEXT: 2 3
// CHECK-NEXT: 1 1 4.0
// CHECK-NEXT: 2 3 0.5
// MALFORMED: .tns:2:1: error: expected 2 coordinates and a value
// UNSET: error: the program reads the file that $TENSOR0 names

#CSC = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed)}>

func.func private @getTensorFilename(index) -> !llvm.ptr

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %from = call @getTensorFilename(%c0) : (index) -> !llvm.ptr
  %a = sparse_tensor.new %from : !llvm.ptr to tensor<?x?xbf16, #CSC>
  %to = call @getTensorFilename(%c1) : (index) -> !llvm.ptr
  sparse_tensor.out %a, %to : tensor<?x?xbf16, #CSC>, !llvm.ptr
  return
}
