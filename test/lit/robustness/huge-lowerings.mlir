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
