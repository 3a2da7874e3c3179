// RUN: pyopt %s --expand-realloc | filecheck %s --check-prefixes=CHECK,FREE
// RUN: pyopt %s --expand-realloc=emit-deallocs=false | filecheck %s

// CHECK: arith.cmpi ult, %c3, %arg1
// CHECK: memref.alloc(%arg1) {alignment = 32 : i64}
// CHECK: memref.copy %arg0, %subview
// FREE-NEXT: memref.dealloc %arg0
// CHECK-NEXT: scf.yield %alloc
// CHECK: memref.reinterpret_cast %arg0 to offset: [0], sizes: [%arg1], strides: [1]
func.func @resize(%m: memref<3xi8>, %n: index) -> memref<?xi8> {
  %new = memref.realloc %m(%n) {alignment = 32} : memref<3xi8> to memref<?xi8>
  return %new : memref<?xi8>
}
