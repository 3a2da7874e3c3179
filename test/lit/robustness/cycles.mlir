// RUN: pyopt %s --sparse-tensor-codegen | filecheck %s
// RUN: pyopt %s --convert-to-llvm | filecheck %s
// RUN: pyopt %s --canonicalize --cse --sccp | filecheck %s

// A module's body is a graph, so a fold may lead back to the value that it replaces.
// CHECK: module
%0 = builtin.unrealized_conversion_cast %1 : i8 to i16
%1 = builtin.unrealized_conversion_cast %0 : i16 to i8
%2 = builtin.unrealized_conversion_cast %1 : i8 to f32
