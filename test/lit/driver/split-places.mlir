// RUN: pyopt %s --split-input-file= --mlir-print-debuginfo --mlir-print-local-scope 2>&1 | filecheck %s

// CHECK: split-places.mlir:[[# @LINE + 1]]:7: warning: near miss with file split marker
// ----

// CHECK: } loc("{{.*}}":0:0)
func.func private @first()

// A later part's module is located where the part starts.
// CHECK: } loc("{{.*}}":[[# @LINE + 1]]:11)
  // -----
func.func private @second()
