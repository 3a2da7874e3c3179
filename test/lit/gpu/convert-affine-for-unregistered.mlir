// RUN: pyopt %s --allow-unregistered-dialect --convert-affine-for-to-gpu | filecheck %s

// CHECK: gpu.launch
// CHECK: "demo.use"
func.func @f() {
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 8 {
      "demo.use"(%i, %j) : (index, index) -> ()
    }
  }
  return
}
