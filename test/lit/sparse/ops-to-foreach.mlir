// RUN: pyopt %s --stage-sparse-ops | filecheck %s --check-prefix=STAGED
// RUN: pyopt %s --stage-sparse-ops --lower-sparse-ops-to-foreach | filecheck %s
// RUN: pyopt %s --lower-sparse-ops-to-foreach='enable-convert=false enable-runtime-library=false' | filecheck %s --check-prefix=OPTIONS
// RUN: pyopt %s --lower-sparse-ops-to-foreach --remarks-filter-missed='.*' 2>&1 | filecheck %s --check-prefix=UNSTAGED

#CSR = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#CSC = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed)}>

// UNSTAGED: its entries need a sort; run --stage-sparse-ops first
// UNSTAGED: sparse_tensor.convert
// STAGED-LABEL: @transpose
// STAGED-NEXT: %[[LIST:.*]] = sparse_tensor.convert %arg0
// STAGED-NEXT: %[[SORTED:.*]] = sparse_tensor.reorder_coo hybrid_quick_sort %[[LIST]]
// STAGED-NEXT: sparse_tensor.convert %[[SORTED]]
// STAGED-NEXT: bufferization.dealloc_tensor %[[SORTED]]
func.func @transpose(%a: tensor<3x5xf32, #CSR>) -> tensor<3x5xf32, #CSC> {
  %r = sparse_tensor.convert %a : tensor<3x5xf32, #CSR> to tensor<3x5xf32, #CSC>
  return %r : tensor<3x5xf32, #CSC>
}

// STAGED-LABEL: @compress
// STAGED-NOT: reorder_coo
// CHECK-LABEL: @compress
// CHECK: sparse_tensor.foreach in %arg0
// CHECK: arith.cmpf une
// CHECK: arith.extf
// CHECK: tensor.insert
// CHECK: sparse_tensor.load %{{.*}} hasInserts
// OPTIONS-LABEL: @compress
// OPTIONS-NEXT: sparse_tensor.convert
func.func @compress(%a: tensor<3x5xf32>) -> tensor<3x5xf64, #CSR> {
  %r = sparse_tensor.convert %a : tensor<3x5xf32> to tensor<3x5xf64, #CSR>
  return %r : tensor<3x5xf64, #CSR>
}

// STAGED-LABEL: @nothing
// STAGED-NEXT: %[[NEW:.*]] = bufferization.alloc_tensor
// STAGED-NEXT: %[[DONE:.*]] = sparse_tensor.load %[[NEW]] hasInserts
// STAGED-NEXT: sparse_tensor.positions %[[DONE]]
func.func @nothing() -> memref<?xindex> {
  %a = bufferization.alloc_tensor() : tensor<3x5xf32, #CSR>
  %r = sparse_tensor.positions %a {level = 1 : index} : tensor<3x5xf32, #CSR> to memref<?xindex>
  return %r : memref<?xindex>
}

// CHECK-LABEL: @copy_file
// CHECK: %[[READ:.*]] = sparse_tensor.new
// CHECK: call @createSparseTensorWriter(%arg1)
// CHECK: sparse_tensor.foreach in %[[READ]]
// CHECK: call @outSparseTensorWriterNextF32
// CHECK: call @delSparseTensorWriter
// OPTIONS-LABEL: @copy_file
// OPTIONS: %[[LIST:.*]] = sparse_tensor.new
// OPTIONS-NEXT: sparse_tensor.convert %[[LIST]]
func.func @copy_file(%from: !llvm.ptr, %to: !llvm.ptr) {
  %a = sparse_tensor.new %from : !llvm.ptr to tensor<3x5xf32, #CSR>
  sparse_tensor.out %a, %to : tensor<3x5xf32, #CSR>, !llvm.ptr
  return
}
