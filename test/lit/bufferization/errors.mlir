// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{incorrect number of dynamic sizes, has 0, expected 1}}
  %0 = bufferization.alloc_tensor() : tensor<?xf32>
  return
}

// -----

func.func @f(%t: tensor<3xf32>, %m: memref<3xf32>, %p: i1) {
  // expected-error @+1 {{'writable' must be specified if and only if}}
  bufferization.materialize_in_destination %t in %m : (tensor<3xf32>, memref<3xf32>) -> ()
  return
}

// -----

func.func @f(%t: tensor<3xf32>, %m: memref<3xf32>, %p: i1) {
  // expected-error @+1 {{must have the same number of conditions as memrefs}}
  bufferization.dealloc (%m : memref<3xf32>) if (%p, %p)
  return
}

// -----

func.func @f(%t: tensor<3xf32>, %m: memref<3xf32>, %p: i1) {
  // expected-error @+1 {{can be used only on ops that have an allocation}}
  %0 = arith.andi %p, %p {bufferization.manual_deallocation} : i1
  return
}

// -----
func.func @copy_of_another_size(%t: tensor<2xi8>) {
  // expected-error @below {{expected that `copy` and return type match}}
  "bufferization.alloc_tensor"(%t) <{operandSegmentSizes = array<i32: 0, 1, 0>}> : (tensor<2xi8>) -> tensor<3xi8>
  return
}

// -----
func.func @nothing_retained() {
  // expected-error @below {{same number of updated conditions (results) as retained operands}}
  "bufferization.dealloc"() : () -> i1
  return
}
