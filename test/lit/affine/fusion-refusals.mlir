// RUN: pyopt %s --affine-loop-fusion=maximal --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s

// CHECK: not fused into the nest at {{.*}}: the store at {{[0-9]+}}:5 would overtake the load at {{[0-9]+}}:10
func.func @shift_right(%a: memref<8xi32>) {
  %t = memref.alloc() : memref<8xi32>
  affine.for %i = 1 to 8 {
    %x = affine.load %a[%i - 1] : memref<8xi32>
    affine.store %x, %t[%i] : memref<8xi32>
  }
  affine.for %i = 1 to 8 {
    %x = affine.load %t[%i] : memref<8xi32>
    affine.store %x, %a[%i] : memref<8xi32>
  }
  return
}

// CHECK: the store at {{[0-9]+}}:5 would run again or not at all
func.func @doubled_twice(%a: memref<8xi32>, %b: memref<8x8xi32>) {
  affine.for %j = 0 to 8 {
    %x = affine.load %a[%j] : memref<8xi32>
    %y = arith.addi %x, %x : i32
    affine.store %y, %a[%j] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to 8 {
      %x = affine.load %a[%j] : memref<8xi32>
      affine.store %x, %b[%i, %j] : memref<8x8xi32>
    }
  }
  return
}

func.func private @change(memref<8xi32>)

// CHECK: the store at {{.*}} may reach the call at
func.func @call_between(%a: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i] : memref<8xi32>
  }
  call @change(%a) : (memref<8xi32>) -> ()
  affine.for %i = 0 to 8 {
    %y = affine.load %a[%i] : memref<8xi32>
  }
  return
}

// CHECK: an op between them must stay there
func.func @store_between(%a: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.store %x, %a[%i] : memref<8xi32>
  }
  affine.store %x, %a[3] : memref<8xi32>
  affine.for %i = 0 to 8 {
    %y = affine.load %a[%i] : memref<8xi32>
  }
  return
}

// CHECK: its bounds must be constants
func.func @symbolic(%a: memref<?xi32>, %n: index, %x: i32) {
  affine.for %i = 0 to %n {
    affine.store %x, %a[%i] : memref<?xi32>
  }
  affine.for %i = 0 to %n {
    %y = affine.load %a[%i] : memref<?xi32>
  }
  return
}

// CHECK: a nest has an affine.if
func.func @guarded(%a: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 8 {
    affine.if affine_set<(d0) : (d0 - 2 >= 0)>(%i) {
      affine.store %x, %a[%i] : memref<8xi32>
    }
  }
  affine.for %i = 0 to 8 {
    %y = affine.load %a[%i] : memref<8xi32>
  }
  return
}

// CHECK: no slice with constant sizes was found
func.func @reads_more(%a: memref<8xi32>, %x: i32) {
  affine.for %i = 0 to 4 {
    affine.store %x, %a[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %y = affine.load %a[%i] : memref<8xi32>
  }
  return
}

// CHECK: only a part of it would be fused
func.func @longer_sibling(%a: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %x = affine.load %a[%i] : memref<8xi32>
  }
  affine.for %i = 2 to 9 {
    %y = affine.load %a[%i - 2] : memref<8xi32>
  }
  return
}

// CHECK: uses a result of that at
func.func @needs_total(%a: memref<8xi32>, %b: memref<8xi32>, %x: i32) {
  %last = affine.for %i = 0 to 8 iter_args(%s = %x) -> i32 {
    %y = affine.load %a[%i] : memref<8xi32>
    affine.store %y, %b[%i] : memref<8xi32>
    affine.yield %y : i32
  }
  affine.for %i = 0 to 8 {
    %y = affine.load %a[%i] : memref<8xi32>
    %z = arith.addi %y, %last : i32
  }
  return
}

// CHECK: nothing beside this op is fused: it has regions
func.func @beside_parallel() {
  affine.for %i = 0 to 8 {
  }
  affine.parallel (%i) = (0) to (8) {
  }
  affine.for %i = 0 to 8 {
  }
  return
}

// CHECK: no private buffer: the memref may be read afterwards
func.func @read_in_next_block(%x: i32) -> i32 {
  %t = memref.alloc() : memref<8xi32>
  affine.for %i = 0 to 8 {
    affine.store %x, %t[%i] : memref<8xi32>
  }
  affine.for %i = 0 to 8 {
    %y = affine.load %t[%i] : memref<8xi32>
  }
  cf.br ^next
^next:
  %kept = affine.load %t[5] : memref<8xi32>
  return %kept : i32
}
