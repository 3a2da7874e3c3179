"""Making linalg ops, and the values that describe their loops."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from pyopt.dialects import linalg
from pyopt.dialects._shaped_builders import mixed_size
from pyopt.dialects.linalg.payload import scalar_type
from pyopt.dialects.linalg.syntax import implied_body
from pyopt.ir import AffineMap, TensorType, Type, Value
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed

S = TypeVar("S", bound=linalg.Structured)


def result_types(outs: Sequence[Value]) -> list[Type]:
    return [value.type for value in outs if isinstance(value.type, TensorType)]


def generic(
    b: Builder,
    ins: Sequence[Value],
    outs: Sequence[Value],
    maps: Sequence[AffineMap],
    iterators: Sequence[str],
    body: Callable[[Builder, list[Value]], Sequence[Value]] | None = None,
    **fields: Any,
) -> linalg.Generic:
    """`body(b, arguments)` returns what to yield. Without it, the region is left empty."""
    fields.update(indexing_maps=maps, iterator_types=iterators, result_tensors=result_types(outs))
    op = b.op(linalg.Generic, list(ins), list(outs), **fields)
    if body is not None:
        with b.saved():
            block = b.new_block(op.body, [scalar_type(value.type) for value in op.operands])
            yielded = body(b, list(block.args))
            b.at_end(block)
            b.op(linalg.Yield, list(yielded))
    return op


def _with_implied_body(op: S) -> S:
    op.regions[0].take_blocks(implied_body(op.info, op.operands, op.attrs))
    return op


def fill(b: Builder, value: Value, out: Value) -> linalg.Fill:
    op = b.op(linalg.Fill, [value], [out], result_tensors=result_types([out]))
    return _with_implied_body(op)


def transpose(b: Builder, source: Value, out: Value, order: Sequence[int]) -> linalg.Transpose:
    op = b.op(linalg.Transpose, source, out, permutation=order, result=result_types([out]))
    return _with_implied_body(op)


def broadcast(b: Builder, source: Value, out: Value, added: Sequence[int]) -> linalg.Broadcast:
    op = b.op(linalg.Broadcast, source, out, dimensions=added, result=result_types([out]))
    return _with_implied_body(op)


def with_operands(b: Builder, op: S, operands: Sequence[Value]) -> S:
    """A copy of `op` on other operands, with the results that they imply."""
    new = b.clone(op)
    new.set_operands(operands)
    for result, type in zip(new.results, result_types(new.outs), strict=True):
        result.type = type
    return new


def loop_ranges(b: Builder, op: linalg.Structured) -> list[Mixed]:
    """Each loop's trip count."""
    sizes = {loop: mixed_size(b, value, dim) for loop, (value, dim) in op.loop_sources().items()}
    return [sizes[loop] for loop in range(len(sizes))]


def filled_with(value: Value) -> Value | None:
    """The scalar that a tensor was filled with."""
    producer = value.producer
    return producer.operands[0] if isinstance(producer, linalg.Fill) else None
