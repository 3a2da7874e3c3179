// RUN: pyopt %s --split-input-file --sparse-space-collapse | filecheck %s --check-prefix=COLLAPSED
// RUN: pyopt %s --split-input-file --verify-diagnostics --sparse-space-collapse --lower-sparse-iteration-to-scf | filecheck %s

#CSR = #sparse_tensor.encoding<{ map = (i, j) -> (i : dense, j : compressed) }>
!M = tensor<9x9xf32, #CSR>
!Rows = !sparse_tensor.iter_space<#CSR, lvls = 0>
!Row = !sparse_tensor.iter_space<#CSR, lvls = 1>

// COLLAPSED-LABEL: @nested
// COLLAPSED: extract_iteration_space %arg0 lvls = 0 to 2
// COLLAPSED-NEXT: sparse_tensor.iterate %{{.*}} at(%{{.*}}, _)
// CHECK-LABEL: @nested
// CHECK: scf.for %[[I:arg[0-9]+]] =
// CHECK: scf.for
// CHECK-NEXT: vector.print %[[I]]
func.func @nested(%a: !M) {
  %rows = sparse_tensor.extract_iteration_space %a lvls = 0 : !M -> !Rows
  sparse_tensor.iterate %r in %rows at(%i) : !Rows {
    %row = sparse_tensor.extract_iteration_space %a at %r lvls = 1 : !M, !sparse_tensor.iterator<#CSR, lvls = 0> -> !Row
    sparse_tensor.iterate %c in %row : !Row {
      vector.print %i : index
    }
  }
  return
}

// COLLAPSED-LABEL: @imperfect
// COLLAPSED-COUNT-2: sparse_tensor.iterate
func.func @imperfect(%a: !M) {
  %rows = sparse_tensor.extract_iteration_space %a lvls = 0 : !M -> !Rows
  sparse_tensor.iterate %r in %rows at(%i) : !Rows {
    vector.print %i : index
    %row = sparse_tensor.extract_iteration_space %a at %r lvls = 1 : !M, !sparse_tensor.iterator<#CSR, lvls = 0> -> !Row
    sparse_tensor.iterate %c in %row : !Row {
      vector.print %i : index
    }
  }
  return
}

// -----
#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
func.func @passed_in(%space: !sparse_tensor.iter_space<#V, lvls = 0>) {
  // expected-error@+1 {{iterators and spaces cannot be passed around}}
  sparse_tensor.iterate %it in %space : !sparse_tensor.iter_space<#V, lvls = 0> {
  }
  return
}

// -----

#V = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
!space = !sparse_tensor.iter_space<#V, lvls = 0>

// CHECK-LABEL: @both
// CHECK: %true = arith.constant true
// CHECK-NEXT: %[[FIRST:.*]] = arith.cmpi eq
// CHECK-NEXT: arith.andi %true, %[[FIRST]]
func.func @both(%a: tensor<9xi32, #V>, %b: tensor<9xi32, #V>) {
  %s = sparse_tensor.extract_iteration_space %a lvls = 0 : tensor<9xi32, #V> -> !space
  %t = sparse_tensor.extract_iteration_space %b lvls = 0 : tensor<9xi32, #V> -> !space
  sparse_tensor.coiterate (%s, %t) at(%i) : (!space, !space)
  case %x, %y {
    vector.print %i : index
  }
  return
}
