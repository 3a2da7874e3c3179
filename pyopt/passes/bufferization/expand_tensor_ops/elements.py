"""Ops that move or reread elements, written as where each element comes from."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Final

from pyopt.dialects import arith, bufferization, builtin, linalg, tensor, ub
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects.arith.builders import as_value, constant, convert
from pyopt.dialects.scf.builders import build_for, build_if, build_loop_nest
from pyopt.dialects.tensor.builders import cast_if_needed, dim, mixed_sizes
from pyopt.ir import DYNAMIC, IntegerType, TensorType, Type, Value, element_type, index, traits
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed, split_mixed
from pyopt.spec.op import Op
from pyopt.spec.op_table import OpTable
from pyopt.transforms.bufferize.copies import copy_of

PATTERNS: Final[OpTable[Pattern]] = OpTable()


def _generate(
    b: Builder, sizes: Sequence[Mixed], element: Type, compute: Callable[[list[Value]], Value]
) -> Value:
    dynamic, shape = split_mixed(sizes)
    op = b.op(tensor.Generate, dynamic, result=TensorType.get(shape, element))
    with b.saved():
        block = b.new_block(op.regions[0], [index] * len(sizes))
        b.op(tensor.Yield, compute(list(block.args)))
    return op.results[0]


def _generate_instead(
    rw: Rewriter, result: Value, sizes: Sequence[Mixed], compute: Callable[[list[Value]], Value]
) -> bool:
    assert result.producer is not None
    new = _generate(rw, sizes, tensor_type(result).element, compute)
    rw.replace(result.producer, cast_if_needed(rw, new, result.type))
    return True


def _signless(type: Type) -> Type:
    return IntegerType.get(type.width) if isinstance(type, IntegerType) else type


def _resigned(b: Builder, value: Value, type: Type) -> Value:
    """arith takes only signless integers. The lowering to LLVM makes these casts cancel."""
    if value.type is type:
        return value
    return b.value(builtin.UnrealizedConversionCast, [value], outputs=[type])


def _bitcast(b: Builder, source: Value, element: Type) -> Value:
    def reread(at: list[Value]) -> Value:
        bits = b.value(tensor.Extract, source, at)
        bits = _resigned(b, bits, _signless(bits.type))
        return _resigned(b, b.value(arith.Bitcast, bits, out=_signless(element)), element)

    return _generate(b, mixed_sizes(b, source), element, reread)


class _Flattening:
    """Between tensors with the shape of `example`, whose rank is unknown, and those of rank 1."""

    def __init__(self, b: Builder, example: Value) -> None:
        def multiply(b: Builder, position: Value, count: list[Value]) -> list[Value]:
            return [b.value(arith.MulI, count[0], dim(b, example, position))]

        rank, one = b.value(tensor.Rank, example), constant(b, 1)
        count = build_for(b, constant(b, 0), rank, one, [one], multiply).results[0]
        self.b = b
        self.shape = _generate(b, [rank], index, lambda at: dim(b, example, at[0]))
        self.length = _generate(b, [1], index, lambda _: count)

    def flatten(self, value: Value) -> Value:
        if not isinstance(value.type, TensorType):
            return value
        return self.b.value(tensor.Reshape, value, self.length, result=_row(value.type))

    def restore(self, row: Value, type: Type) -> Value:
        unranked = TensorType.get(None, element_type(type))
        whole = self.b.value(tensor.Reshape, row, self.shape, result=unranked)
        return cast_if_needed(self.b, whole, type)


def _row(type: Type) -> TensorType:
    return TensorType.get([DYNAMIC], element_type(type))


def _is_unranked(type: Type) -> bool:
    return isinstance(type, TensorType) and not type.ranked


@PATTERNS.on(Op)
def flatten_elementwise(op: Op, rw: Rewriter) -> bool:
    """addf(a, b) : tensor<*xf32>  =  reshape(addf(flat a, flat b), shape of a)"""
    if not (op.has(traits.ELEMENTWISE) and any(map(_is_unranked, op.operand_types))):
        return False
    flattening = _Flattening(rw, next(v for v in op.operands if _is_unranked(v.type)))
    operands = [flattening.flatten(value) for value in op.operands]
    rows = rw.generic(op.info, operands, [_row(type) for type in op.result_types], op.attrs).results
    rw.replace(op, list(map(flattening.restore, rows, op.result_types)))
    return True


@PATTERNS.on(tensor.Bitcast)
def expand_bitcast(op: tensor.Bitcast, rw: Rewriter) -> bool:
    """result[i] = arith.bitcast source[i]"""
    source, type = op.source, tensor_type(op.dest)
    if tensor_type(source).ranked:
        rw.replace(op, cast_if_needed(rw, _bitcast(rw, source, type.element), type))
    else:
        flattening = _Flattening(rw, source)
        row = _bitcast(rw, flattening.flatten(source), type.element)
        rw.replace(op, flattening.restore(row, type))
    return True


@PATTERNS.on(ub.Poison)
def expand_poison(op: ub.Poison, rw: Rewriter) -> bool:
    """ub.poison : tensor<4xf32>  =>  tensor.empty()"""
    type = op.results[0].type
    if not (isinstance(type, TensorType) and type.is_static):
        return False
    rw.replace_with(op, tensor.Empty, [], result=type)
    return True


@PATTERNS.on(bufferization.ToTensor)
def copy_shared_buffer(op: bufferization.ToTensor, rw: Rewriter) -> bool:
    """to_tensor %m  =>  alloc_tensor copy(to_tensor %m restrict)"""
    type = tensor_type(op.result)
    if op.restrict or op.writable or not type.ranked:
        return False
    view = rw.value(bufferization.ToTensor, op.buffer, restrict=True, result=type)
    rw.replace(op, copy_of(rw, view))
    return True


class _Picking:
    """How the slices that a gather gives, or a scatter takes, lie in the whole tensor."""

    def __init__(self, indices: Value, dims: Sequence[int], whole: Value, slices: Value) -> None:
        self.indices, self.dims, self.whole = indices, dims, whole
        self.batch = tensor_type(indices).rank - 1
        self.rank = tensor_type(whole).rank
        keeps_unit_dims = tensor_type(slices).rank == self.batch + self.rank
        self.spanned = [d for d in range(self.rank) if keeps_unit_dims or d not in dims]

    def sizes(self, b: Builder) -> list[Mixed]:
        whole = mixed_sizes(b, self.whole)
        slice = [1 if d in self.dims else whole[d] for d in self.spanned]
        return [*mixed_sizes(b, self.indices)[:-1], *slice]

    def place(self, b: Builder, at: list[Value]) -> list[Value]:
        place = dict(zip(self.spanned, at[self.batch :], strict=True))
        for number, d in enumerate(self.dims):
            listed = [*at[: self.batch], constant(b, number)]
            place[d] = convert(b, b.value(tensor.Extract, self.indices, listed), index)
        return [place[d] for d in range(self.rank)]


@PATTERNS.on(tensor.Gather)
def expand_gather(op: tensor.Gather, rw: Rewriter) -> bool:
    """result[n, j] = source[indices[n, 0], j]"""
    picking = _Picking(op.indices, op.gather_dims, op.source, op.result)

    def pick(at: list[Value]) -> Value:
        return rw.value(tensor.Extract, op.source, picking.place(rw, at))

    return _generate_instead(rw, op.result, picking.sizes(rw), pick)


@PATTERNS.on(tensor.Scatter)
def expand_scatter(op: tensor.Scatter, rw: Rewriter) -> bool:
    """for n, j: dest[indices[n, 0], j] = source[n, j]"""
    picking = _Picking(op.indices, op.scatter_dims, op.dest, op.source)

    def put(b: Builder, at: list[Value], dest: list[Value]) -> list[Value]:
        element = b.value(tensor.Extract, op.source, at)
        return [b.value(tensor.Insert, element, dest[0], picking.place(b, at))]

    ends = [as_value(rw, size) for size in mixed_sizes(rw, op.source)]
    starts, steps = [constant(rw, 0)] * len(ends), [constant(rw, 1)] * len(ends)
    (scattered,) = build_loop_nest(rw, starts, ends, steps, [op.dest], put)[1]
    rw.replace(op, cast_if_needed(rw, scattered, op.result.type))
    return True


@PATTERNS.on(linalg.Pack)
def expand_pack(op: linalg.Pack, rw: Rewriter) -> bool:
    """result[t, i] = source[t * tile + i], or the padding past its end"""
    rank, padding = op.plain_type.rank, op.padding_value

    def pick(at: list[Value]) -> Value:
        place = [at[op.outer_order.index(d)] for d in range(rank)]
        for d, tile, inner in zip(op.inner_dims_pos, op.tiles, at[rank:], strict=True):
            start = rw.value(arith.MulI, place[d], as_value(rw, tile))
            place[d] = rw.value(arith.AddI, start, inner)
        if padding is None or not op.inner_dims_pos:
            return rw.value(tensor.Extract, op.source, place)
        fits = [
            rw.value(arith.CmpI, place[d], dim(rw, op.source, d), predicate="ult")
            for d in op.inner_dims_pos
        ]
        is_inside = reduce(lambda x, y: rw.value(arith.AndI, x, y), fits)
        return build_if(
            rw,
            is_inside,
            lambda b: [b.value(tensor.Extract, op.source, place)],
            lambda _: [padding],
        ).results[0]

    return _generate_instead(rw, op.result, mixed_sizes(rw, op.dest), pick)


@PATTERNS.on(linalg.UnPack)
def expand_unpack(op: linalg.UnPack, rw: Rewriter) -> bool:
    """result[i] = source[i / tile, i % tile]"""

    def pick(at: list[Value]) -> Value:
        outer, inner = list(at), []
        for d, tile in zip(op.inner_dims_pos, op.tiles, strict=True):
            size = as_value(rw, tile)
            outer[d] = rw.value(arith.DivUI, at[d], size)
            inner.append(rw.value(arith.RemUI, at[d], size))
        return rw.value(tensor.Extract, op.source, [outer[d] for d in op.outer_order] + inner)

    return _generate_instead(rw, op.result, mixed_sizes(rw, op.dest), pick)
