// RUN: pyopt %s --allow-unregistered-dialect --bufferize-program | filecheck %s
// RUN: pyopt %s --allow-unregistered-dialect --bufferize-program --remarks-filter-missed='.*' -o /dev/null 2>&1 | filecheck %s --check-prefix=WHY

// CHECK-LABEL: @branch
// CHECK: "demo.branch"
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: bufferization.dealloc (%alloc :
// CHECK-NEXT: return
// CHECK: memref.load %alloc
// CHECK: bufferization.dealloc (
// CHECK-NEXT: return
func.func @branch(%x: f32) -> f32 {
  %t = tensor.from_elements %x : tensor<f32>
  "demo.branch"()[^skip, ^read] : () -> ()
^skip:
  return %x : f32
^read:
  %y = tensor.extract %t[] : tensor<f32>
  return %y : f32
}

// CHECK-LABEL: @region
// CHECK: bufferization.dealloc
// CHECK-NEXT: "demo.yield"(%{{[0-9]+}}) :
// CHECK: bufferization.dealloc
// CHECK-NEXT: return
// WHY: left for the program to free: 'demo.yield'
func.func @region(%x: f32) {
  %t = tensor.from_elements %x : tensor<f32>
  %r = "demo.region"() ({
    %u = arith.negf %t : tensor<f32>
    %m = bufferization.to_buffer %u : tensor<f32> to memref<f32>
    "demo.yield"(%m) : (memref<f32>) -> ()
  }) : () -> memref<f32>
  %y = tensor.extract %t[] : tensor<f32>
  vector.print %y : f32
  return
}
