"""`bufferization.dealloc` as address comparisons and `memref.dealloc`."""

from collections.abc import Iterable
from functools import reduce

from pyopt.dialects import arith, bufferization, builtin, func, memref
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.memref.builders import alloc
from pyopt.dialects.scf.builders import build_if
from pyopt.ir import IRError, Operation, Value, i1, index
from pyopt.ir.symbols import nearest_symbol_table
from pyopt.rewrite.conversion import Conversion, ConversionPattern
from pyopt.spec.builder import Builder
from pyopt.spec.functions import FunctionLike
from pyopt.spec.op_table import OpTable
from pyopt.transforms.deallocation.helper import (
    ADDRESSES,
    FLAGS,
    add_helper,
)

LOWERED_DIALECTS = ("memref", "arith", "scf", "func")


def dealloc_patterns(op: Operation) -> OpTable[ConversionPattern]:
    """For the deallocs inside `op`. Adds the helper function to each module that will call it."""
    if not isinstance(op, (builtin.Module, FunctionLike)):
        raise op.plain_error("root operation must be a builtin.module or a function")
    helpers: dict[Operation | None, str] = {}
    for dealloc in op.find_all(bufferization.Dealloc):
        table = nearest_symbol_table(dealloc)
        if len(dealloc.memrefs) > 1 and table not in helpers:
            if table is None or not op.contains(table):
                raise _no_helper(dealloc)
            helpers[table] = add_helper(table)

    def lower(dealloc: bufferization.Dealloc, rw: Conversion) -> bool:
        if not dealloc.memrefs:
            results = [constant(rw, False, i1)] * len(dealloc.results)
        elif len(dealloc.memrefs) == 1:
            results = _lower_one(rw, dealloc)
        else:
            results = _lower_many(rw, dealloc, helpers[nearest_symbol_table(dealloc)])
        rw.replace(dealloc, results)
        return True

    patterns: OpTable[ConversionPattern] = OpTable()
    patterns.add(lower, bufferization.Dealloc)
    return patterns


def _no_helper(op: Operation) -> IRError:
    needed = "library function required for generic lowering"
    cause = f"{needed}, but cannot be automatically inserted when operating on functions"
    illegal = f"failed to legalize operation '{op.name}' that was explicitly marked illegal"
    return op.plain_error(cause).then(op.plain_error(illegal))


def _free_if(b: Builder, condition: Value, buffer: Value) -> None:
    def free(b: Builder) -> None:
        b.op(memref.Dealloc, buffer)

    build_if(b, condition, free)


def _address(b: Builder, buffer: Value) -> Value:
    return b.value(memref.ExtractAlignedPointerAsIndex, buffer)


def _lower_one(b: Builder, op: bufferization.Dealloc) -> list[Value]:
    """dealloc (m) if (c) retain (r)   =>   if (m != r) & c { free m }; (m == r) & c"""
    buffer, condition = op.memrefs[0], op.conditions[0]
    if not op.retained:
        _free_if(b, condition, buffer)
        return []
    address = _address(b, buffer)
    differs = [b.value(arith.CmpI, address, _address(b, r), predicate="ne") for r in op.retained]
    _free_if(b, reduce(lambda x, y: b.value(arith.AndI, x, y), [*differs, condition]), buffer)
    true = constant(b, True, i1)
    return [b.value(arith.AndI, b.value(arith.XOrI, d, true), condition) for d in differs]


def _lower_many(b: Builder, op: bufferization.Dealloc, helper: str) -> list[Value]:
    """Puts the addresses and conditions in arrays, and frees what the helper says."""
    buffers, kept = op.memrefs, op.retained
    addresses, conditions = alloc(b, [len(buffers)], index), alloc(b, [len(buffers)], i1)
    retained = alloc(b, [len(kept)], index)
    _fill(b, addresses, (_address(b, buffer) for buffer in buffers))
    _fill(b, conditions, op.conditions)
    _fill(b, retained, (_address(b, buffer) for buffer in kept))
    first, third, second = [
        b.value(memref.Cast, array, dest=type)
        for array, type in ((addresses, ADDRESSES), (conditions, FLAGS), (retained, ADDRESSES))
    ]
    to_free, owned = alloc(b, [len(buffers)], i1), alloc(b, [len(kept)], i1)
    answers = [b.value(memref.Cast, array, dest=FLAGS) for array in (to_free, owned)]
    b.op(func.Call, [first, second, third, *answers], callee=helper)
    for position, buffer in enumerate(buffers):
        _free_if(b, b.value(memref.Load, to_free, [constant(b, position)]), buffer)
    results = [b.value(memref.Load, owned, [constant(b, n)]) for n in range(len(kept))]
    for array in addresses, retained, conditions, to_free, owned:
        b.op(memref.Dealloc, array)
    return results


def _fill(b: Builder, array: Value, values: Iterable[Value]) -> None:
    for position, value in enumerate(values):
        b.op(memref.Store, value, array, [constant(b, position)])
