// RUN: pyopt %s --canonicalize | filecheck %s

// CHECK-LABEL: @past_insertions
// CHECK-NEXT: llvm.return %arg0
llvm.func @past_insertions(%a: i32, %b: f32) -> i32 {
  %0 = llvm.mlir.poison : !llvm.struct<(i32, f32)>
  %1 = llvm.insertvalue %a, %0[0] : !llvm.struct<(i32, f32)>
  %2 = llvm.insertvalue %b, %1[1] : !llvm.struct<(i32, f32)>
  %3 = llvm.extractvalue %2[0] : !llvm.struct<(i32, f32)>
  llvm.return %3 : i32
}

// The member was changed in part, so it cannot come from the original.
// CHECK-LABEL: @partly_overwritten
// CHECK-NEXT: %[[NEW:.*]] = llvm.insertvalue
// CHECK-NEXT: llvm.extractvalue %[[NEW]][0]
llvm.func @partly_overwritten(%s: !llvm.array<1 x array<2 x i8>>, %x: i8) -> !llvm.array<2 x i8> {
  %0 = llvm.insertvalue %x, %s[0, 1] : !llvm.array<1 x array<2 x i8>>
  %1 = llvm.extractvalue %0[0] : !llvm.array<1 x array<2 x i8>>
  llvm.return %1 : !llvm.array<2 x i8>
}

// CHECK-LABEL: @constant_index
// CHECK-NEXT: llvm.getelementptr %arg0[7] :
llvm.func @constant_index(%p: !llvm.ptr) -> !llvm.ptr {
  %0 = llvm.mlir.constant(7 : i64) : i64
  %1 = llvm.getelementptr %p[%0] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %2 = llvm.getelementptr %1[0] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.return %2 : !llvm.ptr
}

// The constant is an i8 whatever its attribute's type, so 511 is 255.
// CHECK-LABEL: @narrow_constant
// CHECK-NEXT: llvm.mlir.constant(255 : i32)
llvm.func @narrow_constant() -> i32 {
  %0 = llvm.mlir.constant(511 : i64) : i8
  %1 = llvm.zext %0 : i8 to i32
  llvm.return %1 : i32
}

// CHECK-LABEL: @loads
// CHECK-NEXT: llvm.load volatile
// CHECK-NEXT: llvm.return
llvm.func @loads(%p: !llvm.ptr) {
  %0 = llvm.load %p : !llvm.ptr -> i8
  %1 = llvm.load volatile %p : !llvm.ptr -> i8
  llvm.return
}

// An inserted aggregate is entered only to find the very member.
// CHECK-LABEL: @inside_an_insertion
// CHECK: %[[OTHER:.*]] = llvm.extractvalue %{{.*}}[0, 1]
// CHECK-NEXT: llvm.add %arg2, %[[OTHER]]
llvm.func @inside_an_insertion(%s: !llvm.array<1 x array<2 x i8>>, %row: !llvm.array<2 x i8>, %x: i8) -> i8 {
  %0 = llvm.insertvalue %x, %row[0] : !llvm.array<2 x i8>
  %1 = llvm.insertvalue %0, %s[0] : !llvm.array<1 x array<2 x i8>>
  %2 = llvm.extractvalue %1[0, 0] : !llvm.array<1 x array<2 x i8>>
  %3 = llvm.extractvalue %1[0, 1] : !llvm.array<1 x array<2 x i8>>
  %4 = llvm.add %2, %3 : i8
  llvm.return %4 : i8
}

// CHECK-LABEL: @one_address_of_a_block
// CHECK: %[[ADDRESS:.*]] = llvm.blockaddress
// CHECK-NEXT: llvm.call @one_address_of_a_block(%[[ADDRESS]], %[[ADDRESS]])
llvm.func @one_address_of_a_block(%a: !llvm.ptr, %b: !llvm.ptr) {
  %0 = llvm.blockaddress <function = @one_address_of_a_block, tag = <id = 1>> : !llvm.ptr
  %1 = llvm.blockaddress <function = @one_address_of_a_block, tag = <id = 1>> : !llvm.ptr
  llvm.call @one_address_of_a_block(%0, %1) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.blocktag <id = 1>
  llvm.return
}
