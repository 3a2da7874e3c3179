// RUN: pyopt %s --gpu-decompose-memrefs | filecheck %s
// RUN: pyopt %s --gpu-decompose-memrefs --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

#turned = affine_map<(i, j) -> (j, i)>

// CHECK: affine_map<()[s0, s1] -> (s0 * 8 + s1)>
// CHECK: %base_buffer, {{.*}} = memref.extract_strided_metadata %arg0
// CHECK: memref.store %{{.*}}, %arg0[%arg2, %arg2]
// CHECK: gpu.launch
// CHECK: memref.load %arg1[
// CHECK: %[[AT:.*]] = memref.reinterpret_cast %base_buffer to offset: [%{{.*}}], sizes: [], strides: []
// CHECK-NEXT: memref.store %{{.*}}, %[[AT]][]
// WHY: not decomposed: its memref's layout is an affine map
func.func @f(%m: memref<4x8xindex>, %other: memref<4x8xindex, #turned>, %n: index) {
  memref.store %n, %m[%n, %n] : memref<4x8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) {
    %x = memref.load %other[%bx, %tx] : memref<4x8xindex, #turned>
    memref.store %x, %m[%bx, %tx] : memref<4x8xindex>
    gpu.terminator
  }
  return
}

// The stride of a zero subscript is no operand.
// CHECK-LABEL: @first_row
// CHECK: affine.apply #{{map[0-9]*}}()[%offset, %{{arg[0-9]+}}, %strides#1]
func.func @first_row(%m: memref<4x8xindex, strided<[?, ?], offset: ?>>, %n: index) {
  %zero = arith.constant 0 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) {
    memref.store %n, %m[%zero, %tx] : memref<4x8xindex, strided<[?, ?], offset: ?>>
    gpu.terminator
  }
  return
}
