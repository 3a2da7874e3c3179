// RUN: pyopt %s --canonicalize --verify-semantics 2>&1 >%t | filecheck %s --check-prefix=GOOD
// RUN: pyopt %s --canonicalize | diff - %t
// RUN: ! pyopt %s --load-pass-plugin=%S/Inputs/faulty.py --canonicalize --miscompile --cse \
// RUN:   --verify-semantics --semantics-seed=5 2>%t.err
// RUN: filecheck %s --check-prefix=BAD <%t.err

// GOOD: warning: @opaque was not checked against pass 'canonicalize': it calls @outside, which the module does not define
// GOOD: pyopt: functions: 1 agreed in 12 calls, 1 unchanged, 1 not checked

// BAD: error: pass 'miscompile' changes what @accumulate computes: argument #0[1, 2] is {{-?[0-9]+}}, not {{[0-9]+}}
// BAD: note: the call was @accumulate(2x3[{{.*}}], 7), from seed 5
// BAD-NOT: agreed

// RUN: ! pyopt %s --load-pass-plugin=%S/Inputs/faulty.py --canonicalize --miscompile --verify-semantics \
// RUN:   --mlir-pass-pipeline-crash-reproducer=%t.crash --mlir-pass-pipeline-local-reproducer
// RUN: filecheck %s --check-prefix=SAVED <%t.crash
// SAVED: arith.addi
// SAVED: pipeline: "builtin.module(func.func(miscompile))"

// Between two files, the status tells agreement, a difference and a gap apart.
// RUN: bash -c 'pyopt %s --compare-with=%s; test $? = 0'
// RUN: bash -c 'sed s/addi/subi/ %s | pyopt %s --compare-with=-; test $? = 1'
// RUN: bash -c 'pyopt %s --compare-with=%t; test $? = 2'
// RUN: ! pyopt %s --compare-with=%t --cse

func.func @accumulate(%m: memref<2x3xi32>, %x: i32) {
  %unused = arith.constant 0 : i32
  %old = affine.load %m[1, 2] : memref<2x3xi32>
  %new = arith.addi %old, %x : i32
  affine.store %new, %m[1, 2] : memref<2x3xi32>
  return
}

func.func @same(%x: f32) -> f32 {
  return %x : f32
}

func.func private @outside()

func.func @opaque() {
  %unused = arith.constant 0 : i32
  call @outside() : () -> ()
  return
}
