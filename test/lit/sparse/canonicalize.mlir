// RUN: pyopt %s --canonicalize | filecheck %s

#Blocks = #sparse_tensor.encoding<{ map = (i, j) -> (i floordiv 3 : dense, j : compressed, i mod 3 : dense) }>
#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>

// CHECK-LABEL: @folds
// CHECK: return %arg0, %c4, %arg1, %arg2, %arg2
func.func @folds(%t: tensor<12x?xf32, #Blocks>, %i: index, %j: index)
    -> (tensor<12x?xf32, #Blocks>, index, index, index, index) {
  %c0 = arith.constant 0 : index
  %same = sparse_tensor.convert %t : tensor<12x?xf32, #Blocks> to tensor<12x?xf32, #Blocks>
  %size = sparse_tensor.lvl %t, %c0 : tensor<12x?xf32, #Blocks>
  %l:3 = sparse_tensor.crd_translate dim_to_lvl [%i, %j] as #Blocks : index, index, index
  %d:2 = sparse_tensor.crd_translate lvl_to_dim [%l#0, %l#1, %l#2] as #Blocks : index, index
  %0 = sparse_tensor.storage_specifier.init : !sparse_tensor.storage_specifier<#V>
  %1 = sparse_tensor.storage_specifier.set %0 val_mem_sz with %j : !sparse_tensor.storage_specifier<#V>
  %2 = sparse_tensor.storage_specifier.set %1 lvl_sz at 0 with %i : !sparse_tensor.storage_specifier<#V>
  %count = sparse_tensor.storage_specifier.get %2 val_mem_sz : !sparse_tensor.storage_specifier<#V>
  return %same, %size, %d#0, %d#1, %count : tensor<12x?xf32, #Blocks>, index, index, index, index
}
