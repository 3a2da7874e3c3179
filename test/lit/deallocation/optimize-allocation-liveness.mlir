// RUN: pyopt %s --optimize-allocation-liveness | filecheck %s
// RUN: pyopt %s --optimize-allocation-liveness --remarks-filter-missed='.*' -o /dev/null 2>&1 | filecheck %s --check-prefix=WHY

func.func private @unknown(memref<f32>)
func.func private @ignores(%m: memref<f32>) {
  return
}

// CHECK-LABEL: @early
// CHECK: call @ignores(%alloc)
// CHECK-NEXT: memref.dealloc %alloc :
// CHECK-NEXT: call @unknown
// CHECK-NEXT: vector.print
// CHECK-NEXT: memref.dealloc %alloc_0
func.func @early(%x: f32) {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  call @ignores(%a) : (memref<f32>) -> ()
  call @unknown(%b) : (memref<f32>) -> ()
  vector.print %x : f32
  memref.dealloc %a : memref<f32>
  // WHY: not moved: it escapes through 'func.call'
  memref.dealloc %b : memref<f32>
  return
}
