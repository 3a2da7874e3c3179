"""The convention in which a memref of a static shape is passed as one pointer."""

from __future__ import annotations

from pyopt.dialects import builtin, llvm, memref
from pyopt.ir import Operation, Value
from pyopt.spec.interfaces import View
from pyopt.transforms.to_llvm.descriptors import ALIGNED, ALLOCATED
from pyopt.transforms.to_llvm.lowering import Lowering


def uses_bare_pointers(rw: Lowering, function: Operation | None) -> bool:
    return rw.types.bare_pointers or (function is not None and "llvm.bareptr" in function.attrs)


def returned_pointer(rw: Lowering, buffer: Value) -> Value:
    """The caller finds the data there. mlir-opt names the allocated pointer, which may be the same."""
    return rw.descriptor(buffer).get(ALLOCATED if has_one_pointer(rw, buffer) else ALIGNED)


def has_one_pointer(rw: Lowering, buffer: Value) -> bool:
    """Whether its data starts where its allocation does. It may have been lowered already."""
    from pyopt.transforms.to_llvm.memref.allocation import needs_alignment

    fields: dict[int, Value] = {}
    while ALLOCATED not in fields or ALIGNED not in fields:
        buffer = rw.replacement(buffer)[0]
        op = buffer.producer
        if isinstance(op, llvm.InsertValue):
            fields.setdefault(op.position[0], op.value)
            buffer = op.container
        elif ALLOCATED in fields or ALIGNED in fields or isinstance(op, memref.View):
            return False
        elif isinstance(op, memref.Alloc):
            return not needs_alignment(op)
        elif isinstance(op, View | builtin.UnrealizedConversionCast) and len(op.results) == 1:
            if len(op.operands) != 1 and not isinstance(op, View):
                return False
            buffer = op.operands[0]
        else:
            return isinstance(op, memref.Alloca) or isinstance(buffer.type, llvm.PointerType)
    return fields[ALLOCATED] is fields[ALIGNED]
