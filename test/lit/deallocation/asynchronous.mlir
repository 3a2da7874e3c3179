// RUN: pyopt %s --buffer-deallocation-pipeline | filecheck %s
// RUN: pyopt %s --buffer-deallocation --bufferization-lower-deallocations --canonicalize | filecheck %s
// RUN: pyopt %s --buffer-deallocation-pipeline --remarks-filter-missed='.*' -o /dev/null 2>&1 | filecheck %s --check-prefix=WHY

// CHECK-LABEL: @still_running
// CHECK-NOT: dealloc
// WHY: not freed: nothing waits for 'async.execute'
func.func @still_running(%out: memref<4xf32>) -> !async.token {
  %a = memref.alloc() : memref<4xf32>
  %done = async.execute {
    memref.copy %a, %out : memref<4xf32> to memref<4xf32>
    async.yield
  }
  return %done : !async.token
}
