// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @waits
// CHECK-NEXT: gpu.wait [%arg0]
// CHECK-NEXT: return
func.func @waits(%t: !gpu.async.token) {
  %ready = gpu.wait async
  %same = gpu.wait async [%t]
  gpu.wait [%ready, %same]
  gpu.wait
  return
}

// CHECK-LABEL: @memory
// CHECK-NEXT: gpu.memset %arg0, %arg1 : memref<4xf32>, f32
// CHECK-NEXT: return %arg2
func.func @memory(%m: memref<4xf32>, %x: f32, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %any = memref.cast %m : memref<4xf32> to memref<?xf32>
  gpu.memset %any, %x : memref<?xf32>, f32
  %unread = gpu.alloc () : memref<4xf32>
  gpu.memcpy %unread, %m : memref<4xf32>, memref<4xf32>
  %sized = gpu.alloc (%n) : memref<?xf32>
  %size = memref.dim %sized, %c0 : memref<?xf32>
  return %size : index
}

// CHECK-LABEL: @threads
// CHECK: %[[SUM:.*]] = gpu.all_reduce add %arg0 uniform {
// CHECK: gpu.barrier
// CHECK-NEXT: gpu.printf "", %c0, %[[SUM]]
func.func @threads(%x: f32) {
  %n = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) {
    %own = gpu.subgroup_reduce add %x cluster(size = 1) : (f32) -> f32
    %sum = gpu.all_reduce add %own {} : (f32) -> f32
    gpu.barrier
    gpu.barrier
    gpu.printf "", %ty, %sum : index, f32
    gpu.terminator
  }
  return
}

// CHECK-LABEL: @empty_group
// CHECK-NEXT: return
func.func @empty_group(%n: index) {
  %g = async.create_group %n : !async.group
  async.await_all %g
  return
}
