// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>) {
  // expected-error @+1 {{operand #2 has shape's dimension #0 to be 2, but found 3}}
  linalg.matvec ins(%m, %v : memref<2x3xf32>, memref<3xf32>) outs(%v : memref<3xf32>)
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>) {
  // expected-error @+1 {{to be greater than or equal to 5, but found 3}}
  linalg.conv_1d ins(%v, %v : memref<3xf32>, memref<3xf32>) outs(%v : memref<3xf32>)
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>) {
  // expected-error @+1 {{expected operand #0 rank (2) to match the result rank of indexing_map (1)}}
  linalg.exp ins(%m : memref<2x3xf32>) outs(%v : memref<3xf32>)
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>) {
  // expected-error @+2 {{region expects 3 args, got 2}}
  linalg.add ins(%v : memref<3xf32>) outs(%v : memref<3xf32>)
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>, %t: tensor<3xf32>) {
  // expected-error @+1 {{expected to have pure tensor or buffer semantics}}
  linalg.copy ins(%t : tensor<3xf32>) outs(%v : memref<3xf32>)
  return
}

// -----

func.func @f(%b: memref<3xi1>) {
  // expected-error @+1 {{unsupported operation: sub with bools}}
  linalg.sub ins(%b, %b : memref<3xi1>, memref<3xi1>) outs(%b : memref<3xi1>)
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>, %x: f64) {
  // expected-error @+1 {{expected fill value type ('f64') to match output element type ('f32')}}
  linalg.fill ins(%x : f64) outs(%v : memref<3xf32>)
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>) {
  // expected-error @+1 {{invalid indexing maps are non-invertible}}
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>], iterator_types = ["parallel", "parallel"]} outs(%v : memref<3xf32>) { ^b(%o: f32): linalg.yield %o : f32 }
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>) {
  // expected-error @+1 {{expected number of yield values (0)}}
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%v : memref<3xf32>) { ^b(%o: f32): linalg.yield }
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>) {
  // expected-error @+1 {{expected dim (1) to be lower than the number of loops (1)}}
  linalg.map outs(%v : memref<3xf32>) (%o: f32) { %i = linalg.index 1 : index linalg.yield %o : f32 }
  return
}

// -----

func.func @f(%v: memref<3xf32>, %s: memref<f32>) {
  // expected-error @+1 {{expected add/mul op in the body}}
  "linalg.dot"(%v, %v, %s) <{operandSegmentSizes = array<i32: 2, 1>}> ({ ^b(%a: f32, %b: f32, %o: f32): linalg.yield %a : f32 }) : (memref<3xf32>, memref<3xf32>, memref<f32>) -> ()
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>) {
  // expected-error @+1 {{permutation is not valid}}
  linalg.transpose ins(%m : memref<2x3xf32>) outs(%m : memref<2x3xf32>) permutation = [1, 1]
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>) {
  // expected-error @+1 {{input dim 0 should match init dim 0. input: 3, init: 2}}
  linalg.broadcast ins(%v : memref<3xf32>) outs(%m : memref<2x3xf32>) dimensions = [1]
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>) {
  // expected-error @+1 {{init dimensions [3] doesn't match input dimensions after reduction [2]}}
  linalg.reduce { arith.addf } ins(%m : memref<2x3xf32>) outs(%v : memref<3xf32>) dimensions = [1]
  return
}

// -----

func.func @f(%m: memref<2x3xf32>, %v: memref<3xf32>) {
  // expected-error @+1 {{incorrect dimension specified}}
  linalg.softmax dimension(2) ins(%m : memref<2x3xf32>) outs(%m : memref<2x3xf32>)
  return
}

// -----

func.func @f(%t: tensor<5xf32>, %p: tensor<2x3xf32>) {
  // expected-error @+1 {{Only full tiles are supported}}
  %0 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [3] into %p : tensor<5xf32> -> tensor<2x3xf32>
  return
}

// -----

func.func @f(%t: tensor<5xf32>, %p: tensor<2x3xf32>) {
  // expected-error @+1 {{mismatch in inner tile sizes}}
  %0 = linalg.unpack %p inner_dims_pos = [0] inner_tiles = [4] into %t : tensor<2x3xf32> -> tensor<5xf32>
  return
}

// -----

func.func @f(%m: memref<3xf32>, %v: vector<3xf32>) {
  // expected-error @+1 {{expected that operand #1 is a tensor or a memref}}
  linalg.softmax dimension(0) ins(%m : memref<3xf32>) outs(%v : vector<3xf32>)
  return
}

// -----

func.func @f(%v: memref<3xi8>, %s: memref<i8>) {
  // expected-error @+1 {{expected add/mul op in the body}}
  "linalg.dot"(%v, %v, %s) <{operandSegmentSizes = array<i32: 2, 1>}> ({
  ^bb0(%x: i8, %y: i8, %sum: i8):
    %square = arith.muli %x, %x : i8
    %next = arith.addi %sum, %square : i8
    linalg.yield %next : i8
  }) : (memref<3xi8>, memref<3xi8>, memref<i8>) -> ()
  return
}

// -----

func.func @f(%m: memref<2x2x2xi8>) {
  // expected-error @+1 {{expected affine map attribute}}
  linalg.batch_matmul indexing_maps = [unit]
  return
}
