// RUN: pyopt %s --one-shot-bufferize=bufferize-function-boundaries | filecheck %s

func.func private @may_write(tensor<*xi8>)

func.func @twice(%x: i8) -> (tensor<2xi8>, tensor<2xi8>) {
  %t = tensor.from_elements %x, %x : tensor<2xi8>
  return %t, %t : tensor<2xi8>, tensor<2xi8>
}

// An unranked tensor cannot be copied, so the copy comes before the cast.
// CHECK-LABEL: @user
// CHECK:         %[[BOTH:.*]]:2 = call @twice
// CHECK:         memref.copy %[[BOTH]]#0, %[[COPY:.*]] :
// CHECK:         memref.cast %[[COPY]]
func.func @user(%x: i8) {
  %a, %b = call @twice(%x) : (i8) -> (tensor<2xi8>, tensor<2xi8>)
  %p = tensor.cast %a : tensor<2xi8> to tensor<*xi8>
  call @may_write(%p) : (tensor<*xi8>) -> ()
  %q = tensor.cast %b : tensor<2xi8> to tensor<*xi8>
  call @may_write(%q) : (tensor<*xi8>) -> ()
  return
}
