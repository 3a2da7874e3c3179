// RUN: ! pyopt %s --split-input-file='// part''s' --output-split-marker=NEXT > %t 2> %t.errors
// RUN: filecheck %s < %t
// RUN: filecheck %s --check-prefix=ERRORS < %t.errors
// RUN: echo 'func.func private @alone()' | pyopt --no-implicit-module | filecheck %s --check-prefix=ALONE
// RUN: echo '// expected-warning {{never}}' > %t && ! pyopt %t --verify-diagnostics 2> %t.errors
// RUN: filecheck %s --check-prefix=UNMET < %t.errors

// CHECK: @first
// CHECK: NEXT
// CHECK-NEXT: NEXT
// CHECK: @third
// ERRORS: split.mlir:19:1: error: custom op 'second' is unknown
// ALONE-NOT: module
// ALONE: @alone
// UNMET: expected warning "never" was not produced

func.func private @first()
// parts
second
// parts
func.func private @third()
