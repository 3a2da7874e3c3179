"""Makes what a lowered program leaves undefined depend on one byte that the checker chooses.

What changes with that byte is not the program's to promise, and so is not compared.
"""

from __future__ import annotations

import ctypes

from pyopt.dialects import llvm
from pyopt.dialects.llvm.builders import constant, gep
from pyopt.ir import Operation, Value, VectorType, bit_width, element_type, i8, i64
from pyopt.rewrite.rewriter import Rewriter

BYTES = (0x5A, 0xFF)
"""A large number in every type, and then -1 or NaN."""

CLOCKS = ("rtclock", "_mlir_ciface_nanoTime")
_ALLOCATORS = ("malloc", "aligned_alloc")
_JUNK = ctypes.create_string_buffer(1 << 12)


def choose_junk(byte: int) -> None:
    ctypes.memset(_JUNK, byte, len(_JUNK))


def fill_with_junk(module: Operation) -> None:
    """New memory and poison values hold junk, and clocks stand still."""
    rw = Rewriter()
    for op in module.walk():
        callee = str(op.attrs.get("callee", "")).removeprefix("@")
        rw.locate(op)
        if isinstance(op, llvm.Call) and callee in _ALLOCATORS and op.results and op.operands:
            rw.after(op)
            _fill(rw, op.results[0], op.operands[-1])
        elif isinstance(op, llvm.Alloca):
            rw.after(op)
            end = gep(rw, rw.value(llvm.Zero, res=llvm.ptr), op.elem_type, [op.array_size])
            _fill(rw, op.res, rw.value(llvm.PtrToInt, end, res=i64))
        elif isinstance(op, llvm.Call) and callee in CLOCKS and op.results:
            rw.before(op)
            rw.replace_with(op, llvm.Zero, res=op.results[0].type)
        elif isinstance(op, (llvm.Poison, llvm.Undef)) and op.enclosing(llvm.Func):
            type = op.res.type
            count = type.element_count if isinstance(type, VectorType) else 1
            if 0 < count * bit_width(element_type(type)) <= 8 * len(_JUNK):
                rw.before(op)
                rw.replace_with(op, llvm.Load, _address(rw), res=type, alignment=1)


def _address(rw: Rewriter) -> Value:
    return rw.value(llvm.IntToPtr, constant(rw, ctypes.addressof(_JUNK), i64), res=llvm.ptr)


def _fill(rw: Rewriter, pointer: Value, length: Value) -> None:
    byte = rw.value(llvm.Load, _address(rw), res=i8)
    rw.op(llvm.Memset, pointer, byte, length, is_volatile=False)
