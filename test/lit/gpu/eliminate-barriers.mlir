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
