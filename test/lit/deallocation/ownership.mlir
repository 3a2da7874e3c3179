// RUN: pyopt %s --ownership-based-buffer-deallocation --canonicalize | filecheck %s
// RUN: pyopt %s --ownership-based-buffer-deallocation=private-function-dynamic-ownership --canonicalize | filecheck %s --check-prefix=FLAGS
// RUN: pyopt %s --buffer-deallocation-pipeline=private-function-dynamic-ownership | filecheck %s --check-prefix=FLAGS
// RUN: pyopt %s --buffer-deallocation-pipeline | filecheck %s --check-prefix=PIPELINE

// CHECK-LABEL: @identity
// CHECK: %[[COPY:.*]] = bufferization.clone %arg0
// CHECK: return %[[COPY]]
// FLAGS-LABEL: @identity(%arg0: memref<2xf32>) -> (memref<2xf32>, i1)
// FLAGS: return %arg0, %false
func.func private @identity(%m: memref<2xf32>) -> memref<2xf32> {
  return %m : memref<2xf32>
}

// A function that is used as a value keeps its type.
// FLAGS-LABEL: @as_value(%arg0: memref<2xf32>) -> memref<2xf32>
// FLAGS: bufferization.clone
func.func private @as_value(%m: memref<2xf32>) -> memref<2xf32> {
  return %m : memref<2xf32>
}
func.func @address() -> ((memref<2xf32>) -> memref<2xf32>) {
  %f = constant @as_value : (memref<2xf32>) -> memref<2xf32>
  return %f : (memref<2xf32>) -> memref<2xf32>
}

// CHECK-LABEL: @carried
// CHECK: scf.for {{.*}} iter_args(%{{.*}} = %arg0, %{{.*}} = %false)
// PIPELINE-LABEL: @carried
// PIPELINE: scf.for {{.*}} iter_args(%{{.*}} = %arg0, %[[OWNED:.*]] = %false)
// PIPELINE: scf.if %[[OWNED]] {
// PIPELINE-NEXT: memref.dealloc
// PIPELINE: scf.yield %alloc, %true
func.func @carried(%m: memref<2xf32>, %start: index, %n: index, %step: index) {
  %r = scf.for %i = %start to %n step %step iter_args(%old = %m) -> memref<2xf32> {
    %new = memref.alloc() : memref<2xf32>
    memref.copy %old, %new : memref<2xf32> to memref<2xf32>
    scf.yield %new : memref<2xf32>
  }
  memref.copy %r, %m : memref<2xf32> to memref<2xf32>
  return
}

// PIPELINE-LABEL: @manual
// PIPELINE-NOT: memref.dealloc
// PIPELINE: return
func.func @manual(%m: memref<2xf32>) {
  %a = memref.alloc() {bufferization.manual_deallocation} : memref<2xf32>
  memref.copy %a, %m : memref<2xf32> to memref<2xf32>
  return
}
