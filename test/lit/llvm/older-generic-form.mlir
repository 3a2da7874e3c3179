// RUN: pyopt %s | filecheck %s

// CHECK: llvm.add %arg0, %arg0 overflow<nsw, nuw> : i8
// CHECK: llvm.mul %0, %0 : i8
llvm.func @flags_as_an_attribute(%a: i8) -> i8 {
  %0 = "llvm.add"(%a, %a) <{overflowFlags = #llvm.overflow<nuw, nsw>}> : (i8, i8) -> i8
  %1 = "llvm.mul"(%0, %0) <{overflowFlags = #llvm.overflow<none>}> : (i8, i8) -> i8
  llvm.return %1 : i8
}
