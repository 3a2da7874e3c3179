// RUN: pyopt %s --drop-equivalent-buffer-results | filecheck %s

// CHECK-LABEL: func.func private @both(%arg0: memref<4xf32>) -> memref<4xf32> {
// CHECK: return %alloc : memref<4xf32>
func.func private @both(%m: memref<4xf32>) -> (memref<?xf32>, memref<4xf32>) {
  %0 = memref.cast %m : memref<4xf32> to memref<?xf32>
  %1 = memref.alloc() : memref<4xf32>
  return %0, %1 : memref<?xf32>, memref<4xf32>
}

// CHECK-LABEL: func.func @caller
// CHECK-NEXT: %0 = call @both(%arg0)
// CHECK-NEXT: %cast = memref.cast %arg0
// CHECK: return %cast, %0, %arg0
func.func @caller(%m: memref<4xf32>) -> (memref<?xf32>, memref<4xf32>, memref<4xf32>) {
  %0:2 = call @both(%m) : (memref<4xf32>) -> (memref<?xf32>, memref<4xf32>)
  %f = func.constant @pointed_at : (memref<f32>) -> memref<f32>
  return %0#0, %0#1, %m : memref<?xf32>, memref<4xf32>, memref<4xf32>
}

// CHECK-LABEL: func.func private @pointed_at(%arg0: memref<f32>) -> memref<f32>
func.func private @pointed_at(%m: memref<f32>) -> memref<f32> {
  return %m : memref<f32>
}
