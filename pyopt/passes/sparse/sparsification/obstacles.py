"""Why a kernel cannot become sparse loops as it stands, and the change that removes each reason."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.dialects import linalg
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.ir import Operation, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.sparse.tensors import (
    SEMIRING_OPS,
    SORTED,
    allocate_like,
    convert_input,
    route_output,
)

Remedy = Callable[[linalg.Generic, Rewriter], str]
"""Rewrites the kernel into one that computes the same, and says what it did."""


class Obstacle(Exception):
    def __init__(self, reason: str, remedy: Remedy) -> None:
        super().__init__(reason)
        self.remedy = remedy


class NoRemedy(Exception):
    """The remedy would lose the difference between a stored zero and a missing entry."""


def _feeds_semiring(value: Value) -> bool:
    seen: set[Operation] = set()
    waiting = value.users
    while waiting:
        user = waiting.pop()
        if user not in seen:
            seen.add(user)
            waiting += user.users
    return any(isinstance(user, SEMIRING_OPS) for user in seen)


def _densify(op: linalg.Generic, position: int, rw: Rewriter) -> None:
    if _feeds_semiring(op.payload.args[position]):
        raise NoRemedy
    if position < len(op.ins):
        convert_input(rw, op, position, SparseType(op.operands[position]).with_encoding(None))
    else:
        route_output(rw, op, position - len(op.ins))


def densify_all(op: linalg.Generic, rw: Rewriter) -> str:
    if any(isinstance(inner, SEMIRING_OPS) for inner in op.walk()):
        raise NoRemedy
    for position, value in enumerate(op.operands):
        if encoding_of(value):
            _densify(op, position, rw)
    op.set_attr(SORTED, None)
    return "its operands are made dense"


def densify_input(position: int) -> Remedy:
    def remedy(op: linalg.Generic, rw: Rewriter) -> str:
        _densify(op, position, rw)
        return f"input #{position} is made dense"

    return remedy


def densify_an_input(op: linalg.Generic, rw: Rewriter) -> str:
    for position in reversed(range(len(op.ins))):
        if encoding_of(op.ins[position]) and not _feeds_semiring(op.payload.args[position]):
            return densify_input(position)(op, rw)
    raise NoRemedy


def densify_output(op: linalg.Generic, rw: Rewriter) -> str:
    _densify(op, len(op.ins), rw)
    return "the output is computed as a dense tensor"


def sort_input(position: int) -> Remedy:
    def remedy(op: linalg.Generic, rw: Rewriter) -> str:
        type = SparseType(op.operands[position])
        convert_input(rw, op, position, type.with_encoding(type.plain_encoding()))
        return f"input #{position} is sorted first"

    return remedy


def start_from_empty(op: linalg.Generic, rw: Rewriter) -> str:
    """outs(%x) { f(x) }  =>  ins(%x) outs(empty) { f(x) }, where each element is computed once."""
    old, arg = op.outs[0], op.payload.args[-1]
    if arg.is_used:
        arg.replace_uses(op.payload.insert_arg(arg.index, arg.type, arg.loc))
        rw.update(op, inputs=[*op.ins, old], indexing_maps=[*op.maps, op.maps[-1]])
    rw.update(op, outputs=[allocate_like(rw, old, old.type)])
    return "the output is built anew"
