// RUN: pyopt %s --symbol-dce --allow-unregistered-dialect --verify-diagnostics
// RUN: ! pyopt %s --pass-pipeline='builtin.module(func.func(symbol-dce))' --allow-unregistered-dialect 2> %t
// RUN: filecheck %s < %t

// CHECK: does not define a symbol table

// expected-error @+1 {{potentially unknown symbol table}}
func.func @holder() {
  "other.scope"() ({ "other.use"() {target = @holder} : () -> () }) : () -> ()
  return
}
