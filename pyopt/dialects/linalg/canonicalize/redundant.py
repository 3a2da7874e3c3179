"""Structured ops that do nothing."""

from pyopt.dialects import linalg, tensor
from pyopt.dialects._shaped import is_sparse
from pyopt.dialects.tensor.builders import cast_if_needed
from pyopt.ir import DYNAMIC, MemRefType, TensorType, Type, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.registry import op_named


@canonicalizes(linalg.Structured)
def erase_on_empty_buffer(op: linalg.Structured, rw: Rewriter) -> bool:
    """A buffer with no elements means that some loop never runs."""
    if op.results or not any(isinstance(t, MemRefType) and 0 in t.shape for t in op.operand_types):
        return False
    rw.erase(op)
    return True


@canonicalizes(linalg.Copy)
def erase_self_copy(op: linalg.Copy, rw: Rewriter) -> bool:
    """copy(x, outs x) = x"""
    source, out = op.operands
    if source is not out:
        return False
    rw.replace(op, [source] if op.results else [])
    return True


def _converted(rw: Rewriter, value: Value, type: Type) -> Value:
    if value.type is not type and (is_sparse(value.type) or is_sparse(type)):
        assert isinstance(type, TensorType)
        assert isinstance(value.type, TensorType)
        # A conversion cannot make a size static: the cast does that.
        sizes = zip(value.type.shape, type.shape, strict=True)
        converted = type.with_shape([new if new == old else DYNAMIC for old, new in sizes])
        value = rw.generic(op_named("sparse_tensor.convert"), [value], [converted], {}).results[0]
    return cast_if_needed(rw, value, type)


@canonicalizes(linalg.Generic, linalg.Broadcast)
def forward_operands(op: linalg.Structured, rw: Rewriter) -> bool:
    """generic ins(x) outs(y) { yield in } = x, when all operands are indexed alike."""
    block = op.payload
    if block.first_op is not block.last_op:
        return False
    maps = set(op.maps)
    if len(maps) != 1 or not maps.pop().is_permutation:
        return False
    if not all(value in block.args for value in op.yielded):
        return False
    if not op.results:
        is_self_copy = len(op.ins) == 1 and op.ins == op.outs
        if is_self_copy:
            rw.erase(op)
        return is_self_copy
    pairs = list(zip([op.operands[arg.index] for arg in op.yielded], op.result_types, strict=True))
    if not all(tensor.Cast.can_cast(value.type, type) for value, type in pairs):
        return False
    rw.replace(op, [_converted(rw, value, type) for value, type in pairs])
    return True
