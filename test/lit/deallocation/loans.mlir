// A callee, or an op that runs in the background, needs a buffer for a while and then gives it back.
// RUN: pyopt %s --optimize-allocation-liveness | filecheck %s --check-prefix=EARLY
// RUN: pyopt %s --buffer-loop-hoisting | filecheck %s --check-prefix=LOOP
// RUN: pyopt %s --promote-buffers-to-stack | filecheck %s --check-prefix=STACK

// EARLY-LABEL: @tokens
// EARLY: gpu.wait [
// EARLY-NEXT: memref.dealloc
// EARLY-NEXT: vector.print
func.func @tokens(%device: memref<4xf32>) {
  %host = memref.alloc() : memref<4xf32>
  %0 = gpu.wait async
  %1 = gpu.memcpy async [%0] %device, %host : memref<4xf32>, memref<4xf32>
  %2 = gpu.wait async [%1]
  gpu.wait [%2]
  vector.print str "done"
  memref.dealloc %host : memref<4xf32>
  return
}

// EARLY-LABEL: @group
// EARLY: async.await_all
// EARLY-NEXT: memref.dealloc
// EARLY-NEXT: vector.print
func.func @group(%out: memref<4xf32>, %group: !async.group) {
  %a = memref.alloc() : memref<4xf32>
  %done = async.execute {
    memref.copy %a, %out : memref<4xf32> to memref<4xf32>
    async.yield
  }
  %rank = async.add_to_group %done, %group : !async.token
  async.await_all %group
  vector.print str "done"
  memref.dealloc %a : memref<4xf32>
  return
}

// EARLY-LABEL: @dma
// EARLY: affine.dma_wait
// EARLY-NEXT: memref.dealloc
// EARLY-NEXT: vector.print
func.func @dma(%out: memref<4xf32, 1>, %tag: memref<1xi32>, %n: index) {
  %a = memref.alloc() : memref<4xf32>
  affine.dma_start %a[0], %out[0], %tag[0], %n : memref<4xf32>, memref<4xf32, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  vector.print str "done"
  memref.dealloc %a : memref<4xf32>
  return
}

// Iterations that overlap cannot share a buffer.
// LOOP-LABEL: @in_loop
// LOOP-NEXT: memref.alloc() {awaited}
// LOOP-NEXT: scf.for
// LOOP-NEXT: memref.alloc() {running}
// STACK-LABEL: @in_loop
// STACK: memref.alloc() {running}
// STACK-NEXT: memref.alloca() {awaited}
func.func @in_loop(%out: memref<4xf32>, %n: index) {
  scf.for %i = %n to %n step %n {
    %a = memref.alloc() {running} : memref<4xf32>
    %b = memref.alloc() {awaited} : memref<4xf32>
    %0 = gpu.memcpy async %out, %a : memref<4xf32>, memref<4xf32>
    %1 = gpu.memcpy async %out, %b : memref<4xf32>, memref<4xf32>
    gpu.wait [%1]
  }
  return
}

func.func private @borrows(%m: memref<f32>, %x: f32) {
  memref.store %x, %m[] : memref<f32>
  return
}

func.func private @frees(%m: memref<f32>) {
  memref.dealloc %m : memref<f32>
  return
}

func.func private @returns(%m: memref<f32>) -> memref<f32> {
  return %m : memref<f32>
}

// STACK-LABEL: @calls
// STACK-NEXT: memref.alloca()
// STACK-NEXT: memref.alloc()
// STACK-NEXT: memref.alloc()
func.func @calls(%x: f32) -> memref<f32> {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  %c = memref.alloc() : memref<f32>
  call @borrows(%a, %x) : (memref<f32>, f32) -> ()
  call @frees(%b) : (memref<f32>) -> ()
  %r = call @returns(%c) : (memref<f32>) -> memref<f32>
  return %r : memref<f32>
}
