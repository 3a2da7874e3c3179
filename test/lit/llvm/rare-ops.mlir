// RUN: pyopt %s --split-input-file --verify-diagnostics --symbol-dce | filecheck %s

// CHECK: llvm.mlir.alias weak hidden @other {dso_local} : i32 {
// CHECK: llvm.mlir.ifunc external @chosen : !llvm.func<void ()>, !llvm.ptr @choose
// CHECK: llvm.module_flags [#llvm.mlir.module_flag<max, "PIC Level", 2 : i32>]
llvm.mlir.global @one(1 : i32) : i32
llvm.mlir.alias weak hidden @other {dso_local} : i32 {
  %one = llvm.mlir.addressof @one : !llvm.ptr
  llvm.return %one : !llvm.ptr
}
llvm.mlir.ifunc @chosen : !llvm.func<void ()>, !llvm.ptr @choose
llvm.module_flags [#llvm.mlir.module_flag<max, "PIC Level", 2 : i32>]
llvm.func @choose() -> !llvm.ptr {
  llvm.call @chosen() : () -> ()
  %other = llvm.mlir.addressof @other : !llvm.ptr
  llvm.return %other : !llvm.ptr
}

// -----
// A block address keeps its function alive.
// CHECK: llvm.func @jump
// CHECK-NEXT: llvm.indirectbr %arg0 : !llvm.ptr, [
// CHECK-NEXT: ^bb1(%arg1 : i8),
// CHECK-NEXT: ^bb2
// CHECK-NEXT: ]
// CHECK: llvm.blocktag <id = 3>
// CHECK: llvm.blockaddress <function = @jump, tag = <id = 3>> : !llvm.ptr
llvm.func @jump(%to: !llvm.ptr, %x: i8) attributes {sym_visibility = "private"} {
  llvm.indirectbr %to : !llvm.ptr, [^near(%x : i8), ^far]
^near(%y: i8):
  llvm.blocktag <id = 3>
  llvm.return
^far:
  llvm.return
}
llvm.func @near() -> !llvm.ptr {
  %near = llvm.blockaddress <function = @jump, tag = <id = 3>> : !llvm.ptr
  llvm.return %near : !llvm.ptr
}

// -----
// CHECK: llvm.intr.coro.id %arg0, %arg1, %arg1, %arg1 : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
// CHECK: llvm.intr.coro.suspend %{{.*}}, %arg2 : i8
llvm.func @generator(%align: i32, %p: !llvm.ptr, %last: i1) {
  %id = llvm.intr.coro.id %align, %p, %p, %p : (i32, !llvm.ptr, !llvm.ptr, !llvm.ptr) -> !llvm.token
  %handle = llvm.intr.coro.begin %id, %p : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  %saved = llvm.intr.coro.save %handle : (!llvm.ptr) -> !llvm.token
  %why = llvm.intr.coro.suspend %saved, %last : i8
  llvm.return
}

// -----
// expected-error @below {{initializer region must always return a pointer}}
llvm.mlir.alias @number : i32 {
  %zero = llvm.mlir.zero : i32
  llvm.return %zero : i32
}

// -----
llvm.func @declared() -> !llvm.ptr
// expected-error @below {{resolver must be a definition}}
llvm.mlir.ifunc @chosen : !llvm.func<void ()>, !llvm.ptr @declared

// -----
// expected-error @below {{only integer and string values are currently supported for unknown key}}
llvm.module_flags [#llvm.mlir.module_flag<error, "level", 1.5>]

// -----
// expected-error @below {{invalid debug info debug info tag name: pointer}}
#type = #llvm.di_derived_type<tag = pointer>

// -----
llvm.func @nested() {
  // expected-error @below {{must appear at the module level}}
  llvm.linker_options ["-lm"]
  llvm.return
}

// -----
llvm.func @one_input(%v: vector<2xi8>, %m: vector<2xi1>, %n: i32) {
  // expected-error @below {{expected 4 operands, but found 3}}
  "llvm.intr.vp.add"(%v, %m, %n) : (vector<2xi8>, vector<2xi1>, i32) -> vector<2xi8>
  llvm.return
}

// -----
llvm.func @uneven(%x: f32) {
  // expected-error @below {{homogeneous struct with two elements}}
  llvm.intr.sincos(%x) : (f32) -> !llvm.struct<(f32, f64)>
  llvm.return
}

// -----
llvm.func @no_zero() {
  // expected-error @below {{target extension type does not support zero-initializer}}
  llvm.mlir.zero : !llvm.target<"demo.tile">
  llvm.return
}
