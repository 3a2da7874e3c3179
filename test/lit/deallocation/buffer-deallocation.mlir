// RUN: pyopt %s --buffer-deallocation | filecheck %s
// RUN: pyopt %s --buffer-deallocation --remarks-filter-missed='.*' -o /dev/null 2>&1 | filecheck %s --check-prefix=WHY

// CHECK-LABEL: @merge
// CHECK: %[[R:.*]] = scf.if
// CHECK: bufferization.clone %alloc
// CHECK-NEXT: memref.dealloc %alloc
// CHECK: bufferization.clone %arg1
// CHECK: memref.load %[[R]]
// CHECK-NEXT: memref.dealloc %[[R]]
func.func @merge(%c: i1, %m: memref<f32>) -> f32 {
  %r = scf.if %c -> memref<f32> {
    %a = memref.alloc() : memref<f32>
    scf.yield %a : memref<f32>
  } else {
    scf.yield %m : memref<f32>
  }
  %x = memref.load %r[] : memref<f32>
  return %x : f32
}

// CHECK-LABEL: @two_returns
// CHECK: bufferization.dealloc
// WHY: freed by ownership flags, not by copying: no one block can free a buffer
func.func @two_returns(%c: i1, %x: f32) {
  %a = memref.alloc() : memref<f32>
  cf.cond_br %c, ^use, ^other
^use:
  memref.store %x, %a[] : memref<f32>
  return
^other:
  return
}

// CHECK-LABEL: @stored
// CHECK-NOT: dealloc %alloc
// WHY: nothing is freed: a buffer is stored in memory
func.func @stored(%table: memref<memref<f32>>, %old: memref<f32>) {
  %a = memref.alloc() : memref<f32>
  memref.store %a, %table[] : memref<memref<f32>>
  memref.dealloc %old : memref<f32>
  return
}

// CHECK-LABEL: @in_the_background
// CHECK: gpu.wait [
// CHECK-NEXT: memref.dealloc
func.func @in_the_background(%out: memref<f32>) {
  %a = memref.alloc() : memref<f32>
  %done = gpu.memcpy async %out, %a : memref<f32>, memref<f32>
  gpu.wait [%done]
  return
}
