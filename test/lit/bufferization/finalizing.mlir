// RUN: pyopt %s --finalizing-bufferize --split-input-file --verify-diagnostics | filecheck %s

// CHECK-LABEL: @round_trips
// CHECK-NEXT: %alloc = memref.alloc() : memref<2xi8>
// CHECK-NEXT: memref.copy %arg0, %alloc
// CHECK-NEXT: return %arg0, %alloc
func.func @round_trips(%m: memref<2xi8, strided<[3]>>) -> (memref<2xi8, strided<[3]>>, memref<2xi8>) {
  %t = bufferization.to_tensor %m : memref<2xi8, strided<[3]>> to tensor<2xi8>
  %same = bufferization.to_buffer %t : tensor<2xi8> to memref<2xi8, strided<[3]>>
  %dense = bufferization.to_buffer %t : tensor<2xi8> to memref<2xi8>
  return %same, %dense : memref<2xi8, strided<[3]>>, memref<2xi8>
}

// -----

func.func @unfinished(%m: memref<i8>) -> i8 {
  %t = bufferization.to_tensor %m : memref<i8> to tensor<i8>
  // expected-error @+1 {{failed to legalize operation 'tensor.extract'}}
  %0 = tensor.extract %t[] : tensor<i8>
  return %0 : i8
}
