"""Patterns that find one element, or one size, nearer to where it comes from."""

from __future__ import annotations

from pyopt.dialects import arith, tensor
from pyopt.dialects._shaped import tensor_type
from pyopt.dialects.arith.builders import convert
from pyopt.ir import DYNAMIC, Value, ValueMap, index
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.effects import is_effect_free
from pyopt.spec.interfaces import DestinationStyle


@canonicalizes(tensor.Dim)
def size_of_cast(op: tensor.Dim, rw: Rewriter) -> bool:
    """dim(cast(x), i) = dim(x, i)"""
    cast = op.source.producer
    if not isinstance(cast, tensor.Cast):
        return False
    type = tensor_type(cast.source)
    if type.ranked and not type.rank:
        return False
    rw.replace_with(op, tensor.Dim, cast.source, op.index)
    return True


@canonicalizes(tensor.Dim)
def size_of_destination(op: tensor.Dim, rw: Rewriter) -> bool:
    """dim(op(outs y), i) = dim(y, i), back to the start of a chain of such ops"""
    source = op.source
    if not isinstance(source.producer, DestinationStyle):
        return False
    starts = rw.notes(size_of_destination)
    passed: set[Value] = set()
    while isinstance(producer := source.producer, DestinationStyle):
        if source in passed:
            return False  # a cycle, as a graph region allows
        passed.add(source)
        known = starts.get(source)
        source = known if known and known.is_used else producer.tied_use(source).value
    starts.update(dict.fromkeys([*passed, source.producer], source))
    rw.update(op, source=source)
    return True


@canonicalizes(tensor.Dim)
def size_of_reshape(op: tensor.Dim, rw: Rewriter) -> bool:
    """dim(reshape(x, shape), i) = shape[i]"""
    reshape = op.source.producer
    if not isinstance(reshape, tensor.Reshape):
        return False
    size = rw.value(tensor.Extract, reshape.shape, [op.index])
    rw.replace(op, convert(rw, size, index))
    return True


@canonicalizes(tensor.Dim)
def size_of_empty(op: tensor.Dim, rw: Rewriter) -> bool:
    """dim(empty(n), 0) = n"""
    empty, dim = op.source.producer, op.constant_index
    if not isinstance(empty, tensor.Empty) or dim is None or empty.type.shape[dim] != DYNAMIC:
        return False
    rw.replace(op, empty.dynamic_sizes[empty.type.shape[:dim].count(DYNAMIC)])
    return True


@canonicalizes(tensor.Extract)
def element_of_cast(op: tensor.Extract, rw: Rewriter) -> bool:
    """cast(x)[i] = x[i]"""
    cast = op.tensor.producer
    if not (isinstance(cast, tensor.Cast) and tensor_type(cast.source).ranked):
        return False
    rw.replace_with(op, tensor.Extract, cast.source, op.indices)
    return True


@canonicalizes(tensor.Extract)
def element_of_generate(op: tensor.Extract, rw: Rewriter) -> bool:
    """generate(f)[i] = f(i), unless f touches memory, which may have changed since."""
    generate = op.tensor.producer
    if not (isinstance(generate, tensor.Generate) and is_effect_free(generate)):
        return False
    block = generate.body.entry
    mapping: ValueMap = dict(zip(block.args, op.indices, strict=True))
    for inner in block.body_ops:
        rw.clone(inner, mapping)
    element = block.terminator.operands[0]
    rw.replace(op, mapping.get(element, element))
    return True


@canonicalizes(tensor.Extract)
def element_of_index_cast(op: tensor.Extract, rw: Rewriter) -> bool:
    """index_cast(x)[i] = index_cast(x[i])"""
    cast = op.tensor.producer
    if not isinstance(cast, arith.IndexCast):
        return False
    element = rw.value(tensor.Extract, cast.operands[0], op.indices)
    rw.replace_with(op, arith.IndexCast, element, out=op.result.type)
    return True
