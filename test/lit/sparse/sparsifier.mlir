// RUN: pyopt-run %s | filecheck %s
// RUN: pyopt %s --sparsifier='enable-runtime-library=false vl=4 reassociate-fp-reductions enable-buffer-initialization' | pyopt-run | filecheck %s
// RUN: pyopt %s --sparsifier='enable-runtime-library=false sparse-emit-strategy=sparse-iterator create-sparse-deallocs=false' | pyopt-run | filecheck %s
// RUN: pyopt %s --sparsifier -o %t.mlir
// RUN: ! pyopt-run %t.mlir 2> %t.err
// RUN: filecheck %s --check-prefix=LIBRARY < %t.err
// RUN: pyopt %s --sparsifier=test-bufferization-analysis-only | filecheck %s --check-prefix=ANALYSIS
// RUN: pyopt %s --sparsifier='vl=4 enable-index-optimizations=false parallelization-strategy=dense-outer-loop' --dump-pass-pipeline 2>&1 | filecheck %s --check-prefix=PIPELINE
// RUN: ! pyopt %s --sparsifier=enable-amx 2> %t.err
// RUN: filecheck %s --check-prefix=AMX < %t.err
// RUN: pyopt %s --sparsification-and-bufferization='vl=4 enable-vla-vectorization' | filecheck %s --check-prefix=SCALABLE
// RUN: pyopt %s --sparsification-and-bufferization=free-temporaries --remarks-filter-missed='.*' 2>&1 | filecheck %s --check-prefix=FREED
// RUN: ! pyopt %s --one-shot-bufferize 2> %t.err
// RUN: filecheck %s --check-prefix=DENSE < %t.err

// CHECK: 10
// CHECK-NEXT: 3
// LIBRARY: error: undefined symbol
// LIBRARY: lowered for MLIR's sparse runtime library
// ANALYSIS: sparse_tensor.convert {{.*}}__inplace_operands_attr__
// PIPELINE: enable-simd-index32=false {{.*}}parallelization-strategy=dense-outer-loop {{.*}}vl=4
// PIPELINE: force-32bit-vector-indices=false
// AMX: error: {{.*}}amx
// SCALABLE: vector<[4]xf32>
// FREED: func.func @main
// FREED-COUNT-4: memref.dealloc
// DENSE: sparse_tensor ops must be bufferized with the sparsifier

#List = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>

func.func @main() {
  %dense = arith.constant dense<[0.0, 3.0, 0.0, 0.0, 7.0]> : tensor<5xf32>
  %a = sparse_tensor.convert %dense : tensor<5xf32> to tensor<5xf32, #List>
  %zero = arith.constant dense<0.0> : tensor<f32>
  %sum = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                         iterator_types = ["reduction"]}
      ins(%a : tensor<5xf32, #List>) outs(%zero : tensor<f32>) {
  ^bb0(%x: f32, %so_far: f32):
    %more = arith.addf %so_far, %x : f32
    linalg.yield %more : f32
  } -> tensor<f32>
  %total = tensor.extract %sum[] : tensor<f32>
  vector.print %total : f32
  %c1 = arith.constant 1 : index
  %second = tensor.extract %a[%c1] : tensor<5xf32, #List>
  vector.print %second : f32
  return
}
