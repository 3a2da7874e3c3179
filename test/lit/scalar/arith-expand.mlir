// RUN: pyopt %s --arith-expand | filecheck %s --check-prefixes=CHECK,KEPT
// RUN: pyopt %s --arith-expand=include-bf16 | filecheck %s --check-prefix=BF16
// RUN: pyopt %s --arith-expand=include-f8e8m0 | filecheck %s --check-prefix=E8M0
// RUN: pyopt %s --arith-expand=include-f4e2m1 | filecheck %s --check-prefix=E2M1

// CHECK-LABEL: @round_down
// CHECK: %[[Q:.*]] = arith.divsi %arg0, %arg1 : i16
// CHECK: %[[LESS:.*]] = arith.addi %[[Q]], %c-1_i16
// CHECK: arith.select %{{.*}}, %[[LESS]], %[[Q]]
func.func @round_down(%n: i16, %d: i16) -> i16 {
  %0 = arith.floordivsi %n, %d : i16
  return %0 : i16
}

// Against +0, a tie needs no repair.
// CHECK-LABEL: @relu
// CHECK: arith.cmpf ugt
// CHECK-NOT: arith.bitcast
func.func @relu(%x: f32) -> f32 {
  %zero = arith.constant 0.0 : f32
  %0 = arith.maximumf %x, %zero : f32
  return %0 : f32
}

// CHECK-LABEL: @scaled
// CHECK: %[[SCALE:.*]] = arith.extf %arg1 : f8E8M0FNU to f32
// CHECK: %[[X:.*]] = arith.extf %arg0 : f8E5M2 to f32
// CHECK: arith.mulf %[[X]], %[[SCALE]]
func.func @scaled(%x: f8E5M2, %scale: f8E8M0FNU) -> f32 {
  %0 = arith.scaling_extf %x, %scale : f8E5M2, f8E8M0FNU to f32
  return %0 : f32
}

// KEPT-LABEL: @small_floats
// KEPT-NOT: arith.bitcast
// BF16-LABEL: @small_floats
// BF16: arith.bitcast %arg0 : bf16 to i16
// BF16: arith.extf %arg1
// BF16: arith.extf %arg2
// E8M0-LABEL: @small_floats
// E8M0: arith.extf %arg0
// E8M0: arith.bitcast %arg1 : f8E8M0FNU to i8
// E8M0: arith.extf %arg2
// E2M1-LABEL: @small_floats
// E2M1: arith.extf %arg0
// E2M1: arith.extf %arg1
// E2M1: arith.bitcast %arg2 : f4E2M1FN to i4
func.func @small_floats(%a: bf16, %b: f8E8M0FNU, %c: f4E2M1FN) -> (f32, f32, f32) {
  %0 = arith.extf %a : bf16 to f32
  %1 = arith.extf %b : f8E8M0FNU to f32
  %2 = arith.extf %c : f4E2M1FN to f32
  return %0, %1, %2 : f32, f32, f32
}

// CHECK-LABEL: @dynamic_shape
// CHECK-NEXT: arith.ceildivsi
// BF16-LABEL: @dynamic_shape
// BF16: arith.extf
func.func @dynamic_shape(%n: tensor<?xi8>, %d: tensor<?xi8>, %x: tensor<?xbf16>)
    -> (tensor<?xi8>, tensor<?xf32>) {
  %0 = arith.ceildivsi %n, %d : tensor<?xi8>
  %1 = arith.extf %x : tensor<?xbf16> to tensor<?xf32>
  return %0, %1 : tensor<?xi8>, tensor<?xf32>
}
