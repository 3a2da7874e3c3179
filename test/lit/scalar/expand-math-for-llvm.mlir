// RUN: pyopt %s --expand-math-for-llvm | filecheck %s

// CHECK: scf.for {{.*}} to %c16
// CHECK: arith.mulf
// CHECK: math.fpowi %arg2, %arg3 : f32, i32
// CHECK: math.sin %arg0
// CHECK: math.cos %arg0
func.func @powers(%v: vector<4xf32>, %ns: vector<4xi16>, %x: f32, %n: i32) {
  %0 = math.fpowi %v, %ns : vector<4xf32>, vector<4xi16>
  %1 = math.fpowi %x, %n : f32, i32
  %2:2 = math.sincos %v : vector<4xf32>
  return
}
