// RUN: pyopt %s --gpu-kernel-outlining | filecheck %s
// RUN: pyopt %s --gpu-launch-sink-index-computations --gpu-kernel-outlining | filecheck %s --check-prefix=SUNK
// RUN: pyopt %s --gpu-launch-sink-index-computations --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY
// RUN: pyopt %s --gpu-kernel-outlining='data-layout-str=#dlti.dl_spec<index=32:i32>' | filecheck %s --check-prefix=LAYOUT
// RUN: ! pyopt %s --gpu-kernel-outlining=data-layout-str=3 2> %t
// RUN: filecheck %s --check-prefix=BAD < %t

// CHECK: module attributes {gpu.container_module}
// CHECK: gpu.launch_func @f_kernel::@f_kernel {{.*}} args(%c4 : index, %dim : index)
// CHECK: gpu.launch_func @f_kernel_0::@f_kernel
// CHECK: gpu.launch_func @chosen::@name
// CHECK: gpu.module @f_kernel {
// CHECK-NEXT: gpu.func @f_kernel(%arg0: index, %arg1: index) workgroup(%arg2 : memref<4xf32, 3>) kernel attributes {known_block_size = array<i32: 4, 4, 4>
// CHECK: func.call @use(%arg0, %thread_id_y)
// CHECK: func.func private @use

// SUNK: gpu.launch_func @f_kernel::@f_kernel {{.*}} args(%dim : index)
// WHY: not copied into a launch: it would need another argument
// LAYOUT: gpu.module @chosen attributes {dlti.dl_spec = #dlti.dl_spec<index = 32 : i32>}
// BAD: data-layout-str is not a #dlti.dl_spec: 3
func.func private @use(index, index)

func.func @f(%m: memref<*xf32>) {
  %n = arith.constant 4 : index
  %size = memref.dim %m, %n : memref<*xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) workgroup(%w: memref<4xf32, 3>) {
    func.call @use(%n, %ty) : (index, index) -> ()
    func.call @use(%size, %size) : (index, index) -> ()
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) {
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
      threads(%tx, %ty, %tz) in (%nx = %n, %ny = %n, %nz = %n) module(@chosen) function(@name) {
    gpu.terminator
  }
  return
}
