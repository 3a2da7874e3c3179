"""Ops whose result is a new buffer."""

from __future__ import annotations

from itertools import product

from pyopt.dialects import affine, bufferization, memref, tensor
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects._slice_lists import with_constants
from pyopt.dialects.affine.builders import folded_apply
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.dialects.memref import builders as memref_builders
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.ir import DYNAMIC, AffineMap, MemRefType, Operation, Value, affine_symbols
from pyopt.spec.mixed import Mixed
from pyopt.transforms.bufferize.buffer_types import BufferTypes, plain_buffer
from pyopt.transforms.bufferize.copies import allocate_like
from pyopt.transforms.bufferize.model import Model, models
from pyopt.transforms.bufferize.rewriter import Bufferizer


def _new_tensor(op: Operation, rw: Bufferizer) -> Value:
    return allocate_like(rw, op.results[0], rw.types)


def _new_buffer(op: Operation, rw: Bufferizer) -> Value:
    new = _new_tensor(op, rw)
    type = plain_buffer(new.type, rw.types.of(op.results[0]).space)
    return rw.value(bufferization.ToBuffer, new, buffer=type)


@models(tensor.Empty)
class Empty(Model[tensor.Empty]):
    def has_contents(self, op: tensor.Empty) -> bool:
        return False

    def bufferize(self, op: tensor.Empty, rw: Bufferizer) -> None:
        result = op.results[0]
        if not result.is_used:
            rw.erase(op)
        elif op.operands or rw.options.is_filtered:
            rw.replace(op, _new_tensor(op, rw))
        else:  # the commonest op of all skips the alloc_tensor
            type = plain_buffer(result.type, rw.types.default_space(result))
            rw.finish(op, [rw.allocate(type, [])])


@models(tensor.FromElements)
class FromElements(Model[tensor.FromElements]):
    def bufferize(self, op: tensor.FromElements, rw: Bufferizer) -> None:
        """A store for each element."""
        buffer = _new_buffer(op, rw)
        if op.elements:
            shape = tensor_type(op.result).shape
            numbers = [constant(rw, number) for number in range(max(shape, default=0))]
            positions = product(*[numbers[:size] for size in shape])
            for element, indices in zip(op.elements, positions, strict=True):
                rw.op(memref.Store, element, buffer, list(indices))
        rw.finish(op, [buffer])


def _computed(op: Operation, rw: Bufferizer, element: Value | None = None) -> Value:
    """A new tensor that a linalg.map fills, with `element` or else with what the op's body yields."""
    from pyopt.dialects import linalg

    new = _new_tensor(op, rw)
    type = tensor_type(new)
    filled = rw.op(linalg.Map, [], new, result=[type])
    with rw.saved():
        block = rw.new_block(filled.mapper, [type.element])
        if element is None:
            body = op.regions[0].entry
            for argument in body.args:
                argument.replace_uses(rw.value(linalg.Index, dim=argument.index))
            for inner in body.body_ops:
                block.insert(inner)
            element = body.terminator.operands[0]
        rw.op(linalg.Yield, [element])
    return filled.results[0]


@models(tensor.Generate, tensor.Splat)
class Computed(Model[Operation]):
    def bufferize(self, op: Operation, rw: Bufferizer) -> None:
        rw.replace(op, _computed(op, rw, op.input if isinstance(op, tensor.Splat) else None))


@models(tensor.Pad)
class Pad(Model[tensor.Pad]):
    def buffer_type(self, op: tensor.Pad, value: Value, types: BufferTypes) -> MemRefType | Value:
        return plain_buffer(value.type, types.of(op.source).space)

    def bufferize(self, op: tensor.Pad, rw: Bufferizer) -> None:
        """The padding is computed everywhere, and the source is then inserted over it."""
        self._spell_out_sizes(op, rw)
        filled = _computed(op, rw)
        sizes = tensor_builders.mixed_sizes(rw, op.source)
        place = (with_constants(op.mixed_low), sizes, [1] * len(sizes))
        rw.replace(op, tensor_builders.insert_slice(rw, op.source, filled, *place))

    def _spell_out_sizes(self, op: tensor.Pad, rw: Bufferizer) -> None:
        """Nothing uses these sums, but mlir-opt's output has them."""
        sides = with_constants(op.mixed_low), with_constants(op.mixed_high)
        first, second, third = affine_symbols(3)
        total = AffineMap.get(0, 3, [first + second + third])
        for dim, size in enumerate(tensor_type(op.result).shape):
            if size == DYNAMIC:
                terms = [tensor_builders.dim(rw, op.source, dim)]
                terms += [as_value(rw, side[dim]) for side in sides]
                rw.op(affine.Apply, terms, map=total)


@models(tensor.Concat)
class Concat(Model[tensor.Concat]):
    def bufferize(self, op: tensor.Concat, rw: Bufferizer) -> None:
        """Each input is copied into a subview of a new buffer."""
        buffer = _new_buffer(op, rw)
        sizes = memref_builders.mixed_sizes(rw, buffer)
        offsets: list[Mixed] = [0] * len(sizes)
        first, second = affine_symbols(2)
        for input in op.inputs:
            source = rw.buffer(input)
            sizes[op.dim] = memref_builders.mixed_size(rw, source, op.dim)
            part = memref_builders.subview(rw, buffer, offsets, sizes, [1] * len(sizes))
            rw.op(memref.Copy, source, part)
            offsets[op.dim] = folded_apply(rw, first + second, [offsets[op.dim], sizes[op.dim]])
        rw.finish(op, [buffer])
