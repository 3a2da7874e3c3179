// RUN: pyopt %s --mlir-print-local-scope | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt --mlir-print-local-scope | filecheck %s

// CHECK-LABEL: @loops
func.func @loops(%n: index, %zero: f32) -> f32 {
  // CHECK: affine.for %arg2 = -4 to %arg0 step 2 {
  affine.for %i = -4 to %n step 2 {
    // CHECK: affine.for %arg3 = max affine_map<(d0) -> (d0, 0)>(%arg2) to min affine_map<(d0)[s0] -> (d0 + 2, s0)>(%arg2)[%arg0] {
    affine.for %j = max affine_map<(i) -> (i, 0)>(%i) to min affine_map<(i)[n] -> (i + 2, n)>(%i)[%n] {
    // CHECK-NEXT: } {note}
    } {note}
  }
  // CHECK: %0 = affine.for %arg2 = 0 to 8 iter_args(%arg3 = %arg1) -> (f32) {
  %last = affine.for %i = 0 to 8 iter_args(%x = %zero) -> f32 {
    // CHECK-NEXT: affine.yield %arg3 : f32
    affine.yield %x : f32
  }
  // CHECK: affine.parallel (%arg2, %arg3) = (0, max(1, symbol(%arg0))) to (symbol(%arg0), 9) step (1, 3) reduce ("addf") -> (f32) {
  %sum = affine.parallel (%i, %j) = (0, max(1, symbol(%n))) to (symbol(%n), 9) step (1, 3) reduce ("addf") -> f32 {
    affine.yield %last : f32
  }
  return %sum : f32
}

// CHECK-LABEL: @conditions
func.func @conditions(%n: index, %m: index) -> index {
  // CHECK: affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 mod 2 == 0)>(%arg0)[%arg1] -> index {
  %r = affine.if affine_set<(i)[m] : (i >= m, i mod 2 == 0)>(%n)[%m] -> index {
    // CHECK-NEXT: affine.min affine_map<()[s0] -> (s0, 4)>()[%arg0]
    %least = affine.min affine_map<()[n] -> (n, 4)>()[%n]
    affine.yield %least : index
  // CHECK: } else {
  } else {
    // CHECK-NEXT: affine.apply affine_map<(d0) -> (d0 * 2)>(%arg1)
    %twice = affine.apply affine_map<(i) -> (2 * i)>(%m)
    affine.yield %twice : index
  }
  // CHECK: %1:3 = affine.delinearize_index %0 into (%arg0, 4) : index, index, index
  %d:3 = affine.delinearize_index %r into (%n, 4) : index, index, index
  // CHECK: affine.linearize_index disjoint [%1#1, %1#2] by (%arg0, 4) : index
  %l = affine.linearize_index disjoint [%d#1, %d#2] by (%n, 4) : index
  return %l : index
}

// CHECK-LABEL: @memory
func.func @memory(%m: memref<8x8xf32>, %tag: memref<1xi32>, %n: index) {
  affine.for %i = 0 to 4 {
    // CHECK: %0 = affine.load %arg0[%arg3 * 2 + 1, symbol(%arg2) - 1] : memref<8x8xf32>
    %x = affine.load %m[1 + 2 * %i, symbol(%n) - 1] : memref<8x8xf32>
    // CHECK: affine.store %0, %arg0[%arg3 floordiv 2, 0] {note} : memref<8x8xf32>
    affine.store %x, %m[%i floordiv 2, 0] {note} : memref<8x8xf32>
    // CHECK: %1 = affine.vector_load %arg0[%arg3, 0] : memref<8x8xf32>, vector<4xf32>
    %v = affine.vector_load %m[%i, 0] : memref<8x8xf32>, vector<4xf32>
    // CHECK: affine.vector_store %1, %arg0[%arg3, 4] : memref<8x8xf32>, vector<4xf32>
    affine.vector_store %v, %m[%i, 4] : memref<8x8xf32>, vector<4xf32>
    // CHECK: affine.prefetch %arg0[%arg3 + 1, 0], write, locality<2>, data : memref<8x8xf32>
    affine.prefetch %m[%i + 1, 0], write, locality<2>, data : memref<8x8xf32>
    // CHECK: affine.dma_start %arg0[%arg3, 0], %arg0[%arg3 + 4, 0], %arg1[0], %arg2 : memref<8x8xf32>, memref<8x8xf32>, memref<1xi32>
    affine.dma_start %m[%i, 0], %m[%i + 4, 0], %tag[0], %n : memref<8x8xf32>, memref<8x8xf32>, memref<1xi32>
    // CHECK: affine.dma_wait %arg1[0], %arg2 : memref<1xi32>
    affine.dma_wait %tag[0], %n : memref<1xi32>
  }
  return
}
