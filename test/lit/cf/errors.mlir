// RUN: pyopt %s --split-input-file --verify-diagnostics

func.func @bad(%c: i1, %x: i32) {
  // expected-error @+1 {{branch has 0 operands for successor #0, but target block has 1}}
  cf.br ^next
  ^next(%y: i32):
  return
}

// -----

func.func @bad(%c: i1, %x: i32) {
  // expected-error @+1 {{type mismatch for bb argument #0 of successor #1}}
  cf.switch %x : i32, [default: ^next(%x : i32), 1: ^next(%c : i1)]
  ^next(%y: i32):
  return
}

// -----

func.func @bad(%c: i1, %x: i32) {
  // expected-error @+1 {{branch weights cannot all be zero}}
  cf.cond_br %c weights([0, 0]), ^next, ^next
  ^next:
  return
}

// -----

func.func @bad(%c: i1, %x: i32) {
  // expected-error @+1 {{expects number of branch weights to match number of successors: 3 vs 2}}
  cf.cond_br %c weights([1, 2, 3]), ^next, ^next
  ^next:
  return
}
