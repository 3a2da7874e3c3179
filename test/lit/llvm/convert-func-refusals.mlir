// RUN: pyopt %s --convert-func-to-llvm --split-input-file --verify-diagnostics | filecheck %s

// CHECK: func.func private @variadic
// expected-error @below {{C interface for variadic functions is not supported yet.}}
func.func private @variadic(i32) attributes {func.varargs = true, llvm.emit_c_interface}

// -----

// CHECK: func.func private @linked
// expected-error @below {{Contains llvm.linkage attribute not of type LLVM::LinkageAttr}}
func.func private @linked() attributes {llvm.linkage = "weak"}

// -----

// expected-error @below {{redefinition of function 'malloc' of different type}}
llvm.func @malloc(i32)
func.func @needs_malloc(%m: memref<*xf32>) -> memref<*xf32> {
  return %m : memref<*xf32>
}
