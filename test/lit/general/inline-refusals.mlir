// RUN: pyopt %s --inline=default-pipeline= --allow-unregistered-dialect | filecheck %s
// RUN: ! pyopt %s --pass-pipeline='builtin.module(func.func(inline))' --allow-unregistered-dialect 2> %t
// RUN: filecheck %s --check-prefix=ANCHOR < %t

// ANCHOR: does not define a symbol table

func.func @plain() { return }
func.func @marked() attributes {no_inline} { return }
func.func private @declared()
func.func @recursive() {
  call @recursive() : () -> ()
  return
}
func.func @unknown_op() {
  "other.op"() : () -> ()
  return
}
func.func @two_blocks() {
  cf.br ^next
^next:
  return
}
func.func @subscripts(%m: memref<8xf32>, %i: index) {
  %x = affine.load %m[symbol(%i)] : memref<8xf32>
  return
}

// CHECK-LABEL: @caller
// CHECK-NEXT: call @plain() {no_inline}
// CHECK-NEXT: call @marked
// CHECK-NEXT: call @declared
// CHECK-NEXT: call @recursive
// CHECK-NEXT: call @unknown_op
// CHECK-NEXT: scf.if
// CHECK-NEXT: call @two_blocks
// CHECK-NEXT: call @subscripts
// CHECK: affine.for
// CHECK-NEXT: call @subscripts
// CHECK-NEXT: affine.load %arg0[symbol(%arg2)]
func.func @caller(%m: memref<8xf32>, %c: i1, %n: index) {
  call @plain() {no_inline} : () -> ()
  call @marked() : () -> ()
  call @declared() : () -> ()
  call @recursive() : () -> ()
  call @unknown_op() : () -> ()
  scf.if %c {
    func.call @two_blocks() : () -> ()
    func.call @subscripts(%m, %n) : (memref<8xf32>, index) -> ()
  }
  affine.for %i = 0 to 8 {
    func.call @subscripts(%m, %i) : (memref<8xf32>, index) -> ()
    func.call @subscripts(%m, %n) : (memref<8xf32>, index) -> ()
  }
  return
}

func.func @scratch() {
  %m = memref.alloca() : memref<1024xi8>
  return
}

// CHECK-LABEL: @stack_in_loops
// CHECK: affine.for
// CHECK-NEXT: scf.for
// CHECK-NEXT: memref.alloca()
// CHECK: scf.for
// CHECK-NEXT: call @scratch
// CHECK: scf.for
// CHECK-NEXT: call @scratch
// CHECK: memref.alloca_scope
// CHECK-NEXT: memref.alloca()
// CHECK: ^bb1:
// CHECK-NEXT: call @scratch
func.func @stack_in_loops(%n: index, %again: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %few = arith.constant 8 : index
  %many = arith.constant 2000 : index
  affine.for %j = 0 to 8 {
    scf.for %i = %c0 to %few step %c1 { func.call @scratch() : () -> () }
  }
  scf.for %i = %c0 to %many step %c1 { func.call @scratch() : () -> () }
  scf.for %i = %c0 to %n step %c1 {
    func.call @scratch() : () -> ()
    memref.alloca_scope { func.call @scratch() : () -> () }
  }
  cf.br ^loop
^loop:
  call @scratch() : () -> ()
  cf.cond_br %again, ^loop, ^end
^end:
  return
}
