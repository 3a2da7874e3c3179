// RUN: pyopt %s --sparse-buffer-rewrite | filecheck %s
// RUN: pyopt %s --sparse-buffer-rewrite=enable-buffer-initialization | filecheck %s --check-prefix=ZEROS

// CHECK-LABEL: @has_room
// CHECK-NOT: arith.maxui
// CHECK: memref.realloc
// CHECK-NOT: linalg.fill
// CHECK: return
// ZEROS-LABEL: @has_room
// ZEROS: memref.realloc
// ZEROS: linalg.fill
// ZEROS: return
func.func @has_room(%size: index, %x: i8) -> memref<?xi8> {
  %four = arith.constant 4 : index
  %buffer = memref.alloc(%four) : memref<?xi8>
  %r:2 = sparse_tensor.push_back %size, %buffer, %x : index, memref<?xi8>, i8
  return %r#0 : memref<?xi8>
}

// CHECK-LABEL: @may_be_empty
// CHECK: arith.maxui
// CHECK: memref.realloc
func.func @may_be_empty(%size: index, %x: i8) -> memref<?xi8> {
  %buffer = memref.alloc(%size) : memref<?xi8>
  %r:2 = sparse_tensor.push_back %size, %buffer, %x : index, memref<?xi8>, i8
  return %r#0 : memref<?xi8>
}

// CHECK: func.func private @_sparse_heap_sort_0_i16_coo_2(
// CHECK-NOT: func.func private
// CHECK: func.func @sorts_twice
// CHECK-COUNT-2: call @_sparse_heap_sort_0_i16_coo_2(
func.func @sorts_twice(%n: index, %a: memref<?xi16>, %b: memref<30xi16>) {
  sparse_tensor.sort heap_sort %n, %a {perm_map = affine_map<(i) -> (i)>, ny = 2 : index} : memref<?xi16>
  sparse_tensor.sort heap_sort %n, %b {perm_map = affine_map<(i) -> (i)>, ny = 2 : index} : memref<30xi16>
  return
}
