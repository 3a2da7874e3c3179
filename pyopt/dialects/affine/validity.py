"""Which values may be the dimensions and symbols of an affine map.

A symbol keeps one value throughout its affine scope, such as a function. A dimension may also vary
with the affine loops around its use.
"""

from __future__ import annotations

from typing import Final

from pyopt.dialects.affine.apply_chains import long_chain_sources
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


def _affine_scope(op: Operation | None) -> Region | None:
    """The nearest region around `op` whose owner starts an affine scope."""
    block = None if op is None else op.block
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


def _is_fixed(value: Value, scope: Region | None) -> bool:
    """Whether it is defined directly in an affine scope, or in a region around `scope`."""
    if is_top_level(value):
        return True
    while scope is not None:
        owner = scope.owner
        if owner is None or owner.info.traits & ISOLATED or owner.block is None:
            return False
        scope = owner.block.region
        if scope is value.block.region:
            return True
    return False


class Validity:
    """Remembers its answers, so that a long chain of index ops is followed once. Changes make it stale.

    It answers for the scope of `user`, or else for the scope where the value is defined.
    """

    def __init__(self) -> None:
        self.stamp = 0  # of the verifier's run that it serves
        self._known: dict[tuple[Region | None, bool], dict[Value, bool]] = {}

    def restart(self, stamp: int) -> None:
        self.stamp = stamp
        self._known.clear()

    def is_symbol(self, value: Value, user: Operation | None = None) -> bool:
        if value.type is not index or (user is None and loop_of(value) is not None):
            return False
        return is_top_level(value) or self._holds(
            value, _affine_scope(user or value.producer), False
        )

    def is_dim(self, value: Value, user: Operation | None = None) -> bool:
        return _is_plain_dim(value) or self._holds(
            value, _affine_scope(user or value.producer), True
        )

    def _holds(self, root: Value, scope: Region | None, as_dim: bool) -> bool:
        known = self._known.setdefault((scope, as_dim), {})
        pending = [(root, False)]  # and whether its sources are being followed
        while pending:
            value, is_open = pending.pop()
            if is_open or known.get(value):
                continue
            sources = None if value in known else self._sources(value, scope, as_dim)
            known[value] = sources is not None
            if sources is None:
                known.update([(waiting, False) for waiting, was_open in pending if was_open])
                return False
            pending.append((value, True))
            pending += [(source, False) for source in sources]
        return True

    def _sources(self, value: Value, scope: Region | None, as_dim: bool) -> list[Value] | None:
        """The values that must be valid for it to be. None if it cannot be."""
        producer = value.producer
        if value.type is not index:
            return None
        if _is_fixed(value, scope):
            return []
        sources = None if producer is None else long_chain_sources(producer)
        if sources is not None:
            return sources
        if not as_dim:
            return None if producer is None else _symbol_sources(producer)
        if producer is not None and producer.info.name in _INDEX_ARITHMETIC:
            return producer.operands
        return [] if loop_of(value) is not None or self._holds(value, scope, False) else None


def is_valid_symbol(value: Value, user: Operation | None = None) -> bool:
    return _is_plain_symbol(value) or Validity().is_symbol(value, user)


def is_valid_dim(value: Value, user: Operation | None = None) -> bool:
    return _is_plain_dim(value) or Validity().is_dim(value, user)


def _is_plain_symbol(value: Value) -> bool:
    return value.type is index and is_top_level(value)


def _is_plain_dim(value: Value) -> bool:
    """The usual subscripts: an induction variable, one that unrolling shifted, or an argument."""
    producer = value.producer
    if producer is not None and len(producer.operands) == 1:
        if producer.info.name == "affine.apply" and loop_of(producer.operands[0]) is not None:
            return True
    return value.type is index and (loop_of(value) is not None or is_top_level(value))


def _symbol_sources(op: Operation) -> list[Value] | None:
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


_VERIFYING: Final = Validity()


def _while_verifying(value: Value) -> Validity:
    """Answers last for one run of the verifier, which stamps the ops that it has passed."""
    stamp = 0 if value.producer is None else value.producer.mark
    if not stamp:
        return Validity()
    if stamp != _VERIFYING.stamp:
        _VERIFYING.restart(stamp)
    return _VERIFYING


def verify_inputs(op: Operation, start: int, dim_count: int, count: int) -> None:
    """Checks the `count` operands from `start`, which are the inputs of one map."""
    for position in range(count):
        value = op.operands[start + position]
        if position < dim_count:
            if not (_is_plain_dim(value) or _while_verifying(value).is_dim(value, op)):
                raise op.error("operand cannot be used as a dimension id")
        elif not (_is_plain_symbol(value) or _while_verifying(value).is_symbol(value, op)):
            raise op.error("operand cannot be used as a symbol")


def verify_no_dim_is_symbol(op: Operation, dim_count: int) -> None:
    """An affine.apply takes any index, except a dimension in the place of a symbol."""
    for value in op.operands[dim_count:]:
        if _is_plain_symbol(value):
            continue
        validity = _while_verifying(value)
        if not validity.is_symbol(value, op) and validity.is_dim(value, op):
            raise op.plain_error("dimensional operand cannot be used as a symbol")
