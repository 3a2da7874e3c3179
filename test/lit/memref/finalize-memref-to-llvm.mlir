// RUN: pyopt %s --finalize-memref-to-llvm | filecheck %s --check-prefixes=CHECK,MALLOC
// RUN: pyopt %s --finalize-memref-to-llvm=use-aligned-alloc | filecheck %s --check-prefix=ALIGNED
// RUN: pyopt %s --finalize-memref-to-llvm=use-generic-functions | filecheck %s --check-prefix=GENERIC
// RUN: pyopt %s --finalize-memref-to-llvm=index-bitwidth=32 | filecheck %s --check-prefix=NARROW

// MALLOC: llvm.call @malloc(%{{.*}}) : (i64) -> !llvm.ptr
// MALLOC: llvm.addrspacecast %{{.*}} : !llvm.ptr<2> to !llvm.ptr
// MALLOC-NEXT: llvm.call @free
// ALIGNED: llvm.urem
// ALIGNED: llvm.call @aligned_alloc
// GENERIC: llvm.call @_mlir_memref_to_llvm_alloc
// GENERIC: llvm.call @_mlir_memref_to_llvm_free
// NARROW: llvm.call @malloc(%{{.*}}) : (i32) -> !llvm.ptr
func.func @heap() {
  %m = memref.alloc() : memref<5xi8, 2>
  memref.dealloc %m : memref<5xi8, 2>
  return
}

// CHECK-LABEL: @backwards
// CHECK: llvm.mul %{{.*}} overflow<nsw> :
// CHECK: llvm.getelementptr inbounds %
func.func @backwards(%m: memref<4xi8, strided<[-1], offset: 3>>, %i: index) -> i8 {
  %x = memref.load %m[%i] : memref<4xi8, strided<[-1], offset: 3>>
  return %x : i8
}

// CHECK-LABEL: @left_alone
// CHECK: memref.subview
// CHECK: memref.alloc
// CHECK: memref.atomic_rmw muli
// CHECK: memref.alloca_scope
func.func @left_alone(%m: memref<4xi8>, %i: index, %x: i8, %c: i1) {
  %v = memref.subview %m[1] [2] [1] : memref<4xi8> to memref<2xi8, strided<[1], offset: 1>>
  %gaps = memref.alloc() : memref<4xi8, strided<[2]>>
  %old = memref.atomic_rmw muli %x, %m[%i] : (i8, memref<4xi8>) -> i8
  scf.if %c {
    memref.alloca_scope {}
  }
  return
}
