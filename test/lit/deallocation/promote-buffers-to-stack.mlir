// RUN: pyopt %s --promote-buffers-to-stack | filecheck %s
// RUN: pyopt %s --promote-buffers-to-stack='max-alloc-size-in-bytes=1028 max-rank-of-allocated-memref=2' | filecheck %s --check-prefix=MORE
// RUN: pyopt %s --promote-buffers-to-stack --remarks-filter-missed='.*' -o /dev/null 2>&1 | filecheck %s --check-prefix=WHY

func.func private @keep(memref<f32>)

func.func @sizes(%any: memref<*xf32>) {
  // CHECK: memref.alloca() {alignment = 32 : i64} : memref<256xf32>
  %a = memref.alloc() {alignment = 32} : memref<256xf32>
  // CHECK: memref.alloc() : memref<257xf32>
  // MORE: memref.alloca() : memref<257xf32>
  // WHY: it is larger than 1024 bytes
  %b = memref.alloc() : memref<257xf32>
  %rank = memref.rank %any : memref<*xf32>
  // CHECK: memref.alloca(%0) : memref<?xindex>
  %c = memref.alloc(%rank) : memref<?xindex>
  // CHECK: memref.alloc(%0, %0)
  // MORE: memref.alloca(%0, %0)
  // WHY: its size is not known
  %d = memref.alloc(%rank, %rank) : memref<?x?xindex>
  return
}

// CHECK-LABEL: @lifetimes
// CHECK-NOT: memref.alloca(
func.func @lifetimes() -> memref<f32> {
  // WHY: it escapes through 'func.call'
  %a = memref.alloc() : memref<f32>
  call @keep(%a) : (memref<f32>) -> ()
  %b = memref.alloc() : memref<2xf32>
  %view = memref.cast %b : memref<2xf32> to memref<?xf32>
  // WHY: it is freed
  memref.dealloc %view : memref<?xf32>
  %c = memref.alloca_scope -> memref<f32> {
    // WHY: it outlives its 'memref.alloca_scope'
    %inner = memref.alloc() : memref<f32>
    memref.alloca_scope.return %inner : memref<f32>
  }
  affine.for %i = 0 to 1000000 {
    // WHY: could overflow the stack
    %d = memref.alloc() : memref<f32>
  }
  // WHY: it outlives its 'func.func'
  %e = memref.alloc() : memref<f32>
  return %e : memref<f32>
}
