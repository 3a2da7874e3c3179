// RUN: pyopt %s --buffer-deallocation-simplification | filecheck %s
// RUN: pyopt %s --bufferization-lower-deallocations | filecheck %s --check-prefix=LOWER
// RUN: ! pyopt %s --pass-pipeline='builtin.module(func.func(bufferization-lower-deallocations))' 2> %t
// RUN: filecheck %s --check-prefix=NESTED < %t

// NESTED: error: library function required for generic lowering

// CHECK-LABEL: @separate
// CHECK: bufferization.dealloc (%alloc : memref<f32>) if (%arg0){{$}}
// CHECK-NEXT: return %alloc_0, %arg1
// LOWER-LABEL: @separate
// LOWER: call @dealloc_helper_0(
func.func @separate(%p: i1, %q: i1) -> (memref<f32>, i1) {
  %a = memref.alloc() : memref<f32>
  memref.copy %a, %a : memref<f32> to memref<f32>
  %b = memref.alloc() : memref<f32>
  memref.copy %a, %b : memref<f32> to memref<f32>
  %r = bufferization.dealloc (%a, %b : memref<f32>, memref<f32>) if (%p, %q) retain (%b : memref<f32>)
  return %b, %r : memref<f32>, i1
}

// Two arguments may be one buffer.
// CHECK-LABEL: @dealloc_helper
// CHECK: bufferization.dealloc (%arg0 : memref<f32>) if (%arg2) retain (%arg1 : memref<f32>)
// LOWER-LABEL: func @dealloc_helper(
// LOWER: %[[DIFFERS:.*]] = arith.cmpi ne
// LOWER: %[[FREE:.*]] = arith.andi %[[DIFFERS]], %arg2
// LOWER: scf.if %[[FREE]]
func.func @dealloc_helper(%a: memref<f32>, %b: memref<f32>, %p: i1) -> i1 {
  %r = bufferization.dealloc (%a : memref<f32>) if (%p) retain (%b : memref<f32>)
  return %r : i1
}
// LOWER: func private @dealloc_helper_0(
