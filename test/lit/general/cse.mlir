// RUN: pyopt %s --cse | filecheck %s
// RUN: pyopt %s --cse --mlir-pass-statistics -o /dev/null 2>&1 | filecheck %s --check-prefix=COUNTS

// COUNTS: 4 num-cse'd
// COUNTS: 1 num-dce'd

// CHECK-LABEL: @commutes
// CHECK-NEXT: %0 = arith.addi
// CHECK-NEXT: %1 = arith.subi %arg0, %arg1
// CHECK-NEXT: %2 = arith.subi %arg1, %arg0
// CHECK-NEXT: return %0, %0, %1, %2
func.func @commutes(%a: i32, %b: i32) -> (i32, i32, i32, i32) {
  %unused = arith.muli %a, %b : i32
  %0 = arith.addi %a, %b : i32
  %1 = arith.addi %b, %a : i32
  %2 = arith.subi %a, %b : i32
  %3 = arith.subi %b, %a : i32
  return %0, %1, %2, %3 : i32, i32, i32, i32
}

// CHECK-LABEL: @reads
// CHECK: return %0, %0, %1
func.func @reads(%m: memref<i32>, %other: memref<i32>, %c: i1) -> (i32, i32, i32) {
  %0 = memref.load %m[] : memref<i32>
  %1 = memref.load %m[] : memref<i32>
  scf.if %c { memref.store %0, %other[] : memref<i32> }
  %2 = memref.load %m[] : memref<i32>
  return %0, %1, %2 : i32, i32, i32
}

// CHECK-LABEL: @regions
// CHECK: return %0, %0
func.func @regions(%c: i1, %x: f32) -> (f32, f32) {
  %0 = scf.if %c -> f32 { %n = arith.negf %x : f32 scf.yield %n : f32 } else { scf.yield %x : f32 }
  %1 = scf.if %c -> f32 { %n = arith.negf %x : f32 scf.yield %n : f32 } else { scf.yield %x : f32 }
  return %0, %1 : f32, f32
}

// CHECK-LABEL: @dominance
// CHECK: %1 = arith.mulf %0, %0
// CHECK: %2 = arith.mulf %0, %0
func.func @dominance(%c: i1, %x: f32) -> f32 {
  %0 = arith.negf %x : f32
  cf.cond_br %c, ^left, ^right
^left:
  %1 = arith.negf %x : f32
  %2 = arith.mulf %0, %1 : f32
  return %2 : f32
^right:
  %3 = arith.mulf %0, %0 : f32
  return %3 : f32
}
