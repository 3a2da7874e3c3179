"""Removes the tensors that lie between sparse ops."""

from pyopt.dialects import arith, bufferization, linalg, sparse_tensor, tensor
from pyopt.dialects.linalg import builders as linalg_builders
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.ir import DYNAMIC, Attribute, Block, Operation, TensorType, Value
from pyopt.ir.types import ComplexType
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.builder import Builder
from pyopt.spec.effects import is_effect_free
from pyopt.spec.mixed import constant_int, constant_of, scalar_or_splat
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.scalars import is_zero_attr, zero, zero_attr

PATTERNS: OpTable[Pattern] = OpTable()

_PRODUCTS = (arith.MulF, arith.MulI)
_SUMS = (arith.AddF, arith.AddI)


def _original(value: Value) -> Value:
    op = value.producer
    return _original(op.copy) if isinstance(op, bufferization.AllocTensor) and op.copy else value


def _constant_in(value: Value) -> Attribute | None:
    """What it is, or what each of its elements is."""
    return scalar_or_splat(constant_of(_original(value)))


def _fills_new_tensor(op: Operation | None) -> bool:
    """Whether it is a kernel without side effects, whose one output starts out empty."""
    if not (isinstance(op, linalg.Generic) and len(op.results) == 1 and is_effect_free(op)):
        return False
    init = op.outs[0].producer
    is_plain = isinstance(init, bufferization.AllocTensor) and init.copy is None
    return is_plain or isinstance(init, tensor.Empty)


@PATTERNS.on(tensor.ExtractSlice)
def slice_of_concatenation(op: tensor.ExtractSlice, rw: Rewriter) -> bool:
    """concat(a, b)[the part that is b] = b"""
    joined = op.source.producer
    if not isinstance(joined, tensor.Concat) or {*map(constant_int, op.mixed_strides)} != {1}:
        return False
    offsets = [0] * len(op.mixed_offsets)
    for part in joined.inputs:
        shape = list(SparseType(part).dim_shape)
        if DYNAMIC in shape:
            return False
        is_placed = [*map(constant_int, op.mixed_offsets)] == offsets
        if (
            is_placed
            and [*map(constant_int, op.mixed_sizes)] == shape
            and part.type is op.result.type
        ):
            rw.replace(op, part)
            return True
        offsets[joined.dim] += shape[joined.dim]
    return False


@PATTERNS.on(sparse_tensor.Convert)
def convert_in_producer(op: sparse_tensor.Convert, rw: Rewriter) -> bool:
    """convert(generic outs(empty)) = generic outs(empty of the new type)"""
    kernel, source, dest = op.source.producer, SparseType(op.source), SparseType(op.dest)
    if not (isinstance(kernel, linalg.Generic) and _fills_new_tensor(kernel)):
        return False
    if not op.source.has_one_use or source.with_encoding(None) is not dest.with_encoding(None):
        return False
    if source.is_sparse and not dest.is_sparse:  # Only an empty sparse tensor is known to be zero.
        if kernel.payload.args[-1].is_used or not kernel.maps[-1].is_projected_permutation():
            return False
    rw.before(kernel)
    allocation = kernel.outs[0].producer
    assert allocation is not None
    init = rw.clone(allocation).results[0]
    init.type = op.source.type = dest.type
    rw.update(kernel, outputs=[init])
    rw.replace(op, op.source)
    return True


@PATTERNS.on(linalg.Generic)
def drop_zero_fill(op: linalg.Generic, rw: Rewriter) -> bool:
    """generic outs(empty) { yield 0 } is that empty tensor if it is sparse, and else a constant."""
    if not _fills_new_tensor(op) or not op.outs[0].has_one_use:
        return False
    value, type = op.yielded[0], SparseType(op.results[0])
    filler = _constant_in(op.operands[value.index] if value in op.payload.args else value)
    if not is_zero_attr(filler):
        return False
    if type.is_sparse:
        rw.replace(op, op.outs[0])
        return True
    if not type.type.is_static or isinstance(type.element, ComplexType):
        return False
    if filler is not zero_attr(type.element):  # A dense tensor keeps the sign of -0.0.
        return False
    allocation = op.outs[0].producer
    assert allocation is not None
    rw.replace(op, zero(rw, type.type))
    rw.erase(allocation)
    return True


