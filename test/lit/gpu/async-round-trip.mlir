// RUN: pyopt %s | pyopt | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

// CHECK: async.func @later(%arg0: f32) -> (!async.token, !async.value<f32>)
// CHECK-NEXT: return %arg0 : f32
async.func @later(%x: f32) -> (!async.token, !async.value<f32>) {
  return %x : f32
}

// CHECK: %token, %bodyResults = async.execute [%0#0] (%0#1 as %arg2: !async.value<f32>) -> !async.value<f32> attributes {note} {
// CHECK: async.await %bodyResults : !async.value<f32>
// CHECK: async.runtime.store %1, %bodyResults : <f32>
// CHECK: async.coro.suspend %{{.*}}, ^bb1, ^bb1, ^bb1
func.func @f(%x: f32, %n: index) {
  %t, %v = async.call @later(%x) : (f32) -> (!async.token, !async.value<f32>)
  %u, %w = async.execute [%t] (%v as %y: !async.value<f32>) -> !async.value<f32> attributes {note} {
    async.yield %y : f32
  }
  %z = async.await %w : !async.value<f32>
  %g = async.create_group %n : !async.group
  %rank = async.add_to_group %u, %g : !async.token
  async.await_all %g
  async.runtime.store %z, %w : !async.value<f32>
  async.runtime.add_ref %g {count = 2 : i64} : !async.group
  %id = async.coro.id
  %handle = async.coro.begin %id
  %state = async.coro.save %handle
  async.runtime.await_and_resume %u, %handle : !async.token
  async.coro.suspend %state, ^end, ^end, ^end
^end:
  async.coro.end %handle
  return
}
