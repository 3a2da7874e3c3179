// RUN: pyopt %s --cse | filecheck %s

// CHECK:      gpu.launch
// CHECK-NEXT:   %[[OUTER:.*]] = gpu.thread_id x
// CHECK-NEXT:   gpu.launch
// CHECK-NEXT:     %[[INNER:.*]] = gpu.thread_id x
// CHECK-NEXT:     memref.store %[[OUTER]], %{{.*}}[%[[INNER]]]
func.func @each_launch_has_its_own_threads(%n: index, %m: memref<?xindex>) {
  gpu.launch blocks(%a, %b, %c) in (%d = %n, %e = %n, %f = %n) threads(%g, %h, %i) in (%j = %n, %k = %n, %l = %n) {
    %outer = gpu.thread_id x
    gpu.launch blocks(%o, %p, %q) in (%r = %n, %s = %n, %t = %n) threads(%u, %v, %w) in (%x = %n, %y = %n, %z = %n) {
      %inner = gpu.thread_id x
      memref.store %outer, %m[%inner] : memref<?xindex>
      gpu.terminator
    }
    gpu.terminator
  }
  return
}
