// RUN: pyopt %s --mlir-print-debuginfo --mlir-print-local-scope | filecheck %s

// A location in the same file as the one before it takes a shorter way through the parser.

#a = loc("f":1:2)
#b = loc("f":30:400)
#c = loc("f":5:6 to :9)
#d = loc("g":7:8)

// CHECK: 0 : i8 loc("f":30:400)
// CHECK: 1 : i8 loc("f":5:6 to :9)
// CHECK: 2 : i8 loc("g":7:8)
// CHECK: 3 : i8 loc("g":4294967295:0)
// CHECK: 4 : i8 loc("g":16:3)
// CHECK: 5 : i8 loc("g":9:10)
%0 = arith.constant 0 : i8 loc(#b)
%1 = arith.constant 1 : i8 loc(#c)
%2 = arith.constant 2 : i8 loc(#d)
%3 = arith.constant 3 : i8 loc("g":4294967295:0)
%4 = arith.constant 4 : i8 loc("g":0x10:3)
%5 = arith.constant 5 : i8 loc("g":9:10)
