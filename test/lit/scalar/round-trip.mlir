// RUN: pyopt %s | filecheck %s
// RUN: pyopt %s --mlir-print-op-generic | pyopt | filecheck %s

// CHECK-LABEL: @integers
func.func @integers(%a: i32, %v: vector<4xi8>, %mask: vector<4xi1>, %c: i1) {
  // CHECK: arith.shli %arg0, %arg0 overflow<nsw, nuw> : i32
  %0 = arith.shli %a, %a overflow<nuw,nsw> : i32
  // CHECK: arith.divsi %arg0, %arg0 exact : i32
  %1 = arith.divsi %a, %a exact : i32
  // CHECK: %sum, %overflow = arith.addui_extended %arg1, %arg1 : vector<4xi8>, vector<4xi1>
  %2:2 = arith.addui_extended %v, %v : vector<4xi8>, vector<4xi1>
  // CHECK: %low, %high = arith.mulsi_extended %arg0, %arg0 : i32
  %3:2 = arith.mulsi_extended %a, %a : i32
  // CHECK: arith.select %arg2, %arg1, %arg1 : vector<4xi1>, vector<4xi8>
  %4 = arith.select %mask, %v, %v : vector<4xi1>, vector<4xi8>
  // CHECK: arith.select %arg3, %arg1, %arg1 : vector<4xi8>
  %5 = arith.select %c, %v, %v : i1, vector<4xi8>
  // CHECK: arith.trunci %arg0 overflow<nuw> : i32 to i7
  %6 = arith.trunci %a overflow<nuw> : i32 to i7
  // CHECK: %c8_vscale = arith.muli
  %eight = arith.constant 8 : index
  %scale = vector.vscale
  %7 = arith.muli %scale, %eight : index
  // CHECK: ub.poison : i32
  %8 = ub.poison <#ub.poison> : i32
  // CHECK: ub.unreachable
  ub.unreachable
}

// CHECK-LABEL: @floats
func.func @floats(%x: f32, %scale: f8E8M0FNU, %n: i16) {
  // CHECK: arith.truncf %arg0 downward fastmath<nnan,nsz> : f32 to bf16
  %0 = arith.truncf %x downward fastmath<nsz,nnan> : f32 to bf16
  // CHECK: arith.scaling_truncf %arg0, %arg1 : f32, f8E8M0FNU to f4E2M1FN
  %1 = arith.scaling_truncf %x, %scale : f32, f8E8M0FNU to f4E2M1FN
  // CHECK: math.clampf %arg0 to [%arg0, %arg0] : f32
  %2 = math.clampf %x to [%x, %x] : f32
  // CHECK: %sin, %cos = math.sincos %arg0 fastmath<fast> : f32
  %3:2 = math.sincos %x fastmath<fast> : f32
  // CHECK: math.fpowi %arg0, %arg2 : f32, i16
  %4 = math.fpowi %x, %n : f32, i16
  return
}

// CHECK-LABEL: @indices
func.func @indices(%i: index) {
  // CHECK: %idx-3 = index.constant -3
  %0 = index.constant -3
  // CHECK: index.cmp ule(%arg0, %idx-3)
  %1 = index.cmp ule(%i, %0)
  // CHECK: index.castu %arg0 : index to ui16
  %2 = index.castu %i : index to ui16
  return
}

// CHECK-LABEL: @complex_numbers
// CHECK-SAME: #complex.number<:f32 1.500000e+00, -2.000000e+00> : complex<f32>
func.func @complex_numbers(%n: i8) attributes {start = #complex.number<:f32 1.5, -2.0>} {
  // CHECK: %cst = complex.constant [5.000000e-01, 2.000000e+00] : complex<f64>
  %z = complex.constant [0.5, 2.0] : complex<f64>
  // CHECK: complex.powi %cst, %arg0 : complex<f64>, i8
  %0 = complex.powi %z, %n : complex<f64>, i8
  // CHECK: complex.bitcast %cst : complex<f64> to i128
  %1 = complex.bitcast %z : complex<f64> to i128
  return
}
