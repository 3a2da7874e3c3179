"""Makes what a program leaves undefined depend on one byte that the checker chooses.

What changes with that byte is not the program's to promise, and so is not compared.
"""

from __future__ import annotations

import ctypes
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyopt.checking.inputs import MOST_ELEMENTS
from pyopt.checking.subject import Unrunnable
from pyopt.dialects import llvm
from pyopt.dialects.llvm.builders import constant, gep
from pyopt.ir import (
    DYNAMIC,
    MemRefType,
    Operation,
    Value,
    VectorType,
    bit_width,
    element_type,
    i8,
    i64,
)
from pyopt.ir.strides import known_layout
from pyopt.rewrite.rewriter import Rewriter
from pyopt.targets.jit.runtime import PROCESS

BYTES = (0x5A, 0xFF)
"""A large number in every type, and then -1 or NaN."""

CLOCKS = ("rtclock", "_mlir_ciface_nanoTime")
_ALLOCATORS = ("malloc", "aligned_alloc")
_MARGIN = 1 << 16
_ALIGNMENT = 1 << 12
_FREES_TO_SKIP = ctypes.c_int64()
"""`free` writes into a block. One run leaves the first few as junk, so that the two differ there."""
_BLOCK_SIZE = "malloc_size" if sys.platform == "darwin" else "malloc_usable_size"
_JUNK = ctypes.create_string_buffer(1 << 12)


def choose_junk(byte: int) -> None:
    """For this process. It also moves the heap on, so that addresses count as junk."""
    ctypes.memset(_JUNK, byte, len(_JUNK))
    if byte != BYTES[0]:
        _FREES_TO_SKIP.value = 256
        for size in [*range(16, 1025, 16)] * 8 + [1 << 12] * 64:
            PROCESS.malloc(size)


class Buffer:
    """A copy of `values` with the strides that `type` demands, and junk all around."""

    def __init__(self, values: NDArray[Any], type: MemRefType, byte: int) -> None:
        strides = list(known_layout(type).strides) if type.layout else [DYNAMIC] * values.ndim
        extent = 1
        for dim in reversed(range(values.ndim)):
            strides[dim] = extent if strides[dim] == DYNAMIC else strides[dim]
            extent += max(values.shape[dim] - 1, 0) * strides[dim]
        if min(strides, default=0) < 0 or extent > 4 * MOST_ELEMENTS:
            raise Unrunnable(f"takes {type}, whose layout the check cannot make")
        self.byte = byte
        self.memory = np.full(extent * values.itemsize + 2 * _MARGIN, byte, np.uint8)
        start = _MARGIN - self.memory.ctypes.data % _ALIGNMENT - _ALIGNMENT * BYTES.index(byte)
        self.span = start, start + extent * values.itemsize
        steps = [stride * values.itemsize for stride in strides]
        self.array: NDArray[Any] = np.ndarray(values.shape, values.dtype, self.memory, start, steps)
        self.array[...] = values

    @property
    def is_overrun(self) -> bool:
        start, end = self.span
        return bool(
            (self.memory[:start] != self.byte).any() or (self.memory[end:] != self.byte).any()
        )


def fill_with_junk(module: Operation) -> None:
    """New memory, freed memory and poison values hold junk, and clocks stand still."""
    rw = Rewriter()
    for op in module.walk():
        callee = str(op.attrs.get("callee", "")).removeprefix("@")
        rw.locate(op)
        if isinstance(op, llvm.Call) and callee in _ALLOCATORS and op.results and op.operands:
            rw.after(op)
            _fill(rw, op.results[0], op.operands[-1])
        elif isinstance(op, llvm.Call) and callee == "free" and len(op.operands) == 1:
            rw.before(op)
            op.set_operand(0, _spoil(rw, op.operands[0]))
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


def _address(rw: Rewriter, target: Any = _JUNK) -> Value:
    number = ctypes.cast(target, ctypes.c_void_p).value or 0
    return rw.value(llvm.IntToPtr, constant(rw, number, i64), res=llvm.ptr)


def _spoil(rw: Rewriter, block: Value) -> Value:
    """Fill a block that is about to be freed. Returns what to free: the block, or null."""
    size = rw.value(llvm.Call, [_address(rw, PROCESS[_BLOCK_SIZE]), block], result=i64)
    _fill(rw, block, size)
    counter = _address(rw, ctypes.pointer(_FREES_TO_SKIP))
    left = rw.value(llvm.Load, counter, res=i64)
    rw.op(llvm.Store, rw.value(llvm.Sub, left, constant(rw, 1, i64)), counter)
    skips = rw.value(llvm.ICmp, left, constant(rw, 0, i64), predicate="sgt")
    return rw.value(llvm.Select, skips, rw.value(llvm.Zero, res=llvm.ptr), block)


def _fill(rw: Rewriter, pointer: Value, length: Value) -> None:
    byte = rw.value(llvm.Load, _address(rw), res=i8)
    rw.op(llvm.Memset, pointer, byte, length, is_volatile=False)
