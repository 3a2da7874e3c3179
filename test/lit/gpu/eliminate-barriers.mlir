// RUN: pyopt %s --gpu-eliminate-barriers | filecheck %s
// RUN: pyopt %s --gpu-eliminate-barriers --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

// CHECK-LABEL: @separate_buffers
// CHECK-NOT: gpu.barrier
func.func @separate_buffers(%a: memref<?xindex> {llvm.noalias}, %b: memref<?xindex> {llvm.noalias}, %n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) {
    memref.store %n, %a[%tx] : memref<?xindex>
    gpu.barrier
    memref.store %n, %b[%tx] : memref<?xindex>
    gpu.terminator
  }
  return
}

// The next trip's load follows this trip's store.
// CHECK-LABEL: @across_trips
// CHECK: memref.load
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.store
// CHECK-NEXT: gpu.barrier
// WHY: kept: the memref.store at {{.*}} may write a buffer that is used across it
func.func @across_trips(%a: memref<?xindex>, %n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) {
    scf.for %i = %bx to %n step %n {
      %x = memref.load %a[%i] : memref<?xindex>
      gpu.barrier
      memref.store %x, %a[%tx] : memref<?xindex>
      gpu.barrier
    }
    gpu.terminator
  }
  return
}

// CHECK-LABEL: @called_from_a_kernel
// CHECK-NEXT: gpu.barrier
// WHY: kept: the func.func at {{.*}} may write any memory
func.func @called_from_a_kernel() {
  gpu.barrier
  return
}

// As in mlir-opt, an allocation that is passed on is not told from the launch's own buffers.
// CHECK-LABEL: @escaping_allocation
// CHECK: memref.store
// CHECK-NEXT: memref.store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.store
func.func @escaping_allocation(%n: index) -> memref<8xindex> {
  %returned = memref.alloc() : memref<8xindex>
  %passed = memref.alloc() : memref<8xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) workgroup(%own : memref<8xindex, 3>) {
    memref.store %n, %returned[%tx] : memref<8xindex>
    gpu.barrier
    memref.store %n, %own[%tx] : memref<8xindex, 3>
    gpu.barrier
    memref.store %n, %passed[%tx] : memref<8xindex>
    gpu.terminator
  }
  call @take(%passed) : (memref<8xindex>) -> ()
  return %returned : memref<8xindex>
}
func.func private @take(memref<8xindex>)
