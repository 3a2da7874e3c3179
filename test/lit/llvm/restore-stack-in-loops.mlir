// RUN: pyopt %s --restore-stack-in-loops --remarks-filter-missed='.*' 2>%t | filecheck %s
// RUN: filecheck %s --check-prefix=WHY < %t

func.func private @take(memref<f32>) -> i1

// CHECK-LABEL: @innermost
// CHECK:         scf.for
// CHECK-NEXT:      scf.for
// CHECK-NEXT:        %[[TOP:.*]] = llvm.intr.stacksave
// CHECK-NEXT:        memref.alloca
// CHECK-NEXT:        call @take
// CHECK-NEXT:        llvm.intr.stackrestore %[[TOP]]
// CHECK-NOT:     stackrestore
func.func @innermost(%n: index) {
  scf.for %i = %n to %n step %n {
    scf.for %j = %n to %n step %n {
      %a = memref.alloca() : memref<f32>
      func.call @take(%a) : (memref<f32>) -> i1
    }
  }
  return
}

// CHECK-LABEL: @left_alone
// CHECK-NOT:     stacksave
// WHY-COUNT-3:   keeps its stack: a memref may outlive an iteration
func.func @left_alone(%n: index, %m: memref<f32>, %first: memref<*xf32>, %list: memref<?xmemref<f32>>) {
  scf.for %i = %n to %n step %n iter_args(%old = %first) -> memref<*xf32> {
    %new = memref.cast %m : memref<f32> to memref<*xf32>
    scf.yield %new : memref<*xf32>
  }
  scf.for %i = %n to %n step %n {
    %a = memref.alloca() : memref<f32>
    memref.store %a, %list[%i] : memref<?xmemref<f32>>
  }
  scf.while : () -> () {
    %a = memref.alloca() : memref<f32>
    %again = func.call @take(%a) : (memref<f32>) -> i1
    scf.condition(%again)
  } do {
    scf.yield
  }
  return
}
