// RUN: pyopt %s --buffer-hoisting | filecheck %s --check-prefix=BLOCK
// RUN: pyopt %s --buffer-loop-hoisting | filecheck %s --check-prefix=LOOP
// RUN: pyopt %s --buffer-hoisting --buffer-loop-hoisting --remarks-filter-missed='.*' -o /dev/null 2>&1 | filecheck %s --check-prefix=WHY

func.func private @keep(memref<2xf32>)

// BLOCK-LABEL: @arms
// BLOCK-NEXT: memref.alloc() : memref<2xf32>
// BLOCK-NEXT: scf.if
func.func @arms(%c: i1) -> memref<2xf32> {
  %r = scf.if %c -> memref<2xf32> {
    %a = memref.alloc() : memref<2xf32>
    scf.yield %a : memref<2xf32>
  } else {
    // WHY: not hoisted: it escapes through 'func.call'
    %b = memref.alloc() : memref<2xf32>
    func.call @keep(%b) : (memref<2xf32>) -> ()
    scf.yield %b : memref<2xf32>
  }
  return %r : memref<2xf32>
}

func.func @stuck_in_arms(%c: i1, %n: index) {
  %r = scf.if %c -> memref<?xf32> {
    %size = arith.addi %n, %n : index
    // WHY: not hoisted: its size is computed in its block
    %a = memref.alloc(%size) : memref<?xf32>
    scf.yield %a : memref<?xf32>
  } else {
    // WHY: not hoisted: it is freed
    %b = memref.alloc(%n) : memref<?xf32>
    memref.dealloc %b : memref<?xf32>
    scf.yield %b : memref<?xf32>
  }
  return
}

// LOOP-LABEL: @scratch
// LOOP-NEXT: memref.alloc(%arg0)
// LOOP-NEXT: scf.for
// LOOP-NEXT: memref.alloca(%arg1)
// LOOP-NEXT: scf.for
// LOOP-NEXT: }
// LOOP-NEXT: }
// LOOP-NEXT: memref.dealloc
func.func @scratch(%n: index) {
  scf.for %i = %n to %n step %n {
    scf.for %j = %n to %n step %n {
      %a = memref.alloc(%n) : memref<?xf32>
      %b = memref.alloca(%i) : memref<?xf32>
      memref.dealloc %a : memref<?xf32>
    }
  }
  return
}

// LOOP-LABEL: @stuck_in_loops
// LOOP-NEXT: scf.for
func.func @stuck_in_loops(%n: index, %m: memref<2xf32>, %c: i1, %table: memref<memref<2xf32>>) {
  %r = scf.for %i = %n to %n step %n iter_args(%old = %m) -> memref<2xf32> {
    // WHY: not hoisted: its block is unreachable, in a loop
    // WHY: not hoisted: it outlives the iteration
    %a = memref.alloc() : memref<2xf32>
    // WHY: not hoisted: its size is computed in the loop
    %b = memref.alloc(%i) : memref<?xf32>
    // WHY: not hoisted: it escapes through 'memref.store'
    %d = memref.alloc() : memref<2xf32>
    memref.store %d, %table[] : memref<memref<2xf32>>
    // WHY: not hoisted: it is freed in another block
    %e = memref.alloc() : memref<2xf32>
    scf.if %c {
      memref.dealloc %e : memref<2xf32>
    }
    scf.yield %a : memref<2xf32>
  }
  affine.parallel (%i) = (0) to (4) {
    // WHY: not hoisted: the loop is parallel
    %a = memref.alloc() : memref<2xf32>
  }
  return
}
