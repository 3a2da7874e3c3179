// RUN: pyopt %s --buffer-results-to-out-params='hoist-dynamic-allocs modify-public-functions' | filecheck %s

// With no caller to allocate it, the size need not be an argument.
// CHECK-LABEL: @like(%arg0: memref<?xf32>, %arg1: memref<?xf32>)
// CHECK-NOT: memref.alloc
// CHECK: linalg.copy ins(%arg0 : memref<?xf32>) outs(%arg1 : memref<?xf32>)
// CHECK-NEXT: return
func.func @like(%m: memref<?xf32>) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %n = memref.dim %m, %c0 : memref<?xf32>
  %a = memref.alloc(%n) : memref<?xf32>
  linalg.copy ins(%m : memref<?xf32>) outs(%a : memref<?xf32>)
  return %a : memref<?xf32>
}
