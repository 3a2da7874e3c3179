// RUN: pyopt %s | pyopt | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

// CHECK-DAG: (d0 floordiv 3 : dense, d1 : compressed, d0 mod 3 : dense), posWidth = 16, crdWidth = 8 }>
#Blocks = #sparse_tensor.encoding<{
  map = {a, b, c} (i = a * 3 + c, j = b) -> (a = i floordiv 3 : dense, b = j : compressed, c = i mod 3 : dense),
  crdWidth = 8, posWidth = 16 }>
// CHECK-DAG: (d0 : batch, d1 : loose_compressed(nonunique, nonordered), d2 : singleton(soa)), explicitVal = 1 : i32 }>
#Lists = #sparse_tensor.encoding<{
  map = (b, i, j) -> (b : batch, i : loose_compressed(nonordered, nonunique), j : singleton(soa)),
  explicitVal = 1 : i32 }>
// CHECK-DAG: (d0 : #sparse_tensor<slice(1, ?, 2)>) -> (d0 : compressed)
#Slice = #sparse_tensor.encoding<{ map = (i : #sparse_tensor<slice(1, ?, 2)>) -> (i : compressed) }>
// CHECK-DAG: (d0 floordiv 4 : dense, d0 mod 4 : structured[2, 4])
#Half = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 4 : dense, i mod 4 : structured[2, 4]) }>
#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!V = tensor<5xf32, #V>
!Space = !sparse_tensor.iter_space<#V, lvls = 0>

func.func private @formats(tensor<6x2xf32, #Blocks>, tensor<2x2x2xi32, #Lists>, tensor<?xf32, #Slice>, tensor<8xf16, #Half>)

// CHECK-LABEL: @storage
// CHECK: sparse_tensor.storage_specifier.set %{{.*}} crd_mem_sz at 0 with %arg1
// CHECK: %outBuffer, %newSize = sparse_tensor.push_back inbounds %arg1, %{{.*}}, %arg2, %arg1 : index, memref<?xf32>, f32, index
// CHECK: sparse_tensor.sort heap_sort %arg1, %{{.*}} jointly %outBuffer
func.func @storage(%v: !V, %n: index, %x: f32) {
  %sizes = sparse_tensor.storage_specifier.init : !sparse_tensor.storage_specifier<#V>
  %new = sparse_tensor.storage_specifier.set %sizes crd_mem_sz at 0 with %n : !sparse_tensor.storage_specifier<#V>
  %values = sparse_tensor.values %v : !V to memref<?xf32>
  %keys = sparse_tensor.coordinates %v {level = 0 : index} : !V to memref<?xindex>
  %more, %size = sparse_tensor.push_back inbounds %n, %values, %x, %n : index, memref<?xf32>, f32, index
  sparse_tensor.sort heap_sort %n, %keys jointly %more {perm_map = affine_map<(i) -> (i)>} : memref<?xindex> jointly memref<?xf32>
  return
}

// CHECK-LABEL: @loops
// CHECK: sparse_tensor.coiterate (%0, %0) at(%arg3) iter_args(%arg2 = %arg1) : (
// CHECK-NEXT: case %arg4, %arg5 {
// CHECK: case _, %arg4 {
func.func @loops(%v: !V, %n: index) -> index {
  %space = sparse_tensor.extract_iteration_space %v lvls = 0 : !V -> !Space
  %last = sparse_tensor.coiterate (%space, %space) at(%i) iter_args(%old = %n) : (!Space, !Space) -> index
  case %a, %b { sparse_tensor.yield %i : index }
  case _, %b { sparse_tensor.yield %old : index }
  return %last : index
}
