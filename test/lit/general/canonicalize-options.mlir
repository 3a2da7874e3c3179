// RUN: pyopt %s --canonicalize | filecheck %s --check-prefixes=NORMAL,PATTERNS
// RUN: pyopt %s --canonicalize=top-down=false | filecheck %s --check-prefixes=NORMAL,PATTERNS
// RUN: pyopt %s --canonicalize=region-simplify=disabled | filecheck %s --check-prefixes=DISABLED,PATTERNS
// RUN: pyopt %s --canonicalize=region-simplify=aggressive | filecheck %s --check-prefixes=AGGRESSIVE,PATTERNS
// RUN: pyopt %s --canonicalize=disable-patterns=drop_empty_else | filecheck %s --check-prefix=FIRST
// RUN: pyopt %s --canonicalize=enable-patterns=drop_true_assertion | filecheck %s --check-prefix=FIRST
// RUN: pyopt %s --canonicalize='max-num-rewrites=1 max-iterations=1' | filecheck %s --check-prefix=FIRST
// RUN: ! pyopt %s --canonicalize='max-iterations=1 test-convergence' 2> %t
// RUN: filecheck %s --check-prefix=LIMIT < %t
// RUN: ! pyopt %s --canonicalize=disable-patterns=drop_emty_else 2> %t
// RUN: filecheck %s --check-prefix=MISSPELT < %t

// LIMIT: did not converge
// MISSPELT: did you mean 'drop_empty_else'

func.func private @use(i32)

// NORMAL: cf.cond_br %arg0, ^bb1, ^bb2
// DISABLED: cf.cond_br %arg0, ^bb1(%arg1 : i32), ^bb2
// AGGRESSIVE-LABEL: @alike
// AGGRESSIVE-NEXT: %0 = arith.select %arg0, %arg1, %arg2
// AGGRESSIVE-NEXT: call @use(%0)
// PATTERNS-LABEL: @two_rewrites
// PATTERNS-NOT: cf.assert
// PATTERNS-NOT: else
// FIRST-LABEL: @two_rewrites
// FIRST-NOT: cf.assert
// FIRST: } else {
func.func @alike(%c: i1, %x: i32, %y: i32) {
  cf.cond_br %c, ^left(%x : i32), ^right
^left(%unused: i32):
  call @use(%x) : (i32) -> ()
  return
^right:
  call @use(%y) : (i32) -> ()
  return
}

func.func @two_rewrites(%c: i1, %x: i32) {
  %true = arith.constant true
  cf.assert %true, "holds"
  scf.if %c { func.call @use(%x) : (i32) -> () } else {}
  return
}
