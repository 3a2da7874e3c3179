// RUN: pyopt %s --normalize-memrefs | filecheck %s

#tiles = affine_map<(i) -> (i floordiv 3, i mod 3)>

// CHECK: func.func private @outside(memref<4x3xi8>)
func.func private @outside(memref<10xi8, #tiles>)

// CHECK-LABEL: @with_callee
// CHECK: memref.alloc() : memref<4x3xi8>
// CHECK: affine.store %arg0, %alloc[%arg1 floordiv 3, %arg1 mod 3]
func.func @with_callee(%x: i8) {
  %m = memref.alloc() : memref<10xi8, #tiles>
  affine.for %i = 0 to 10 {
    affine.store %x, %m[%i] : memref<10xi8, #tiles>
  }
  call @outside(%m) : (memref<10xi8, #tiles>) -> ()
  return
}

// CHECK-LABEL: @dynamic_tiles
// CHECK: memref.alloc(%{{.*}}, %{{.*}}) : memref<?x?xi8>
func.func @dynamic_tiles(%n: index) {
  %m = memref.alloc(%n) : memref<?xi8, #tiles>
  memref.dealloc %m : memref<?xi8, #tiles>
  return
}

// CHECK-LABEL: @asked_for_its_size(%arg0: memref<10xi8, #
func.func @asked_for_its_size(%m: memref<10xi8, #tiles>, %d: index) -> index {
  %size = memref.dim %m, %d : memref<10xi8, #tiles>
  return %size : index
}

// CHECK-LABEL: @below_zero(%arg0: memref<10xi8, #
func.func @below_zero(%m: memref<10xi8, affine_map<(i) -> (i - 2)>>) {
  return
}

// CHECK-LABEL: @copies(%arg0: memref<10xi8, #
func.func @copies(%m: memref<10xi8, #tiles>, %flat: memref<10xi8>) {
  memref.copy %m, %flat : memref<10xi8, #tiles> to memref<10xi8>
  return
}

// CHECK-LABEL: @calls_one_that_copies(%arg0: memref<10xi8, #
func.func @calls_one_that_copies(%m: memref<10xi8, #tiles>, %flat: memref<10xi8>) {
  call @copies(%m, %flat) : (memref<10xi8, #tiles>, memref<10xi8>) -> ()
  return
}
