// RUN: pyopt %s --convert-affine-for-to-gpu | filecheck %s
// RUN: pyopt %s --convert-affine-for-to-gpu='gpu-block-dims=0 gpu-thread-dims=2' | filecheck %s --check-prefix=THREADS
// RUN: pyopt %s --convert-affine-for-to-gpu --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY
// RUN: ! pyopt %s --convert-affine-for-to-gpu=gpu-block-dims=4 2> %t
// RUN: filecheck %s --check-prefix=BAD < %t

// BAD: cannot map to more than 3 block dimensions
func.func @f(%m: memref<9x9xf32>, %x: f32) {
  // CHECK: gpu.launch blocks({{.*}}) in (%{{.*}} = %0, {{.*}} threads({{.*}}) in (%{{[a-z0-9]*}} = %2,
  // THREADS: threads({{.*}}) in (%{{[a-z0-9]*}} = %0, %{{[a-z0-9]*}} = %2,
  // CHECK-NOT: gpu.launch
  affine.for %i = 0 to 9 {
    affine.for %j = 1 to 9 step 2 {
      affine.store %x, %m[%i, %j] : memref<9x9xf32>
    }
  }
  // WHY: not launched: it has fewer than 2 perfectly nested loops
  affine.for %i = 0 to 9 {
  }
  // WHY: depend on an outer loop
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to affine_map<(i) -> (i)>(%i) {
    }
  }
  // WHY: has iter_args
  affine.for %i = 0 to 9 {
    %r = affine.for %j = 0 to 9 iter_args(%s = %x) -> f32 {
      affine.yield %s : f32
    }
  }
  // WHY: not launched: the store at {{.*}} reaches
  affine.for %i = 0 to 9 {
    affine.for %j = 0 to 9 {
      %y = affine.load %m[%j, %i] : memref<9x9xf32>
      affine.store %y, %m[%i, %j] : memref<9x9xf32>
    }
  }
  return
}
