// RUN: pyopt %s --gpu-to-llvm | filecheck %s
// RUN: pyopt %s --gpu-to-llvm=use-bare-pointers-for-host | filecheck %s --check-prefix=HOST
// RUN: pyopt %s --gpu-to-llvm='use-bare-pointers-for-kernels intersperse-sizes-for-kernels' | filecheck %s --check-prefix=SIZES
// RUN: ! pyopt %s --gpu-to-llvm=intersperse-sizes-for-kernels 2> %t && filecheck %s --check-prefix=REFUSED < %t

module attributes {gpu.container_module} {
  gpu.binary @kernels [#gpu.object<#nvvm.target, "">]

  // CHECK-LABEL: llvm.func @round_trip
  // HOST: llvm.func @round_trip(%arg0: !llvm.ptr, %arg1: i64, %arg2: f32)
  func.func @round_trip(%host: memref<6xf32>, %n: index, %fill: f32) {
    // CHECK: %[[STREAM:.*]] = llvm.call @mgpuStreamCreate()
    %0 = gpu.wait async
    // CHECK: llvm.call @mgpuMemAlloc(%{{.*}}, %[[STREAM]],
    %device, %1 = gpu.alloc async [%0] () : memref<6xf32>
    // CHECK: llvm.call @mgpuMemset32
    %2 = gpu.memset async [%1] %device, %fill : memref<6xf32>, f32
    // CHECK: gpu.launch_func <%[[STREAM]] : !llvm.ptr> @kernels::@k {{.*}} : i64 args(%{{.*}} : !llvm.ptr, %{{.*}} : !llvm.ptr, %{{.*}} : i64,
    // SIZES: %[[BYTES:.*]] = llvm.mlir.constant(24 : index)
    // SIZES: args(%{{[0-9]+}} : !llvm.ptr, %[[BYTES]] : i64)
    // REFUSED: failed to legalize operation 'gpu.launch_func'
    %3 = gpu.launch_func async [%2] @kernels::@k blocks in (%n, %n, %n) threads in (%n, %n, %n) args(%device : memref<6xf32>)
    // CHECK: llvm.call @mgpuMemcpy
    %4 = gpu.memcpy async [%3] %host, %device : memref<6xf32>, memref<6xf32>
    // CHECK: llvm.call @mgpuEventRecord(%[[EVENT:.*]], %[[STREAM]])
    // CHECK: llvm.call @mgpuStreamWaitEvent(%[[OTHER:.*]], %[[EVENT]])
    %5 = gpu.wait async [%4]
    // CHECK: llvm.call @mgpuMemFree(%{{.*}}, %[[OTHER]])
    %6 = gpu.dealloc async [%5] %device : memref<6xf32>
    // CHECK-NEXT: llvm.call @mgpuStreamSynchronize(%[[OTHER]])
    gpu.wait [%6]
    // An op that is not async stays.
    // CHECK: gpu.memset
    gpu.memset %host, %fill : memref<6xf32>, f32
    return
  }

  // The token is a stream, which must not be waited for as if it were an event.
  // CHECK-LABEL: llvm.func @through_a_branch
  func.func @through_a_branch(%c: i1) {
    %0 = gpu.wait async
    %1 = gpu.wait async
    cf.cond_br %c, ^end(%0 : !gpu.async.token), ^end(%1 : !gpu.async.token)
  ^end(%token: !gpu.async.token):
    // CHECK: gpu.wait [
    gpu.wait [%token]
    return
  }

  // CHECK-LABEL: llvm.func @sparse
  func.func @sparse(%n: index, %indices: memref<4xi32>, %values: memref<4xf64>) {
    %any = memref.cast %values : memref<4xf64> to memref<*xf64>
    // CHECK: llvm.call @mgpuMemHostRegisterMemRef({{.*}}) : (i64, !llvm.ptr, i64) -> ()
    gpu.host_register %any : memref<*xf64>
    %0 = gpu.wait async
    // CHECK: llvm.call @mgpuCreateCsr
    %a, %1 = gpu.create_csr async [%0] %n, %n, %n, %indices, %indices, %values : memref<4xi32>, memref<4xi32>, memref<4xf64>
    // CHECK: llvm.call @mgpuCreateDnVec
    %x, %2 = gpu.create_dn_tensor async [%1] %values, %n : index into memref<4xf64>
    // CHECK: llvm.call @mgpuSpMV(
    %3 = gpu.spmv async [%2] %a {TRANSPOSE}, %x, %x, %values : memref<4xf64> into f64
    // CHECK: llvm.call @mgpuDestroyDnVec
    %4 = gpu.destroy_dn_tensor async [%3] %x
    gpu.wait [%4]
    return
  }
}
