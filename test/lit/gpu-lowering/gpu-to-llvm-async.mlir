// RUN: pyopt %s --gpu-async-region --gpu-to-llvm | filecheck %s

// CHECK-LABEL: llvm.func @two_tasks
// CHECK: async.execute -> (!async.value<i64>, !async.value<!llvm.ptr>)
// CHECK: %[[STREAM:.*]] = llvm.call @mgpuStreamCreate
// CHECK: %[[EVENT:.*]] = llvm.call @mgpuEventCreate
// CHECK-NEXT: llvm.call @mgpuEventRecord(%[[EVENT]], %[[STREAM]])
// CHECK-NEXT: llvm.call @mgpuStreamDestroy(%[[STREAM]])
// CHECK-NEXT: async.yield %{{.*}}, %[[EVENT]] : i64, !llvm.ptr
// CHECK: async.execute {{.*}} as %[[GIVEN:.*]]: !async.value<!llvm.ptr>)
// CHECK: llvm.call @mgpuStreamWaitEvent(%{{.*}}, %[[GIVEN]])
// CHECK: %[[LAST:.*]] = async.await %{{.*}} : !async.value<!llvm.ptr>
// CHECK-NEXT: llvm.call @mgpuEventSynchronize(%[[LAST]])
func.func @two_tasks(%a: memref<4xf32>, %x: f32, %n: index) -> index {
  %first, %later = async.execute -> !async.value<index> {
    gpu.memset %a, %x : memref<4xf32>, f32
    async.yield %n : index
  }
  %second = async.execute [%first] {
    gpu.memset %a, %x : memref<4xf32>, f32
    async.yield
  }
  async.await %second : !async.token
  %m = async.await %later : !async.value<index>
  return %m : index
}

// What a task is given is an event already, and is not recorded again.
// CHECK-LABEL: llvm.func @handed_on
// CHECK: async.execute [%{{.*}}] (%{{.*}} as %[[GIVEN:.*]]: !async.value<!llvm.ptr>)
// CHECK-NEXT: async.yield %[[GIVEN]]
func.func @handed_on(%a: memref<4xf32>, %x: f32) {
  %first = async.execute {
    gpu.memset %a, %x : memref<4xf32>, f32
    async.yield
  }
  %second = async.execute [%first] { async.yield }
  async.await %second : !async.token
  return
}
