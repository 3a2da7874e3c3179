// RUN: pyopt %s --gpu-map-parallel-loops --convert-parallel-loops-to-gpu | filecheck %s
// RUN: pyopt %s --gpu-map-parallel-loops --convert-parallel-loops-to-gpu --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

// CHECK-LABEL: @ragged_tiles
// CHECK: gpu.launch blocks({{.*}}) in (%{{.*}} = %0, {{.*}} threads({{.*}}) in (%{{.*}} = %1,
// CHECK: arith.cmpi slt
// CHECK-NEXT: scf.if
// CHECK-NEXT: memref.store
// CHECK-NOT: gpu.launch
func.func @ragged_tiles(%m: memref<?x?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %end = affine.min affine_map<(i) -> (8, i)>(%i)
    scf.parallel (%j) = (%c0) to (%end) step (%c1) {
      memref.store %n, %m[%i, %j] : memref<?x?xindex>
    }
  }
  return
}

func.func @refused(%m: memref<?xindex>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  // WHY: the start or step of the loop at {{.*}} varies in the nest
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%i) to (%n) step (%c1) {}
  }
  // WHY: varies, with no known limit
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%i) step (%c1) {}
  }
  // WHY: two dimensions are mapped to thread_x
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {}
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {}
  }
  // WHY: every thread would repeat the memref.load at {{.*}}, racing with the memref.store
  scf.parallel (%i) = (%c0) to (%c1) step (%c1) {
    %x = memref.load %m[%c0] : memref<?xindex>
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {
      memref.store %x, %m[%j] : memref<?xindex>
    }
  }
  // WHY: an empty inner loop would skip the memref.store
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    memref.store %i, %m[%i] : memref<?xindex>
    scf.parallel (%j) = (%c0) to (%n) step (%c1) {}
  }
  // WHY: the memref.store at {{.*}} follows an inner loop
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %end = arith.minsi %i, %c1 : index
    scf.parallel (%j) = (%c0) to (%end) step (%c1) {}
    memref.store %i, %m[%i] : memref<?xindex>
  }
  // WHY: is not just over a block's threads
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%c0) -> index {
    scf.reduce(%i : index) {
    ^bb0(%a: index, %b: index):
      scf.reduce.return %a : index
    }
  }
  // WHY: the gpu.printf at {{.*}} writes to no buffer
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    gpu.printf "%d", %i : index
  }
  // WHY: needs a #gpu.loop_dim_map for each dimension
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {} {mapping = [1]}
  return
}
