"""Checking that buffers do not overlap, and telling LLVM so."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from pyopt.analysis.buffer_uses import is_buffer
from pyopt.dialects import arith, func, llvm, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.memref.builders import reinterpret_cast
from pyopt.ir import (
    DYNAMIC,
    UNIT_ATTR,
    ArrayAttr,
    DictAttr,
    FunctionType,
    MemRefType,
    Operation,
    SymbolTables,
    Value,
    bit_width,
    types_of,
)
from pyopt.ir.strides import known_layout
from pyopt.spec.mixed import Mixed, constant_of
from pyopt.transforms.sparse.storage.emitter import Emitter

_HELPER_ATTRS: Final = {"llvm.bareptr": UNIT_ATTR, "llvm.linkage": llvm.Linkage("internal")}


def are_apart(e: Emitter, pairs: list[tuple[Value, Value]]) -> list[Value]:
    """For each pair of buffers, whether one ends before the other starts."""
    buffers = dict.fromkeys([buffer for pair in pairs for buffer in pair])
    spans = {buffer: _span(e, buffer) for buffer in buffers}

    def is_before(first: Value, second: Value) -> Value:
        return e.compare("ule", spans[first][1], spans[second][0])

    return [e.b.value(arith.OrI, is_before(x, y), is_before(y, x)) for x, y in pairs]


def _span(e: Emitter, buffer: Value) -> tuple[Value, Value]:
    """The address of its lowest byte, and the one after its highest. A stride may be negative."""
    parts = e.b.op(memref.ExtractStridedMetadata, buffer)
    low, high, zero = parts.base_offset, e.add(parts.base_offset, 1), e.constant(0)
    for size, stride in zip(parts.sizes, parts.strides, strict=True):
        reach = e.multiply(e.subtract(size, 1), stride)
        low = e.add(low, e.b.value(arith.MinSI, reach, zero))
        high = e.add(high, e.b.value(arith.MaxSI, reach, zero))
    base = e.b.value(memref.ExtractAlignedPointerAsIndex, buffer)
    width = _element_bytes(memref_type(buffer))
    return e.add(base, e.multiply(low, width)), e.add(base, e.multiply(high, width))


def _element_bytes(type: MemRefType) -> int:
    return 1 << ((bit_width(type.element) - 1) // 8).bit_length()


def call_with_distinct_buffers(
    e: Emitter,
    place: Operation,
    symbols: SymbolTables,
    inputs: list[Value],
    body: Callable[[dict[Value, Value]], None],
) -> None:
    """Calls a new function, which `body(its copy of each input)` fills.

    LLVM takes `noalias` only on a bare pointer, so a buffer is passed in parts and put together again.
    """
    caller = place.enclosing(func.Func)
    assert caller is not None and caller.parent is not None
    groups = {value: _parts(e, value) for value in inputs}
    arguments = [part for group in groups.values() for part in group]
    promises = [{"llvm.noalias": UNIT_ATTR} if is_buffer(part) else {} for part in arguments]
    with e.b.saved():
        e.b.block = None
        helper = e.b.op(
            func.Func,
            sym_name=f"{caller.sym_name}.interleaved",
            function_type=FunctionType.get(types_of(arguments), []),
            sym_visibility="private",
            no_inline=True,  # LLVM is slow on a long function
            arg_attrs=ArrayAttr.get([DictAttr.get(promise) for promise in promises]),
            attrs=_HELPER_ATTRS,
        )
        parameters = iter(e.b.new_block(helper.body, types_of(arguments)).args)
        received = {value: [next(parameters) for _ in group] for value, group in groups.items()}
        body({value: _rebuilt(e, value, parts) for value, parts in received.items()})
        e.b.op(func.Return, [])
    e.b.op(func.Call, arguments, callee=symbols.insert(caller.parent, helper, caller), outputs=[])


def _parts(e: Emitter, value: Value) -> list[Value]:
    if is_buffer(value):
        return e.b.op(memref.ExtractStridedMetadata, value).results
    return [] if constant_of(value) is not None else [value]


def _rebuilt(e: Emitter, value: Value, parts: list[Value]) -> Value:
    if not parts:
        assert value.producer is not None
        return e.b.clone(value.producer).results[0]
    if not is_buffer(value):
        return parts[0]
    type = memref_type(value)
    layout = known_layout(type)
    stated = zip([layout.offset, *type.shape, *layout.strides], parts[1:], strict=True)
    numbers: list[Mixed] = [part if number == DYNAMIC else number for number, part in stated]
    offset, *rest = numbers
    return reinterpret_cast(e.b, parts[0], offset, rest[: type.rank], rest[type.rank :], type)
