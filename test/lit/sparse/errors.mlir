// RUN: pyopt %s --split-input-file --verify-diagnostics

// expected-error@+1 {{expected compressed or loose_compressed level before singleton level}}
#E = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : singleton) }>

// -----
// expected-error@+1 {{Batch lvlType can only be leading levels}}
#E = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : batch) }>

// -----
// expected-error@+1 {{failed to infer lvlToDim from dimToLvl}}
#E = #sparse_tensor.encoding<{ map = (i) -> (i floordiv 4 : dense, i mod 2 : dense) }>

// -----
// expected-error@+1 {{expected n <= m in n_out_of_m}}
#E = #sparse_tensor.encoding<{ map = (i) -> (i : structured[4, 2]) }>

// -----
#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed), posWidth = 16 }>
func.func @f(%v: tensor<4xf32, #V>) {
  // expected-error@+1 {{unexpected type for positions}}
  %0 = sparse_tensor.positions %v {level = 0 : index} : tensor<4xf32, #V> to memref<?xindex>
  return
}

// -----
func.func @f(%v: tensor<?xf32>) {
  // expected-error@+1 {{unexpected conversion mismatch in dimension 0}}
  %0 = sparse_tensor.convert %v : tensor<?xf32> to tensor<3xf32>
  return
}

// -----
func.func @f(%x: f32, %n: i8) {
  // expected-error@+1 {{right=identity requires second argument to have the same type as the output}}
  %0 = sparse_tensor.binary %x, %n : f32, i8 to f32 overlap = {} left = identity right = identity
  return
}

// -----
// expected-error@+1 {{level format doesn't support the properties}}
#E = #sparse_tensor.encoding<{ map = (i) -> (i : structured[2, 4](nonordered)) }>

// -----
// expected-error@+1 {{expected exactly 2 structured sizes}}
#E = #sparse_tensor.encoding<{ map = (i) -> (i : structured) }>

// -----
#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Space = !sparse_tensor.iter_space<#V, lvls = 0>
func.func @f(%s: !Space) {
  // expected-error@+1 {{expected only one iterator/iteration space}}
  sparse_tensor.iterate %a, %b in %s, %s : !Space, !Space {}
  return
}

// -----
#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!Space = !sparse_tensor.iter_space<#V, lvls = 0>
func.func @f(%s: !Space) {
  sparse_tensor.iterate %a in %s at() : !Space {}
  // expected-error@+1 {{required out-of-bound coordinates}}
  sparse_tensor.coiterate (%s, %s) at(%i, %j) : (!Space, !Space) case %a, %b {}
  return
}
