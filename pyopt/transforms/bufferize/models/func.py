from __future__ import annotations

from typing import cast

from pyopt.analysis.buffer_uses import is_printing
from pyopt.dialects import bufferization, func
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects.bufferization.attributes import WRITABLE
from pyopt.dialects.bufferization.builders import cast_or_copy
from pyopt.ir import FALSE, ArrayAttr, DictAttr, FunctionType, MemRefType, Type, Use, Value
from pyopt.transforms.bufferize.buffer_types import BufferTypes, cast_buffer_type
from pyopt.transforms.bufferize.context import Summary
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.functions import assume_the_worst, callee_of, returns_of
from pyopt.transforms.bufferize.model import OVERLAPS, SAME, Access, Model, is_tensor, models
from pyopt.transforms.bufferize.rewriter import Bufferizer
from pyopt.transforms.bufferize.signatures import (
    argument_types,
    block_argument_type,
    bufferize_arguments,
    bufferize_block,
)

_TAKE_ANY_SIZES = (
    "tensor.extract",
    "tensor.dim",
    "vector.transfer_read",
    "func.call",
    "func.return",
)


@models(func.Func)
class Func(Model[func.Func]):
    def has_branches(self) -> bool:
        return True

    def is_writable(self, op: func.Func, value: Value, flow: Flow) -> bool:
        """A caller that needs an argument afterwards passes a copy."""
        listed = op.attrs.get("arg_attrs")  # unwrapping would take as long as the list is
        if listed is None or not value.block.is_entry:
            return True
        attrs = cast("DictAttr", cast("ArrayAttr", listed).items[value.index])
        return attrs.entries.get(WRITABLE) is not FALSE

    def buffer_type(self, op: func.Func, value: Value, types: BufferTypes) -> MemRefType | Value:
        if not value.block.is_entry:
            return block_argument_type(value, types)
        type = argument_types(op, types)[value.index]
        assert isinstance(type, MemRefType)
        return type

    def bufferize(self, op: func.Func, rw: Bufferizer) -> None:
        outputs = [rw.types.at_boundary(type) for type in op.output_types]
        bufferize_arguments(op, rw)
        for block in op.body.blocks[1:]:
            bufferize_block(block, rw)
        for end in returns_of(op):
            rw.before(end)
            rw.locate(end)
            for use, type in zip(end.operand_uses, outputs, strict=True):
                if is_tensor(use.value):
                    use.set(rw.value(bufferization.ToBuffer, use.value, buffer=type))
        op.update(function_type=FunctionType.get(argument_types(op, rw.types), outputs))


@models(func.Return)
class Return(Model[func.Return]):
    def bufferize(self, op: func.Return, rw: Bufferizer) -> None:
        """Its operands change with the signature."""


def _summary(call: func.Call, flow: Flow) -> Summary:
    callee = callee_of(call, flow.context)
    return flow.context.summaries.get(callee) or assume_the_worst(callee, not callee.is_declaration)


@models(func.Call)
class Call(Model[func.Call]):
    def access(self, op: func.Call, use: Use, flow: Flow) -> Access:
        summary, position = _summary(op, flow), use.index
        aliasing = summary.aliasing_results[position]
        is_same = len(aliasing) == 1 and summary.returned_argument.get(aliasing[0]) == position
        results = [op.results[number] for number in aliasing]
        reads, writes = position in summary.read, position in summary.written
        access = Access(reads, writes, results, SAME if is_same else OVERLAPS)
        if is_printing(op) and callee_of(op, flow.context).is_declaration:
            access.nominal = True
            access.writes = writes and flow.context.options.like_mlir_opt
        return access

    def is_writable(self, op: func.Call, value: Value, flow: Flow) -> bool:
        return value.index not in _summary(op, flow).read_only_results

    def shared_results(self, op: func.Call, flow: Flow) -> list[list[Value]]:
        return [[op.results[n] for n in group] for group in _summary(op, flow).shared_results]

    def buffer_type(self, op: func.Call, value: Value, types: BufferTypes) -> MemRefType | Value:
        type = types.at_boundary(callee_of(op, types.context).output_types[value.index])
        assert isinstance(type, MemRefType)
        return cast_buffer_type(type, tensor_type(value))

    def bufferize(self, op: func.Call, rw: Bufferizer) -> None:
        callee = callee_of(op, rw.context)
        rw.context.called.add(callee)
        for use, type in zip(op.operand_uses, argument_types(callee, rw.types), strict=True):
            if is_tensor(use.value) and isinstance(type, MemRefType):
                given = rw.buffer(use.value)
                buffer = cast_or_copy(rw, given, type, rw.options.alignment)
                if buffer is None:
                    raise op.error(f"cannot pass a '{given.type}' as a '{type}'")
                use.set(buffer)
        rw.after(op)
        for result, type in zip(op.results, callee.output_types, strict=True):
            if is_tensor(result):
                _receive(result, rw.types.at_boundary(type), rw)


def _receive(result: Value, returned: Type, rw: Bufferizer) -> None:
    """The callee may return the source of a `tensor.cast`, whose shape is not the result's."""
    stated = tensor_type(result)
    assert isinstance(returned, MemRefType)
    same_rank = (stated.ranked, stated.rank) == (returned.ranked, returned.rank)
    takes_any_sizes = all(user.name in _TAKE_ANY_SIZES for user in result.users)
    if same_rank and (stated.shape == returned.shape or takes_any_sizes):
        rw.retype(result, returned)
        return
    uses = result.uses
    result.type = returned
    buffer = rw.cast(result, cast_buffer_type(returned, stated))
    tensor = rw.value(bufferization.ToTensor, buffer, result=stated)
    for use in uses:
        use.set(tensor)
