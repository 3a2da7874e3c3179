// RUN: pyopt %s --interleave-loops=factor=2 --remarks-filter-missed='.*' 2> %t.err | filecheck %s
// RUN: filecheck %s --check-prefix=MISSED < %t.err
// RUN: pyopt %s --lower-to-llvm | filecheck %s --check-prefix=LOWERED
// RUN: pyopt %s --lower-to-llvm=interleave=false | filecheck %s --check-prefix=PLAIN

// LOWERED: llvm.func internal @dot_rows.interleaved({{.*}}!llvm.ptr {llvm.noalias}
// PLAIN-NOT: interleaved

// CHECK-LABEL: func.func private @dot_rows.interleaved
// CHECK: scf.for %[[I:.*]] = {{.*}} step %c2
// CHECK: %[[SUMS:.*]]:2 = scf.for
// CHECK-COUNT-2: arith.addf
// CHECK: memref.store %[[SUMS]]#0
// CHECK: memref.store %[[SUMS]]#1
// CHECK-LABEL: func.func @dot_rows(
// CHECK-COUNT-2: memref.extract_aligned_pointer_as_index
// CHECK: %[[SPLIT:.*]] = arith.select
// CHECK: call @dot_rows.interleaved
// CHECK: scf.for %{{.*}} = %[[SPLIT]] to %arg2
func.func @dot_rows(%a: memref<?x?xf32>, %sums: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  scf.for %i = %c0 to %n step %c1 {
    %sum = scf.for %k = %c0 to %n step %c1 iter_args(%so_far = %zero) -> f32 {
      %x = memref.load %a[%i, %k] : memref<?x?xf32>
      %more = arith.addf %so_far, %x : f32
      scf.yield %more : f32
    }
    memref.store %sum, %sums[%i] : memref<?xf32>
  }
  return
}

// A new buffer overlaps nothing, so there is no check.
// CHECK-LABEL: func.func @into_a_new_buffer(
// CHECK-NOT: extract_aligned_pointer
// CHECK: call @into_a_new_buffer.interleaved
func.func @into_a_new_buffer(%a: memref<?x?xf32>, %n: index) -> memref<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %last = memref.alloc(%n) : memref<?xf32>
  scf.for %i = %c0 to %n step %c1 {
    scf.for %k = %c0 to %n step %c1 {
      %x = memref.load %a[%i, %k] : memref<?x?xf32>
      memref.store %x, %last[%i] : memref<?xf32>
    }
  }
  return %last : memref<?xf32>
}

// CHECK-LABEL: func.func @refused
// CHECK-NOT: interleaved
func.func @refused(%a: memref<?xf32>, %s: memref<?xf32, strided<[?]>>, %v: memref<?xvector<2xf32>>,
                   %x: f32, %w: vector<2xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // MISSED: its bounds vary
  scf.for %i = %c0 to %n step %c1 {
    scf.for %k = %c0 to %i step %c1 {
      memref.store %x, %a[%i] : memref<?xf32>
    }
  }
  // MISSED: may depend on each other
  scf.for %i = %c0 to %n step %c1 {
    scf.for %k = %c0 to %n step %c1 {
      %y = memref.load %a[%k] : memref<?xf32>
      memref.store %y, %a[%i] : memref<?xf32>
    }
  }
  // MISSED: whose elements may overlap
  scf.for %i = %c0 to %n step %c1 {
    scf.for %k = %c0 to %n step %c1 {
      memref.store %x, %s[%i] : memref<?xf32, strided<[?]>>
    }
  }
  // MISSED: does not count an index up by one
  scf.for %i = %c0 to %n step %n {
    scf.for %k = %c0 to %n step %c1 {
      memref.store %x, %a[%i] : memref<?xf32>
    }
  }
  // MISSED: not a scalar or a strided buffer of scalars
  scf.for %i = %c0 to %n step %c1 {
    scf.for %k = %c0 to %n step %c1 {
      memref.store %w, %v[%i] : memref<?xvector<2xf32>>
    }
  }
  // MISSED: carries a value
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%kept = %x) -> f32 {
    scf.for %k = %c0 to %n step %c1 {
      memref.store %kept, %a[%i] : memref<?xf32>
    }
    scf.yield %kept : f32
  }
  // A side effect, an inner loop that LLVM can vectorize, and a short one.
  // MISSED-NOT: remark
  scf.for %i = %c0 to %n step %c1 {
    scf.for %k = %c0 to %n step %c1 {
      vector.print %x : f32
      memref.store %x, %a[%i] : memref<?xf32>
    }
    scf.for %k = %c0 to %n step %c1 {
      memref.store %x, %a[%k] : memref<?xf32>
    }
  }
  %c3 = arith.constant 3 : index
  scf.for %i = %c0 to %n step %c1 {
    scf.for %k = %c0 to %c3 step %c1 {
      memref.store %x, %a[%i] : memref<?xf32>
    }
  }
  return
}
