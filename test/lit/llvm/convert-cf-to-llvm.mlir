// RUN: pyopt %s --convert-cf-to-llvm | filecheck %s
// RUN: pyopt %s --convert-cf-to-llvm=index-bitwidth=16 | filecheck %s --check-prefix=NARROW

// CHECK: llvm.mlir.global private constant @assert_msg(dense<[110, 111, 0]> : tensor<3xi8>)
// CHECK-LABEL: @count
func.func @count(%n: index, %ok: i1) -> index {
  // CHECK: %[[N:.*]] = builtin.unrealized_conversion_cast %arg0 : index to i64
  // CHECK: llvm.cond_br %arg1, ^[[GOOD:.*]], ^[[BAD:.*]]
  cf.assert %ok, "no"
  // CHECK: llvm.br ^{{.*}}(%[[N]] : i64)
  // NARROW: llvm.br ^{{.*}}(%{{.*}} : i16)
  cf.br ^done(%n : index)
^done(%result: index):
  // CHECK: builtin.unrealized_conversion_cast %{{.*}} : i64 to index
  return %result : index
  // CHECK: llvm.call @abort()
}
