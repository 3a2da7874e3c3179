// RUN: ! pyopt %s --convert-vector-to-llvm 2> %t
// RUN: filecheck %s < %t
// RUN: ! pyopt %s --convert-func-to-llvm=index-bitwidth=99999999999 2> %t
// RUN: filecheck %s --check-prefix=WIDTH < %t

// CHECK: error: {{.*}}cannot list 2000000000 elements one by one
// WIDTH: error: {{.*}}integer bitwidth is limited to 16777215 bits
func.func @mask(%n: index) -> vector<2000000000xi1> {
  %m = vector.create_mask %n : vector<2000000000xi1>
  return %m : vector<2000000000xi1>
}

// RUN: ! pyopt %s --sparse-buffer-rewrite 2> %t
// RUN: filecheck %s --check-prefix=SORT < %t
// SORT: error: {{.*}}cannot list 4000000001 elements one by one
func.func @sort(%n: index, %records: memref<?xindex>) {
  sparse_tensor.sort quick_sort %n, %records {perm_map = affine_map<(i) -> (i)>, ny = 4000000000 : index} : memref<?xindex>
  return
}
