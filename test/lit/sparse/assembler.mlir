// RUN: pyopt %s --split-input-file --verify-diagnostics --sparse-assembler | filecheck %s
// RUN: pyopt %s --split-input-file --verify-diagnostics --sparse-assembler=direct-out | filecheck %s --check-prefix=DIRECT

#COO = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton)}>

// CHECK: func.func @same(%arg0: tensor<?xindex>, %arg1: tensor<?x2xindex>, %arg2: tensor<?xi8>, %arg3
// CHECK-SAME: llvm.emit_c_interface
// CHECK: sparse_tensor.assemble
// CHECK: sparse_tensor.disassemble
// CHECK: func.func private @_internal_same
// DIRECT: func.func @same({{.*}}) -> (memref<?xindex>, memref<?xindex>, memref<?xi8>)
// DIRECT: sparse_tensor.coordinates_buffer
func.func @same(%a: tensor<3x5xi8, #COO>) -> tensor<3x5xi8, #COO> attributes {llvm.emit_c_interface} {
  return %a : tensor<3x5xi8, #COO>
}

// CHECK: func.func private @caller
// CHECK-NEXT: call @_internal_same(%arg0)
func.func private @caller(%a: tensor<3x5xi8, #COO>) {
  %r = call @same(%a) : (tensor<3x5xi8, #COO>) -> tensor<3x5xi8, #COO>
  return
}

// -----

#List = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
// expected-error @below {{its arrays do not give its shape}}
func.func @dynamic(%a: tensor<?xi8, #List>) {
  return
}
