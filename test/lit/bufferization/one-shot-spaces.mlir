// RUN: pyopt %s --one-shot-bufferize | filecheck %s --check-prefixes=CHECK,DEFAULT
// RUN: pyopt %s --one-shot-bufferize=use-encoding-for-memory-space | filecheck %s --check-prefixes=CHECK,ENCODING
// RUN: ! pyopt %s --one-shot-bufferize=must-infer-memory-space 2> %t
// RUN: filecheck %s --check-prefix=INFER < %t

// A copy is in the space of its source.
// CHECK-LABEL: @copy
// CHECK-COUNT-2: memref.alloc() {alignment = 64 : i64} : memref<f32, 3>
func.func @copy(%x: f32) -> (f32, f32) {
  %0 = bufferization.alloc_tensor() {memory_space = 3} : tensor<f32>
  %1 = tensor.insert %x into %0[] : tensor<f32>
  %2 = tensor.insert %x into %1[] : tensor<f32>
  %3 = tensor.extract %1[] : tensor<f32>
  %4 = tensor.extract %2[] : tensor<f32>
  return %3, %4 : f32, f32
}

// CHECK-LABEL: @encoded
// DEFAULT-NEXT: memref.alloc() {{.*}} : memref<2xf32>
// ENCODING-NEXT: memref.alloc() {{.*}} : memref<2xf32, 5>
// INFER: error: could not infer memory space
// INFER: without must-infer-memory-space
func.func @encoded() -> tensor<2xf32, 5> {
  %0 = tensor.empty() : tensor<2xf32, 5>
  return %0 : tensor<2xf32, 5>
}
