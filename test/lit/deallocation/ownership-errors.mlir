// RUN: pyopt %s --ownership-based-buffer-deallocation --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @below {{Only structured control-flow loops are supported.}}
func.func @spin() {
  cf.br ^again
^again:
  cf.br ^again
}

// -----

func.func @frees(%m: memref<f32>) {
  // expected-error @below {{memory free side-effect on MemRef value not supported!}}
  memref.dealloc %m : memref<f32>
  return
}

// -----

func.func @twice(%m: memref<f32>, %c: i1) {
  // expected-error @below {{No deallocation operations must be present}}
  bufferization.dealloc (%m : memref<f32>) if (%c)
  return
}

// -----

func.func @unknown() {
  // expected-error @below {{ops with unknown memory side effects are not supported}}
  "other.op"() : () -> ()
  return
}

// -----

func.func @switch(%k: i32, %m: memref<f32>) {
  // expected-error @below {{Terminators with more than one successor are not supported!}}
  cf.switch %k : i32, [default: ^end(%m : memref<f32>), 1: ^end(%m : memref<f32>)]
^end(%r: memref<f32>):
  return
}
