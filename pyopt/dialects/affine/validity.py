"""Which values may be the dimensions and symbols of an affine map.

A symbol keeps one value throughout its affine scope, such as a function. A dimension may also vary
with the affine loops around its use.
"""

from __future__ import annotations

from typing import Final

from pyopt.ir.core import BlockArgument, Operation, Region, Value, parent_op
from pyopt.ir.shaped import DYNAMIC, ShapedType
from pyopt.ir.traits import AFFINE_SCOPE, CONSTANT_LIKE, ISOLATED
from pyopt.ir.types import index
from pyopt.spec.declaration import declaration_of
from pyopt.spec.effects import is_pure
from pyopt.spec.mixed import constant_int

_INDEX_ARITHMETIC: Final = ("affine.apply", "affine.linearize_index", "affine.delinearize_index")
_SIZED: Final = {"memref.alloc": 0, "memref.view": 2, "memref.subview": 2}
"""Ops that size their result, and which of their operand groups has the dynamic sizes."""


def affine_scope(op: Operation) -> Region | None:
    """The nearest region around `op` whose owner starts an affine scope."""
    block = op.block
    while block is not None and block.region is not None:
        owner = block.region.owner
        if owner is None:
            break
        if owner.info.traits & AFFINE_SCOPE:
            return block.region
        block = owner.block
    return None


def _holder(value: Value) -> Operation | None:
    """The op whose region defines `value`."""
    if isinstance(value, BlockArgument):
        region = value.owner.region
        return None if region is None else region.owner
    return None if value.producer is None else parent_op(value.producer)


def is_top_level(value: Value) -> bool:
    """Whether it is defined directly in an affine scope."""
    holder = _holder(value)
    return holder is not None and holder.info.traits & AFFINE_SCOPE != 0


def loop_of(value: Value) -> Operation | None:
    """The affine.for or affine.parallel whose induction variable is `value`."""
    holder = _holder(value) if value.producer is None else None
    if holder is None:
        return None
    name = holder.info.name
    counts = (value.index == 0 and name == "affine.for") or name == "affine.parallel"
    return holder if counts else None


def _is_outside_scope(value: Value, user: Operation) -> bool:
    """Whether it is defined in a region around the affine scope of `user`."""
    region = affine_scope(user)
    while region is not None:
        owner = region.owner
        if owner is None or owner.info.traits & ISOLATED or owner.block is None:
            return False
        if owner.block.region is value.block.region:
            return True
        region = owner.block.region
    return False


class _Proofs:
    """Values already shown to be valid, so that a long chain of index ops is followed once."""

    def __init__(self) -> None:
        self.stamp = 0  # of the verifier's run in which they hold
        self.dims: set[Value] = set()
        self.symbols: set[Value] = set()


_VERIFIED: Final = _Proofs()


def is_valid_symbol(value: Value, user: Operation | None = None) -> bool:
    """In the scope of `user`, or else in the scope where the value is defined."""
    if value.type is not index or (user is None and loop_of(value) is not None):
        return False
    return is_top_level(value) or _all_valid(value, user, False, _Proofs())


def is_valid_dim(value: Value, user: Operation | None = None) -> bool:
    return _is_plain_dim(value) or _all_valid(value, user, True, _Proofs())


def _is_plain_dim(value: Value) -> bool:
    """The usual subscripts: an induction variable, one that unrolling shifted, or an argument."""
    producer = value.producer
    if producer is not None and len(producer.operands) == 1:
        if producer.info.name == "affine.apply" and loop_of(producer.operands[0]) is not None:
            return True
    return value.type is index and (loop_of(value) is not None or is_top_level(value))


def _all_valid(root: Value, user: Operation | None, as_dim: bool, proofs: _Proofs) -> bool:
    """Follows the values that `root` is computed from, each once. A failure spoils `proofs`."""
    user = user or root.producer
    dims = [root] if as_dim else []
    symbols = [] if as_dim else [root]
    while dims:
        value = dims.pop()
        producer = value.producer
        if producer is None or producer.info.name not in _INDEX_ARITHMETIC:
            if loop_of(value) is None:
                symbols.append(value)
        elif value not in proofs.dims and not _is_fixed(value, user):
            proofs.dims.add(value)
            dims += producer.operands
    while symbols:
        value = symbols.pop()
        if value.type is not index:
            return False
        if value not in proofs.symbols and not _is_fixed(value, user):
            proofs.symbols.add(value)
            sources = None if value.producer is None else _sources(value.producer)
            if sources is None:
                return False
            symbols += sources
    return True


def _is_fixed(value: Value, user: Operation | None) -> bool:
    return is_top_level(value) or (user is not None and _is_outside_scope(value, user))


def _sources(op: Operation) -> list[Value] | None:
    """The values that must be symbols for the results of `op` to be symbols."""
    if op.info.traits & CONSTANT_LIKE:
        return []
    if op.info.name in ("memref.dim", "tensor.dim"):
        return _size_sources(op.operands[0], constant_int(op.operands[1]))
    return op.operands if is_pure(op) else None


def _size_sources(shaped: Value, position: int | None) -> list[Value] | None:
    if is_top_level(shaped):
        return []
    producer = shaped.producer
    while producer is not None and producer.info.name == "memref.cast":
        shaped = producer.operands[0]
        producer = shaped.producer
    type = shaped.type
    if producer is None or producer.info.name not in _SIZED or not isinstance(type, ShapedType):
        return None
    if position is None or not 0 <= position < type.rank:
        return None
    if type.shape[position] != DYNAMIC:
        return []
    sizes = declaration_of(producer.info).operands[_SIZED[producer.info.name]].values(producer)
    return [sizes[type.shape[:position].count(DYNAMIC)]]


def verify_inputs(op: Operation, start: int, dim_count: int, count: int) -> None:
    """Checks the `count` operands from `start`, which are the inputs of one map."""
    for position in range(count):
        value = op.operands[start + position]
        is_dim = position < dim_count
        if _is_plain_dim(value) if is_dim else value.type is index and is_top_level(value):
            continue
        stamp = 0 if value.producer is None else value.producer.mark
        if not stamp or stamp != _VERIFIED.stamp:
            _VERIFIED.stamp = stamp
            _VERIFIED.dims.clear()
            _VERIFIED.symbols.clear()
        if not _all_valid(value, op, is_dim, _VERIFIED):
            _VERIFIED.stamp = 0
            raise op.error(f"operand cannot be used as a {'dimension id' if is_dim else 'symbol'}")
