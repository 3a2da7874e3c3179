// RUN: pyopt %s --verify-roundtrip | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

// CHECK: memref.global "private" constant @table : memref<2xi16> = dense<[3, 5]> {alignment = 16 : i64}
// CHECK: memref.global @scratch : memref<f32> = uninitialized
// CHECK: memref.global @elsewhere : memref<4xf32>{{$}}
memref.global "private" constant @table : memref<2xi16> = dense<[3, 5]> {alignment = 16}
memref.global @scratch : memref<f32> = uninitialized
memref.global @elsewhere : memref<4xf32>

// CHECK-LABEL: @buffers
func.func @buffers(%n: index, %x: f32) {
  // CHECK: %alloc = memref.alloc(%arg0)[%arg0] : memref<?xf32, strided<[1], offset: ?>>
  %shifted = memref.alloc(%n)[%n] : memref<?xf32, strided<[1], offset: ?>>
  // CHECK: %alloca = memref.alloca() : memref<6xf32>
  %small = memref.alloca() : memref<6xf32>
  // CHECK: memref.realloc %alloca(%arg0) : memref<6xf32> to memref<?xf32>
  %grown = memref.realloc %small(%n) : memref<6xf32> to memref<?xf32>
  // CHECK: memref.store %arg1, %alloca[%arg0] {nontemporal = true} : memref<6xf32>
  memref.store %x, %small[%n] {nontemporal = true} : memref<6xf32>
  // CHECK: memref.prefetch %alloca[%arg0], write, locality<1>, instr : memref<6xf32>
  memref.prefetch %small[%n], write, locality<1>, instr : memref<6xf32>
  // CHECK: memref.atomic_rmw minnumf %arg1, %alloca[%arg0] : (f32, memref<6xf32>) -> f32
  %old = memref.atomic_rmw minnumf %x, %small[%n] : (f32, memref<6xf32>) -> f32
  // CHECK: memref.alloca_scope -> (f32) {
  // CHECK-NEXT: memref.alloca_scope.return
  %kept = memref.alloca_scope -> f32 { memref.alloca_scope.return %old : f32 }
  %tag = memref.get_global @table : memref<2xi16>
  // CHECK: memref.dma_start %alloca[%arg0], %0[%arg0], %arg0, %3[%arg0], %arg0, %arg0 : memref<6xf32>, memref<?xf32>, memref<2xi16>
  memref.dma_start %small[%n], %grown[%n], %n, %tag[%n], %n, %n : memref<6xf32>, memref<?xf32>, memref<2xi16>
  // CHECK: memref.dma_wait %3[%arg0], %arg0 : memref<2xi16>
  memref.dma_wait %tag[%n], %n : memref<2xi16>
  return
}

// CHECK-LABEL: @views
func.func @views(%m: memref<6x10xf32>, %bytes: memref<?xi8>, %i: index) {
  // CHECK: %subview = memref.subview %arg0[%arg2, 2] [1, 4] [1, 2] : memref<6x10xf32> to memref<4xf32, strided<[2], offset: ?>>
  %row = memref.subview %m[%i, 2][1, 4][1, 2] : memref<6x10xf32> to memref<4xf32, strided<[2], offset: ?>>
  // CHECK: %expand_shape = memref.expand_shape %subview {{.*}} output_shape [2, 2]
  %square = memref.expand_shape %row [[0, 1]] output_shape [2, 2]
    : memref<4xf32, strided<[2], offset: ?>> into memref<2x2xf32, strided<[4, 2], offset: ?>>
  // CHECK: %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0)
  %t = memref.transpose %m (i, j) -> (j, i) : memref<6x10xf32> to memref<10x6xf32, strided<[1, 10]>>
  // CHECK: %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0
  %parts:6 = memref.extract_strided_metadata %m : memref<6x10xf32> -> memref<f32>, index, index, index, index, index
  // CHECK: memref.reinterpret_cast %base_buffer to offset: [%arg2], sizes: [3], strides: [%strides#0]
  %column = memref.reinterpret_cast %parts#0 to offset: [%i], sizes: [3], strides: [%parts#4]
    : memref<f32> to memref<3xf32, strided<[?], offset: ?>>
  // CHECK: %view = memref.view %arg1[%arg2][%arg2] : memref<?xi8> to memref<?x2xf64>
  %typed = memref.view %bytes[%i] [%i] : memref<?xi8> to memref<?x2xf64>
  return
}
