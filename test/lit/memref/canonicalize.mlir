// RUN: pyopt %s --canonicalize=test-convergence | filecheck %s

// CHECK-LABEL: @constant_sizes
// CHECK: %[[M:.*]] = memref.alloc() : memref<5x2xi8>
// CHECK-NEXT: memref.load %[[M]]
func.func @constant_sizes(%i: index) -> i8 {
  %five = arith.constant 5 : index
  %m = memref.alloc(%five) : memref<?x2xi8>
  %x = memref.load %m[%i, %i] : memref<?x2xi8>
  return %x : i8
}

// CHECK-LABEL: @never_read
// CHECK-NEXT: return
func.func @never_read(%x: i8) {
  %m = memref.alloc() : memref<i8>
  memref.store %x, %m[] : memref<i8>
  memref.dealloc %m : memref<i8>
  return
}

// CHECK-LABEL: @source_is_still_freed
// CHECK-NEXT: memref.dealloc %arg0
// CHECK-NEXT: return
func.func @source_is_still_freed(%m: memref<2xi8>) {
  %grown = memref.realloc %m : memref<2xi8> to memref<9xi8>
  memref.dealloc %grown : memref<9xi8>
  return
}

// The last dimension is the one dropped, although the first has size 1 too.
// CHECK-LABEL: @size_of_reduced_view
// CHECK-NEXT: return %arg1
func.func @size_of_reduced_view(%m: memref<?x?x?xi8, strided<[?, ?, ?]>>, %n: index) -> index {
  %one = arith.constant 1 : index
  %v = memref.subview %m[0, 0, 0] [1, %n, 1] [1, 1, 1]
    : memref<?x?x?xi8, strided<[?, ?, ?]>> to memref<1x?xi8, strided<[?, ?]>>
  %size = memref.dim %v, %one : memref<1x?xi8, strided<[?, ?]>>
  return %size : index
}

// One type does not mean one stride.
// CHECK-LABEL: @new_stride
// CHECK-NEXT: memref.reinterpret_cast
func.func @new_stride(%m: memref<4xi8, strided<[?]>>, %s: index) -> memref<4xi8, strided<[?]>> {
  %v = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [%s]
    : memref<4xi8, strided<[?]>> to memref<4xi8, strided<[?]>>
  return %v : memref<4xi8, strided<[?]>>
}

// CHECK-LABEL: @own_metadata
// CHECK-NEXT: return %arg0
func.func @own_metadata(%m: memref<?xi8>) -> memref<?xi8> {
  %p:4 = memref.extract_strided_metadata %m : memref<?xi8> -> memref<i8>, index, index, index
  %v = memref.reinterpret_cast %p#0 to offset: [0], sizes: [%p#2], strides: [1] : memref<i8> to memref<?xi8>
  return %v : memref<?xi8>
}

func.func private @use(memref<i8>)

// CHECK-LABEL: @scopes
// CHECK-NEXT: memref.alloca_scope
// CHECK: }
// CHECK-NEXT: memref.alloca()
func.func @scopes() {
  memref.alloca_scope {
    %early = memref.alloca() : memref<i8>
    func.call @use(%early) : (memref<i8>) -> ()
  }
  memref.alloca_scope {
    %last = memref.alloca() : memref<i8>
    func.call @use(%last) : (memref<i8>) -> ()
  }
  return
}

// CHECK-LABEL: @hoisted
// CHECK-NEXT: memref.alloca()
// CHECK-NEXT: scf.if
func.func @hoisted(%c: i1) {
  scf.if %c {
    memref.alloca_scope {
      %m = memref.alloca() : memref<i8>
      func.call @use(%m) : (memref<i8>) -> ()
    }
  }
  return
}

// CHECK-LABEL: @each_thread_keeps_its_buffer
// CHECK: scf.forall
// CHECK-NEXT: memref.alloca()
func.func @each_thread_keeps_its_buffer(%c: i1) {
  scf.if %c {
    memref.alloca_scope {
      %shared = memref.alloca() : memref<i8>
      func.call @use(%shared) : (memref<i8>) -> ()
      scf.forall (%i) in (4) {
        %own = memref.alloca() : memref<i8>
        func.call @use(%own) : (memref<i8>) -> ()
      }
    }
  }
  return
}

// CHECK-LABEL: @view_of_cast
// CHECK-NEXT: memref.view %arg0[%arg2][] : memref<16xi8> to
// CHECK-NEXT: %[[PLAIN:.*]] = memref.cast %arg1
// CHECK-NEXT: memref.view %[[PLAIN]]
func.func @view_of_cast(%m: memref<16xi8>, %strided: memref<16xi8, strided<[?]>>, %at: index)
    -> (memref<2xf32>, memref<2xf32>) {
  %0 = memref.cast %m : memref<16xi8> to memref<?xi8>
  %1 = memref.view %0[%at][] : memref<?xi8> to memref<2xf32>
  %2 = memref.cast %strided : memref<16xi8, strided<[?]>> to memref<?xi8>
  %3 = memref.view %2[%at][] : memref<?xi8> to memref<2xf32>
  return %1, %3 : memref<2xf32>, memref<2xf32>
}

// CHECK-LABEL: @zero_stride_stays_an_operand
// CHECK: memref.subview %arg0[0] [3] [%c0]
func.func @zero_stride_stays_an_operand(%m: memref<8xi8>) -> memref<3xi8, strided<[?], offset: ?>> {
  %c0 = arith.constant 0 : index
  %0 = memref.subview %m[%c0] [3] [%c0] : memref<8xi8> to memref<3xi8, strided<[?], offset: ?>>
  return %0 : memref<3xi8, strided<[?], offset: ?>>
}

// Either dimension could be the one that is kept. The source's strides decide, as in mlir-opt.
// CHECK-LABEL: @either_unit_dimension
// CHECK-NEXT: memref.subview %arg0[0, 0] [1, 1] [1, 1] : memref<?x?xf32> to memref<1xf32, strided<[?]>>
func.func @either_unit_dimension(%m: memref<?x?xf32>) -> memref<1xf32, strided<[?]>> {
  %c1 = arith.constant 1 : index
  %0 = memref.subview %m[0, 0] [1, 1] [1, %c1] : memref<?x?xf32> to memref<1xf32, strided<[?]>>
  return %0 : memref<1xf32, strided<[?]>>
}
