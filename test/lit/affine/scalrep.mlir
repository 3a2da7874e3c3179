// RUN: pyopt %s --affine-scalrep | filecheck %s
// RUN: pyopt %s --affine-scalrep --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

// CHECK-LABEL: @temporary
// CHECK-NEXT:    affine.for
// CHECK-NEXT:      affine.apply
// CHECK-NEXT:      affine.store %arg1, %arg0[%arg2]
// CHECK-NEXT:    }
// CHECK-NEXT:    return
func.func @temporary(%out: memref<8xf32>, %x: f32) {
  %t = memref.alloc() : memref<9xf32>
  affine.for %i = 0 to 8 {
    %next = affine.apply affine_map<(i) -> (i + 1)>(%i)
    affine.store %x, %t[%i + 1] : memref<9xf32>
    affine.store %x, %t[%i] : memref<9xf32>
    %y = affine.load %t[%next] : memref<9xf32>
    affine.store %y, %out[%i] : memref<8xf32>
  }
  memref.dealloc %t : memref<9xf32>
  return
}

// CHECK-LABEL: @repeated
// CHECK-NEXT:    %0 = affine.load
// CHECK-NEXT:    %1 = arith.addf %0, %0
// CHECK-NEXT:    affine.store %1, %arg0[1]
// CHECK-NEXT:    return
func.func @repeated(%m: memref<8xf32>) {
  %x = affine.load %m[0] : memref<8xf32>
  affine.store %x, %m[1] : memref<8xf32>
  %y = affine.load %m[0] : memref<8xf32>
  %z = arith.addf %x, %y : f32
  affine.store %z, %m[1] : memref<8xf32>
  return
}

// CHECK-LABEL: @overwritten
// CHECK-COUNT-3: affine.load
func.func @overwritten(%m: memref<8xf32>, %other: memref<8xf32>, %x: f32, %v: vector<4xf32>) {
  affine.store %x, %m[2] : memref<8xf32>
  affine.vector_store %v, %m[0] : memref<8xf32>, vector<4xf32>
  // WHY: not replaced: the affine.vector_store at {{.*}} may write it
  %a = affine.load %m[2] : memref<8xf32>
  affine.store %x, %m[5] : memref<8xf32>
  affine.for %i = 0 to 8 {
    // WHY: not replaced: the affine.store at {{.*}} may write it
    %b = affine.load %m[5] : memref<8xf32>
    %c = arith.addf %a, %b : f32
    affine.store %c, %m[%i] : memref<8xf32>
  }
  affine.store %x, %m[7] : memref<8xf32>
  affine.store %a, %other[0] : memref<8xf32>
  // WHY: not replaced: the affine.store at {{.*}} may write it
  %d = affine.load %m[7] : memref<8xf32>
  return
}

// CHECK-LABEL: @narrower
// CHECK-COUNT-2: affine.vector_store
func.func @narrower(%m: memref<8xf32>, %wide: vector<4xf32>, %narrow: vector<2xf32>) {
  affine.vector_store %wide, %m[0] : memref<8xf32>, vector<4xf32>
  affine.vector_store %narrow, %m[0] : memref<8xf32>, vector<2xf32>
  return
}

// CHECK-LABEL: @wider
// CHECK-NEXT:    affine.vector_store %arg1
// CHECK-NEXT:    return
func.func @wider(%m: memref<8xf32>, %wide: vector<4xf32>, %x: f32) {
  affine.store %x, %m[0] : memref<8xf32>
  affine.vector_store %wide, %m[0] : memref<8xf32>, vector<4xf32>
  return
}

// The store in ^again runs before the second visit to ^read.
// CHECK-LABEL: @around_a_cycle
// CHECK:         affine.load
func.func @around_a_cycle(%m: memref<f32>, %x: f32, %more: i1) -> f32 {
  affine.store %x, %m[] : memref<f32>
  cf.br ^read
^read:
  %y = affine.load %m[] : memref<f32>
  cf.cond_br %more, ^again, ^done
^again:
  %z = arith.addf %y, %y : f32
  affine.store %z, %m[] : memref<f32>
  cf.br ^read
^done:
  return %y : f32
}

// As in mlir-opt, a later block takes the value of a load, but not that of a store.
// CHECK-LABEL: @later_block
// CHECK:       ^bb1:
// CHECK-NEXT:    %[[X:.*]] = affine.load %arg0[0]
// CHECK-NEXT:    cf.br
// CHECK:         return %[[X]], %[[X]]
func.func @later_block(%m: memref<2xf32>, %x: f32) -> (f32, f32) {
  affine.store %x, %m[0] : memref<2xf32>
  cf.br ^first
^first:
  %y = affine.load %m[0] : memref<2xf32>
  cf.br ^second
^second:
  %z = affine.load %m[0] : memref<2xf32>
  return %y, %z : f32, f32
}
