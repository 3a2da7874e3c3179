// RUN: pyopt %s --linalg-generalize-named-ops --sparse-gpu-codegen=num-threads=0 | filecheck %s --check-prefix=LIBRARY
// RUN: pyopt %s --linalg-generalize-named-ops --sparse-gpu-codegen='num-threads=0 enable-runtime-library=false' --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=NO-COO
// RUN: pyopt %s --sparse-gpu-codegen=num-threads=64 | filecheck %s
// RUN: pyopt %s --sparse-gpu-codegen --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

#COO = #sparse_tensor.encoding<{ map = (i, j) -> (i : compressed(nonunique), j : singleton) }>
#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>

// LIBRARY-LABEL: @product
// LIBRARY: gpu.create_coo
// LIBRARY: gpu.spmv async
// NO-COO-DAG: left on the host: the library takes CSR or CSC here
func.func @product(%a: tensor<4x4xf32, #COO>, %x: tensor<4xf32>, %y: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.matvec ins(%a, %x : tensor<4x4xf32, #COO>, tensor<4xf32>) outs(%y : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// LIBRARY-LABEL: @accumulating
// LIBRARY-NOT: gpu.
// NO-COO-DAG: a sparse result must start empty
func.func @accumulating(%a: tensor<4x4xf32, #CSR>) -> tensor<4x4xf32, #CSR> {
  %r = linalg.matmul ins(%a, %a : tensor<4x4xf32, #CSR>, tensor<4x4xf32, #CSR>) outs(%a : tensor<4x4xf32, #CSR>) -> tensor<4x4xf32, #CSR>
  return %r : tensor<4x4xf32, #CSR>
}

// CHECK: gpu.func @kernel0(%arg0: index, %arg1: memref<8xf32>, %arg2: memref<8xf32>) kernel
// CHECK-LABEL: @loops
// CHECK: %[[DONE:.*]] = gpu.launch_func async @sparse_kernels::@kernel0 {{.*}} threads in (%c64,
// CHECK-NEXT: gpu.memcpy async [%[[DONE]]] %arg1,
func.func @loops(%in: memref<8xf32>, %out: memref<8xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = memref.load %in[%i] : memref<8xf32>
    memref.store %x, %out[%i] : memref<8xf32>
  } {"Emitted from" = "linalg.generic"}
  // WHY-DAG: it does not count one index up from 0
  scf.parallel (%i) = (%c1) to (%n) step (%c1) {
    vector.print %i : index
  } {"Emitted from" = "linalg.generic"}
  // WHY-DAG: has effects beyond its buffers
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    vector.print %i : index
  } {"Emitted from" = "linalg.generic"}
  // WHY-DAG: it writes two buffers that may overlap
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %x = arith.constant 1.0 : f32
    memref.store %x, %in[%i] : memref<8xf32>
    memref.store %x, %out[%i] : memref<8xf32>
  } {"Emitted from" = "linalg.generic"}
  return
}
