// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<3x3xi8>, %i: index) {
  // expected-error @+1 {{incorrect number of indices for load, expected 2 but got 1}}
  %0 = memref.load %m[%i] : memref<3x3xi8>
  return
}

// -----

func.func @f(%m: memref<9xi8>) {
  // expected-error @+1 {{slice along dimension 0 runs out-of-bounds: 10 >= 9}}
  %0 = memref.subview %m[1] [4] [3] : memref<9xi8> to memref<4xi8, strided<[3], offset: 1>>
  return
}

// -----

func.func @f(%m: memref<5x9xi8>) {
  // expected-error @+1 {{'memref<5x1xi8, strided<[9, 1], offset: 2>>' or a rank-reduced version. (mismatch of result layout)}}
  %0 = memref.subview %m[0, 2] [5, 1] [1, 1] : memref<5x9xi8> to memref<5xi8, strided<[1], offset: 2>>
  return
}

// -----

func.func @f(%m: memref<2x3xi8, strided<[5, 1]>>) {
  // expected-error @+1 {{collapsing non-contiguous dims}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x3xi8, strided<[5, 1]>> into memref<6xi8, strided<[1]>>
  return
}

// -----

func.func @f(%m: memref<3xi8, strided<[2]>>) {
  // expected-error @+1 {{are cast incompatible}}
  %0 = memref.cast %m : memref<3xi8, strided<[2]>> to memref<?xi8>
  return
}

// -----

func.func @f(%m: memref<3xi8>, %n: index) {
  // expected-error @+1 {{expected result type with stride = dynamic instead of 1 in dim = 0}}
  %0 = memref.reinterpret_cast %m to offset: [0], sizes: [3], strides: [%n] : memref<3xi8> to memref<3xi8>
  return
}

// -----

memref.global @g : memref<2xi8>
func.func @f() {
  // expected-error @+1 {{does not match type 'memref<2xi8>' of the global memref @g}}
  %0 = memref.get_global @g : memref<1x2xi8>
  return
}

// -----

func.func @f(%m: memref<i8>, %x: i8) {
  // expected-error @+1 {{with kind 'maximumf' expects a floating-point type}}
  %0 = memref.atomic_rmw maximumf %x, %m[] : (i8, memref<i8>) -> i8
  return
}
