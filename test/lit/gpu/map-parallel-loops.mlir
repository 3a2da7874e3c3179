// RUN: pyopt %s --gpu-map-parallel-loops | filecheck %s
// RUN: pyopt %s --gpu-map-parallel-loops=mapping-policy=innermost-first | filecheck %s --check-prefix=INNER
// RUN: pyopt %s --gpu-map-parallel-loops --remarks-filter-missed='.*' 2>&1 >/dev/null | filecheck %s --check-prefix=WHY

// CHECK: thread_x{{.*}}thread_y
// CHECK: block_x{{.*}}block_y{{.*}}block_z{{.*}}sequential
// CHECK: {mapping = []}
// INNER: thread_y{{.*}}thread_x
// INNER: block_z{{.*}}block_y{{.*}}block_x{{.*}}sequential
// WHY: not mapped: it has a mapping already
func.func @f(%n: index) {
  scf.parallel (%a, %b, %c, %d) = (%n, %n, %n, %n) to (%n, %n, %n, %n) step (%n, %n, %n, %n) {
    scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) {
    }
  }
  scf.parallel (%i) = (%n) to (%n) step (%n) {
  } {mapping = []}
  return
}
