// RUN: pyopt %s --buffer-results-to-out-params --split-input-file --verify-diagnostics | filecheck %s
// RUN: ! pyopt %s --buffer-results-to-out-params='add-result-attr hoist-static-allocs hoist-dynamic-allocs modify-public-functions' --split-input-file > %t
// RUN: filecheck %s --check-prefix=ALL < %t

// CHECK-LABEL: @make(%arg0: i32, %arg1: memref<2xf32>) -> i32
// CHECK: memref.copy %alloc, %arg1
// ALL-LABEL: @make(%arg0: i32, %arg1: memref<2xf32> {bufferize.result}) -> i32
// ALL-NEXT: return %arg0
func.func private @make(%k: i32) -> (memref<2xf32>, i32) {
  %a = memref.alloc() : memref<2xf32>
  return %a, %k : memref<2xf32>, i32
}

// CHECK-LABEL: @outer(%arg0: i32) -> memref<2xf32>
// CHECK-NEXT: memref.alloc
// CHECK-NEXT: call @make(%arg0, %alloc)
// ALL-LABEL: @outer(%arg0: i32, %arg1: memref<2xf32> {bufferize.result})
func.func @outer(%k: i32) -> memref<2xf32> {
  %a, %j = call @make(%k) : (i32) -> (memref<2xf32>, i32)
  return %a : memref<2xf32>
}

// CHECK-LABEL: @as_value() -> memref<2xf32>
func.func private @as_value() -> memref<2xf32> {
  %self = constant @as_value : () -> memref<2xf32>
  %a = memref.alloc() : memref<2xf32>
  return %a : memref<2xf32>
}

// -----

// ALL-LABEL: @sized(%arg0: index, %arg1: memref<?xf32> {bufferize.result})
// ALL-NEXT: return
func.func private @sized(%n: index) -> memref<?xf32> {
  %a = memref.alloc(%n) : memref<?xf32>
  return %a : memref<?xf32>
}
func.func @caller(%n: index) {
  // ALL: memref.alloc(%arg0)
  // ALL-NEXT: call @sized(%arg0, %alloc)
  // expected-error @below {{cannot create out param for dynamically shaped result}}
  %a = call @sized(%n) : (index) -> memref<?xf32>
  return
}

// -----

// expected-error @below {{cannot create out param for result with unsupported layout}}
func.func private @gaps(%m: memref<2xf32, strided<[3]>>) -> memref<2xf32, strided<[3]>> {
  return %m : memref<2xf32, strided<[3]>>
}
