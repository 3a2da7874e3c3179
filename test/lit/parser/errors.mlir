// RUN: pyopt %s --allow-unregistered-dialect --split-input-file --verify-diagnostics

// expected-error @below {{integer constant out of range for attribute}}
#big = 300 : i8

// -----
// expected-error @below {{inferred shape of elements literal ([3]) does not match type ([2])}}
#long = dense<[1, 2, 3]> : tensor<2xi8>

// -----
// expected-error @below {{non-affine expression}}
#square = affine_map<(i) -> (i * i)>

// -----
// expected-error @below {{memref layout mismatch between rank and affine map: 2 != 1}}
!grid = memref<2x2xf32, affine_map<(i) -> (i + 1)>>

// -----
// expected-note @below {{prior use here}}
func.func @retyped(%x: i8) {
  // expected-error @below {{use of value '%x' expects different type than prior uses: 'i16' vs 'i8'}}
  %sum = arith.addi %x, %x : i16
  return
}

// -----
func.func @early() {
  // expected-error @below {{operand #0 does not dominate this use}}
  "demo.use"(%late) : (i1) -> ()
  // expected-note @below {{operand defined here (op in the same block)}}
  %late = arith.constant true
  return
}

// -----
%outside = arith.constant true
// expected-note @below {{required by region isolation constraints}}
func.func @captures() -> i1 {
  // expected-error @below {{'func.return' op using value defined outside the region}}
  return %outside : i1
}

// -----
// expected-note @below {{see existing symbol definition here}}
func.func private @twice()
// expected-error @below {{redefinition of symbol named 'twice'}}
func.func private @twice()

// -----
// Each function gets its own error.
func.func @first() {
  // expected-error @below {{block with no terminator}}
  %0 = arith.constant true
}
func.func @second() -> i1 {
  // expected-error-re @below {{has 0 operands, but {{.*}} returns 1}}
  return
}

// -----
// expected-error @below {{expected bare identifier}}
#numbered = affine_map<(0) -> (0)>

// -----
// expected-error @below {{expected element literal of primitive type}}
#word = dense<seven> : tensor<i8>

// -----
// expected-error @+2 {{expected affine expression}}
// expected-error @below {{missing operand of negation}}
#dangling = affine_map<(i) -> (-, i)>

// -----
// expected-error @below {{expected IntegerSet, but got AffineMap}}
#confused = affine_set<(i) -> (i)>

// -----
// expected-error @below {{expected ')' at end of SSA symbol}}
func.func @open(%m: memref<4xi8>, %n: index) { affine.load %m[symbol(%n] : memref<4xi8> }

// -----
// expected-error @below {{expected integer column number in FileLineColRange}}
#far = loc("a.c":1:4294967296)

// -----
// expected-error @below {{invalid dialect namespace '"my-types"'}}
!dashed = !my-types.pair

// -----
// expected-error @below {{dialect 'scf' provides no type parsing hook}}
!loop = !scf.loop

// -----
// expected-error @below {{expected integer literal}}
#half = array<i16: 0.5>

// -----
// expected-error @below {{expected string value for key 'level'}}
{-# external_resources: { tool: { level: high } } #-}

// -----
// expected-error @below {{invalid memref element type}}
!pointers = memref<4x!llvm.ptr>

// -----
// expected-error @below {{invalid kind of type specified}}
func.func @free(%t: tensor<2xi8>) { memref.dealloc %t : tensor<2xi8> }

// -----
// expected-error @below {{Invalid attribute `predicate` in property conversion: 77 : i64}}
func.func @odd(%x: i8) { "arith.cmpi"(%x, %x) <{predicate = 77}> : (i8, i8) -> i1 }

// -----
// expected-note @below {{prior use here}}
func.func @spare_symbol(%m: memref<4xi8, affine_map<(i)[n] -> (i)>>) {
  // expected-error @below {{expects different type than prior uses}}
  memref.dealloc %m : memref<4xi8>
}

// -----
// expected-error @below {{'f8E8M0FNU' has no negative values}}
#scale = -2.0 : f8E8M0FNU

// -----
// expected-error @below {{expected list element}}
"demo.jump"() [] : () -> ()

// -----
// expected-error @below {{unknown LLVM type: wide}}
!wide = !llvm.wide

// -----
// expected-error-re @below {{undefined symbol alias id '{{[[:alpha:]]+[[:digit:]]}}'}}
#copy = #missing1

// -----
// expected-error @below {{use of value '%inner' expects different type than prior uses}}
// expected-note @below {{prior use here}}
"demo.outer"(%inner, %inner) ({
  %inner = "demo.make"() : () -> i32
}) : (i32, f32) -> ()
