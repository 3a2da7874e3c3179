"""Executes programs under an allocator that catches leaks, double frees and uses after free.

Each allocation has pages of its own, which `free` makes unreadable and nothing reuses. A use after
free or a second free therefore crashes, as does freeing what malloc did not give.
"""

import re

from pyopt.api.module import parse
from support.execution import run_main

_ALLOCATOR = """
llvm.mlir.global internal @counted_live(0 : i64) : i64
llvm.func @mmap(!llvm.ptr, i64, i32, i32, i32, i64) -> !llvm.ptr
llvm.func @mprotect(!llvm.ptr, i64, i32) -> i32
llvm.func @counted_add(%change: i64) {
  %counter = llvm.mlir.addressof @counted_live : !llvm.ptr
  %before = llvm.load %counter : !llvm.ptr -> i64
  %after = llvm.add %before, %change : i64
  llvm.store %after, %counter : i64, !llvm.ptr
  llvm.return
}
llvm.func @counted_malloc(%size: i64) -> !llvm.ptr {
  %null = llvm.mlir.zero : !llvm.ptr
  %zero = llvm.mlir.constant(0 : i64) : i64
  %one = llvm.mlir.constant(1 : i64) : i64
  %header = llvm.mlir.constant(64 : i64) : i64
  %read_write = llvm.mlir.constant(3 : i32) : i32
  %anonymous = llvm.mlir.constant(34 : i32) : i32
  %no_file = llvm.mlir.constant(-1 : i32) : i32
  %total = llvm.add %size, %header : i64
  %pages = llvm.call @mmap(%null, %total, %read_write, %anonymous, %no_file, %zero)
    : (!llvm.ptr, i64, i32, i32, i32, i64) -> !llvm.ptr
  %data = llvm.getelementptr %pages[64] : (!llvm.ptr) -> !llvm.ptr, i8
  %seal = llvm.getelementptr %pages[8] : (!llvm.ptr) -> !llvm.ptr, i8
  llvm.store %total, %pages : i64, !llvm.ptr
  llvm.store %data, %seal : !llvm.ptr, !llvm.ptr
  llvm.call @counted_add(%one) : (i64) -> ()
  llvm.return %data : !llvm.ptr
}
llvm.func @counted_free(%data: !llvm.ptr) {
  %pages = llvm.getelementptr %data[-64] : (!llvm.ptr) -> !llvm.ptr, i8
  %seal = llvm.getelementptr %pages[8] : (!llvm.ptr) -> !llvm.ptr, i8
  %sealed = llvm.load %seal : !llvm.ptr -> !llvm.ptr
  %is_ours = llvm.icmp "eq" %sealed, %data : !llvm.ptr
  llvm.cond_br %is_ours, ^release, ^foreign
^release:
  %total = llvm.load %pages : !llvm.ptr -> i64
  %no_access = llvm.mlir.constant(0 : i32) : i32
  %minus_one = llvm.mlir.constant(-1 : i64) : i64
  %status = llvm.call @mprotect(%pages, %total, %no_access) : (!llvm.ptr, i64, i32) -> i32
  llvm.call @counted_add(%minus_one) : (i64) -> ()
  llvm.return
^foreign:
  llvm.intr.trap
  llvm.unreachable
}
func.func @counted_main() {
  llvm.call @ENTRY() : () -> ()
  %counter = llvm.mlir.addressof @counted_live : !llvm.ptr
  %live = llvm.load %counter : !llvm.ptr -> i64
  vector.print punctuation <open>
  vector.print %live : i64
  return
}
"""


def run_counted(text, passes="", entry="main"):
    """What `entry`, which has no results, prints after `passes`; and how many buffers it leaks."""
    module = parse(text)
    module.run(f"{passes},lower-to-llvm" if passes else "lower-to-llvm")
    lowered = re.sub(r"llvm\.call @(malloc|free)\(", r"llvm.call @counted_\1(", str(module))
    body, _, end = lowered.rpartition("}")
    output = run_main(body + _ALLOCATOR.replace("ENTRY", entry) + "}" + end, entry="counted_main")
    printed, _, live = output.rpartition("(")
    return printed, int(live)


def assert_frees_everything(text, passes, entry="main"):
    """After `passes` the program prints what it did before, and leaks nothing. Returns the output."""
    before = run_main(text, entry=entry)
    assert before, "the program prints nothing, so the comparison would prove nothing"
    assert run_counted(text, passes, entry) == (before, 0)
    return before
