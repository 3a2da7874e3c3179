// RUN: pyopt %s --linalg-generalize-named-ops --sparse-reinterpret-map --sparsification --sparse-tensor-conversion | filecheck %s

#DCSR = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed, j : compressed)}>
!Few = tensor<64x64xf32, #DCSR>
!Many = tensor<4096x4096xf32, #DCSR>

// A kernel comes by each row once, so it can allocate on the stack in its loop if they are few.
// CHECK-LABEL: @few_rows
// CHECK: scf.for
// CHECK: memref.alloca
// CHECK: call @expInsertF32
func.func @few_rows(%a: !Few) -> !Few {
  %new = tensor.empty() : !Few
  %r = linalg.matmul ins(%a, %a : !Few, !Few) outs(%new : !Few) -> !Few
  return %r : !Few
}

// CHECK-LABEL: @many_rows
// CHECK: scf.for
// CHECK-NOT: memref.alloca
// CHECK: call @expInsertF32
func.func @many_rows(%a: !Many) -> !Many {
  %new = tensor.empty() : !Many
  %r = linalg.matmul ins(%a, %a : !Many, !Many) outs(%new : !Many) -> !Many
  return %r : !Many
}