def _is_product_of_inputs(value: Value, body: Block) -> bool:
    products = set(body.args[:-1])
    for op in body.ops:
        if isinstance(op, _PRODUCTS) and products.issuperset(op.operands):
            products.add(op.result)
    return value in products


def _summed_product(op: linalg.Generic) -> Value | None:
    """`a * b * ...`, in a body that yields `x + a * b * ...`."""
    total, accumulator = op.yielded[0].producer, op.payload.args[-1]
    if not (isinstance(total, _SUMS) and accumulator in total.operands):
        return None
    term = total.operands[total.operands[0] is accumulator]
    return term if _is_product_of_inputs(term, op.payload) else None


@PATTERNS.on(linalg.Generic)
def sample_before_summing(op: linalg.Generic, rw: Rewriter) -> bool:
    """S * sum(A * B) = sum(S * A * B), which visits only the entries of a sparse S."""
    if not _fills_new_tensor(op) or len(op.ins) != 2 or not op.is_all_parallel:
        return False
    sampler = op.yielded[0].producer
    if not (isinstance(sampler, _PRODUCTS) and set(sampler.operands) == set(op.payload.args[:2])):
        return False
    sparse = 0 if encoding_of(op.ins[0]) else 1
    sums = op.ins[1 - sparse].producer
    if not (encoding_of(op.ins[sparse]) and all(map.is_identity for map in op.maps)):
        return False
    if not (isinstance(sums, linalg.Generic) and len(sums.results) == 1 and is_effect_free(sums)):
        return False
    term = _summed_product(sums)
    if term is None or not sums.results[0].has_one_use:
        return False
    if not is_zero_attr(_constant_in(sums.outs[0])):
        return False

    def body(b: Builder, args: list[Value]) -> list[Value]:
        *inputs, sample, accumulator = args
        mapping = dict(zip(sums.payload.args, [*inputs, accumulator], strict=True))
        total = sums.yielded[0].producer
        assert total is not None
        for inner in sums.payload.body_ops:
            if inner is not total:
                b.clone(inner, mapping)
        factors = {op.payload.args[sparse]: sample, op.payload.args[1 - sparse]: mapping[term]}
        mapping[term] = b.clone(sampler, factors).results[0]
        return b.clone(total, mapping).results

    init = op.outs[0]
    if not encoding_of(init):
        if sums.outs[0].type is not init.type:
            return False
        if isinstance(init.producer, bufferization.AllocTensor) and init.has_one_use:
            rw.update(init.producer, copy=_original(sums.outs[0]))
        else:
            init = sums.outs[0]
    ins, maps = [*sums.ins, op.ins[sparse]], [*sums.maps, sums.maps[-1]]
    rw.replace(op, linalg_builders.generic(rw, ins, [init], maps, sums.iterators, body))
    return True


@PATTERNS.on(tensor.Cast)
def cast_to_conversion(op: tensor.Cast, rw: Rewriter) -> bool:
    """A cast between formats is a conversion, unless it only gives a slice its encoding."""
    source, dest = op.source.type, op.dest.type
    if not (isinstance(source, TensorType) and isinstance(dest, TensorType)):
        return False
    if not (source.ranked and dest.ranked and (encoding_of(source) or encoding_of(dest))):
        return False
    cut = op.source.producer
    if (
        isinstance(cut, tensor.ExtractSlice)
        and op.source.has_one_use
        and source.shape == dest.shape
    ):
        if encoding_of(cut.source) and SparseType(dest).is_slice:
            op.source.type = dest
            rw.modified(cut)
            rw.replace(op, op.source)
            return True
    if SparseType(dest).is_slice:
        return False
    if all(size in (DYNAMIC, known) for size, known in zip(dest.shape, source.shape, strict=True)):
        rw.replace_with(op, sparse_tensor.Convert, op.source, dest=dest)
    elif source.encoding is not dest.encoding:  # A conversion cannot make a size static.
        converted = rw.value(sparse_tensor.Convert, op.source, dest=dest.with_shape(source.shape))
        rw.update(op, source=converted)
    else:
        return False
    return True
