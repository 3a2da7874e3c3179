// RUN: pyopt %s --one-shot-bufferize=bufferize-function-boundaries | filecheck %s
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map buffer-alignment=16" | filecheck %s --check-prefix=IDENTITY
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries function-boundary-type-conversion=fully-dynamic-layout-map buffer-alignment=0" | filecheck %s --check-prefix=DYNAMIC
// RUN: pyopt %s --one-shot-bufferize | filecheck %s --check-prefix=INSIDE
// RUN: pyopt %s --one-shot-bufferize=unknown-type-conversion=identity-layout-map | filecheck %s --check-prefix=PLAIN
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries copy-before-write" | filecheck %s --check-prefix=COPY
// RUN: pyopt %s --one-shot-bufferize="bufferize-function-boundaries no-analysis-func-filter=last_use" | filecheck %s --check-prefix=COPY
// RUN: pyopt %s --one-shot-bufferize=dialect-filter=tensor,bufferization | filecheck %s --check-prefix=FILTER
// RUN: pyopt %s --one-shot-bufferize=bufferize-function-boundaries --remarks-filter='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=REMARK
// RUN: pyopt %s --one-shot-bufferize=bufferize-function-boundaries --mlir-pass-statistics 2>&1 >/dev/null | filecheck %s --check-prefix=STATS

// STATS: 3 num-buffer-alloc
// STATS: 15 num-tensor-in-place
// STATS: 3 num-tensor-out-of-place

// CHECK-LABEL: @last_use(%arg0: memref<4xf32, strided<[?], offset: ?>>
// CHECK-NEXT: memref.store %arg1, %arg0[%arg2]
// CHECK-NEXT: return %arg0
// IDENTITY-LABEL: @last_use(%arg0: memref<4xf32>, %arg1: f32, %arg2: index) -> memref<4xf32> {
// INSIDE-LABEL: @last_use(%arg0: tensor<4xf32>
// INSIDE-NEXT: to_buffer %arg0 : tensor<4xf32> to memref<4xf32, strided<[?], offset: ?>>
// INSIDE: memref.copy
// INSIDE: to_tensor
// PLAIN-LABEL: @last_use
// PLAIN-NEXT: to_buffer %arg0 : tensor<4xf32> to memref<4xf32>
// COPY-LABEL: @last_use
// COPY-NEXT: memref.alloc
// COPY-NEXT: memref.copy %arg0, %alloc
// COPY-NEXT: memref.store %arg1, %alloc
func.func @last_use(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %0 = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @read_later
// CHECK-SAME: -> (memref<4xf32>, f32)
// CHECK-NEXT: %alloc = memref.alloc() {alignment = 64 : i64} : memref<4xf32>
// CHECK-NEXT: memref.copy %arg0, %alloc
// CHECK-NEXT: memref.store %arg1, %alloc[%arg2]
// CHECK-NEXT: memref.load %arg0[%arg2]
// IDENTITY: memref.alloc() {alignment = 16 : i64}
// DYNAMIC-LABEL: @read_later
// DYNAMIC-SAME: -> (memref<4xf32, strided<[?], offset: ?>>, f32)
// DYNAMIC-NEXT: memref.alloc() : memref<4xf32>
// REMARK-DAG: copied operand #1: 'tensor.insert' at {{[0-9:]+}} would overwrite what 'tensor.extract' at {{[0-9:]+}} reads
func.func @read_later(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, f32) {
  %0 = tensor.insert %x into %t[%i] : tensor<4xf32>
  %1 = tensor.extract %t[%i] : tensor<4xf32>
  return %0, %1 : tensor<4xf32>, f32
}

// CHECK-LABEL: @constant
// CHECK-NEXT: %0 = memref.get_global @__constant_4xf32
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: memref.copy %0, %alloc
// FILTER-LABEL: @constant
// FILTER-NEXT: arith.constant dense
// FILTER: memref.store
// REMARK-DAG: would write to a read-only tensor from 'arith.constant'
func.func @constant(%x: f32, %i: index) -> tensor<4xf32> {
  %k = arith.constant dense<2.5> : tensor<4xf32>
  %0 = tensor.insert %x into %k[%i] : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// A buffer that is wholly overwritten is allocated, and not copied.
// CHECK-LABEL: @not_writable(%arg0: memref<4xf32, strided<[?], offset: ?>>, %arg1: f32)
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: linalg.fill ins(%arg1 : f32) outs(%alloc
// REMARK-DAG: allocated a new buffer for operand #1
func.func @not_writable(%t: tensor<4xf32> {bufferization.writable = false}, %x: f32) -> tensor<4xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// CHECK-LABEL: @tiles(%arg0: memref<64xf32, strided<[2]>>
// CHECK-NOT: memref.alloc
// CHECK: scf.for {{.*}} iter_args(%[[T:.*]] = %arg0)
// CHECK-NEXT: %subview = memref.subview %[[T]]
// CHECK-NEXT: linalg.fill ins(%arg1 : f32) outs(%subview
// CHECK-NOT: memref.alloc
func.func @tiles(%t: tensor<64xf32> {bufferization.buffer_layout = strided<[2]>}, %x: f32, %from: index, %to: index, %by: index) -> tensor<64xf32> {
  %r = scf.for %i = %from to %to step %by iter_args(%a = %t) -> tensor<64xf32> {
    %s = tensor.extract_slice %a[%i] [4] [1] : tensor<64xf32> to tensor<4xf32>
    %f = linalg.fill ins(%x : f32) outs(%s : tensor<4xf32>) -> tensor<4xf32>
    %u = tensor.insert_slice %f into %a[%i] [4] [1] : tensor<4xf32> into tensor<64xf32>
    scf.yield %u : tensor<64xf32>
  }
  %n = tensor.dim %r, %from : tensor<64xf32>
  %e = tensor.extract %r[%n] : tensor<64xf32>
  return %r : tensor<64xf32>
}
