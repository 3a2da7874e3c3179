// RUN: pyopt %s --cse --affine-loop-tile=tile-size=2 --mlir-generate-reproducer=%t.mlir -o %t.out
// RUN: filecheck %s --check-prefix=SAVED <%t.mlir
// RUN: pyopt %t.mlir --run-reproducer | diff - %t.out
// RUN: pyopt %t.mlir --run-reproducer --symbol-dce --dump-pass-pipeline 2>&1 | filecheck %s --check-prefix=MORE

// SAVED:      arith.addi
// SAVED-NEXT: arith.addi
// SAVED:      mlir_reproducer: {
// SAVED-NEXT:   pipeline: "builtin.module(cse,func.func(affine-loop-tile{cache-size=512 separate=false tile-size=2}))",
// SAVED-NEXT:   disable_threading: false,
// SAVED-NEXT:   verify_each: false

// MORE: affine-loop-tile
// MORE: symbol-dce

// RUN: rm -f %t.crash
// RUN: pyopt %s --cse --mlir-pass-pipeline-crash-reproducer=%t.crash && test ! -e %t.crash
// RUN: ! pyopt %s --load-pass-plugin %S/Inputs/faulty.py --cse --refuse --mlir-pass-pipeline-crash-reproducer=%t.crash 2>%t.err
// RUN: cat %t.err %t.crash | filecheck %s --check-prefix=FAILED
// RUN: ! pyopt %t.crash --load-pass-plugin %S/Inputs/faulty.py --run-reproducer

// FAILED:      error: 'func.func' op is refused
// FAILED:      error: Failures have been detected while processing an MLIR pass pipeline
// FAILED:      note: Pipeline failed while executing [`Refuse` on 'func.func' operation: @f]: reproducer generated at
// FAILED:      arith.addi
// FAILED-NEXT: arith.addi
// FAILED:      pipeline: "builtin.module(cse, func.func(refuse))",

// RUN: ! pyopt %s --load-pass-plugin %S/Inputs/faulty.py --cse --refuse --mlir-pass-pipeline-crash-reproducer=%t.crash --mlir-pass-pipeline-local-reproducer
// RUN: filecheck %s --check-prefix=LOCAL <%t.crash

// LOCAL:      arith.addi
// LOCAL-NEXT: return
// LOCAL:      pipeline: "builtin.module(func.func(refuse))",

// RUN: bash -c 'PYOPT_TRACEBACK= pyopt %s --load-pass-plugin %S/Inputs/faulty.py --crash; echo status $?' 2>&1 | filecheck %s --check-prefix=CRASH
// RUN: bash -c 'PYOPT_TRACEBACK= pyopt %s --load-pass-plugin %S/Inputs/faulty.py --crash --mlir-pass-pipeline-crash-reproducer=%t.crash; cat %t.crash' 2>&1 | filecheck %s --check-prefix=CRASH-SAVED

// CRASH:      pyopt: error: internal error in pass 'crash': KeyError: 'lost'
// CRASH-NEXT: It came through a plugin, at {{.*}}faulty.py:25
// CRASH-NEXT: For a reproducer, add --mlir-pass-pipeline-crash-reproducer=FILE.
// CRASH-NEXT: status 70

// CRASH-SAVED: A reproducer is in {{.*}}; run it with --run-reproducer.
// CRASH-SAVED: pipeline: "builtin.module(crash)",

func.func @f(%x: i32) -> (i32, i32) {
  %a = arith.addi %x, %x : i32
  %b = arith.addi %x, %x : i32
  return %a, %b : i32, i32
}
