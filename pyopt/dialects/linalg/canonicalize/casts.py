"""Making the operands of structured ops as static as what is known of them."""

from pyopt.dialects import linalg, tensor
from pyopt.dialects.linalg.builders import with_operands
from pyopt.dialects.linalg.payload import operand_shape
from pyopt.dialects.tensor.builders import cast_if_needed
from pyopt.dialects.tensor.casts import is_as_static
from pyopt.ir import DYNAMIC, AffineExpr, TensorType, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


def _recreate(rw: Rewriter, op: linalg.Structured, operands: list[Value]) -> linalg.Structured:
    new = with_operands(rw, op, operands)
    pairs = zip(new.results, op.result_types, strict=True)
    rw.replace(op, [cast_if_needed(rw, result, type) for result, type in pairs])
    return new


@canonicalizes(tensor.Cast)
def cast_destination(op: tensor.Cast, rw: Rewriter) -> bool:
    """cast(op(outs y)) = op(outs cast(y)), for a cast to a more static type."""
    producer = op.source.producer
    if not (isinstance(producer, linalg.Structured) and producer.block is op.block):
        return False
    if not is_as_static(op.dest.type, op.source.type):
        return False
    number = op.source.index
    operands = list(producer.operands)
    position = len(producer.ins) + number
    rw.before(producer)
    rw.locate(producer)
    operands[position] = rw.value(tensor.Cast, operands[position], dest=op.dest.type)
    rw.replace(op, _recreate(rw, producer, operands).results[number])
    return True


@canonicalizes(linalg.Structured)
def share_static_sizes(op: linalg.Structured, rw: Rewriter) -> bool:
    """add(x : 4xf32, y : ?xf32) = add(x, cast(y) : 4xf32)"""
    for value in op.operands:
        if isinstance(value.type, TensorType) and value.type.dynamic_count:
            break
    else:
        return False
    maps = op.maps
    if not all(map.is_projected_permutation() for map in maps):
        return False
    known: dict[AffineExpr, int] = {}
    for value, map in zip(op.operands, maps, strict=True):
        for loop, size in zip(map.results, operand_shape(value.type), strict=True):
            if size != DYNAMIC:
                known.setdefault(loop, size)
    operands = []
    for value, map in zip(op.operands, maps, strict=True):
        if isinstance(value.type, TensorType):
            sizes = zip(map.results, value.type.shape, strict=True)
            shape = [known.get(loop, size) if size == DYNAMIC else size for loop, size in sizes]
            value = cast_if_needed(rw, value, value.type.with_shape(shape))
        operands.append(value)
    if operands == op.operands:
        return False
    _recreate(rw, op, operands)
    return True
