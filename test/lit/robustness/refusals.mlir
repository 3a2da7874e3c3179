// RUN: pyopt %s --convert-gpu-to-cpu --one-shot-bufferize --split-input-file --verify-diagnostics

func.func @runtime(%token: !async.token) {
  // expected-error@+1 {{has no lowering for the host}}
  async.runtime.await %token : !async.token
  return
}

// -----

func.func @scatter(%t: tensor<8xf32>, %i: index, %at: vector<4xi32>, %m: vector<4xi1>, %v: vector<4xf32>) {
  // expected-error@+1 {{writes to a tensor, and so needs a result}}
  vector.scatter %t[%i][%at], %m, %v : tensor<8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  return
}
