// RUN: pyopt %s --sparse-tensor-codegen | filecheck %s
// RUN: pyopt %s --sparse-tensor-codegen='enable-buffer-initialization create-sparse-deallocs=false' | filecheck %s --check-prefix=OPTIONS
// RUN: pyopt %s --sparse-tensor-codegen --sparse-buffer-rewrite --sparse-storage-specifier-to-llvm | filecheck %s --check-prefix=LOWERED
// RUN: pyopt %s --sparse-tensor-conversion | filecheck %s --check-prefix=LIBRARY

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>

// CHECK-LABEL: func.func @short_lived
// CHECK-NOT: linalg.fill
// CHECK: sparse_tensor.push_back
// CHECK-COUNT-3: memref.dealloc
// OPTIONS-LABEL: func.func @short_lived
// OPTIONS-COUNT-3: linalg.fill
// OPTIONS-NOT: memref.dealloc
// OPTIONS: return
// LOWERED-NOT: sparse_tensor
// LIBRARY-LABEL: func.func @short_lived
// LIBRARY: %[[A:.*]] = call @newSparseTensor
// LIBRARY-NEXT: call @delSparseTensor(%[[A]])
func.func @short_lived() {
  %a = tensor.empty() : tensor<3x5xf32, #CSR>
  bufferization.dealloc_tensor %a : tensor<3x5xf32, #CSR>
  return
}

// CHECK-LABEL: func.func @branches
// CHECK-NEXT: cf.cond_br %arg4, ^bb1(%arg0, %arg1, %arg2, %arg3 : {{.*}}), ^bb2(%arg5 : index)
// CHECK: storage_specifier.get %{{.*}} val_mem_sz
// LOWERED-LABEL: func.func @branches
// LOWERED-SAME: %arg3: !llvm.struct<(array<2 x i64>, array<3 x i64>)>
// LOWERED: llvm.extractvalue %{{.*}}[1, 2]
// LIBRARY-LABEL: func.func @branches(%arg0: !llvm.ptr
// LIBRARY: call @sparseValuesF32
func.func @branches(%a: tensor<3x5xf32, #CSR>, %c: i1, %n: index) -> index {
  cf.cond_br %c, ^count(%a : tensor<3x5xf32, #CSR>), ^done(%n : index)
^count(%b: tensor<3x5xf32, #CSR>):
  %count = sparse_tensor.number_of_entries %b : tensor<3x5xf32, #CSR>
  cf.br ^done(%count : index)
^done(%r: index):
  return %r : index
}

// The scratch arrays are made once, and freed after the loop.
// CHECK-LABEL: func.func @rows
// CHECK: memref.alloc(%{{.*}}) : memref<?xi1>
// CHECK: scf.for
// CHECK: sparse_tensor.sort
// CHECK: call @_insert_dense_compressed_3_5_f32_0_0
// LIBRARY-LABEL: func.func @rows
// LIBRARY: memref.alloca
// LIBRARY-NEXT: scf.for
// LIBRARY-NOT: memref.alloca
// LIBRARY: call @expInsertF32
// LIBRARY: }
// LIBRARY-COUNT-3: memref.dealloc
func.func @rows(%a: tensor<3x5xf32, #CSR>, %from: index, %to: index, %step: index) {
  %r = scf.for %i = %from to %to step %step iter_args(%t = %a) -> tensor<3x5xf32, #CSR> {
    %values, %filled, %added, %count = sparse_tensor.expand %a
      : tensor<3x5xf32, #CSR> to memref<?xf32>, memref<?xi1>, memref<?xindex>
    %more = sparse_tensor.compress %values, %filled, %added, %count into %t[%i]
      : memref<?xf32>, memref<?xi1>, memref<?xindex>, tensor<3x5xf32, #CSR>
    scf.yield %more : tensor<3x5xf32, #CSR>
  }
  return
}
