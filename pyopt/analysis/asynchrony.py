"""Ops that may still be running when the next op starts, and the ops that wait for them."""

from __future__ import annotations

from functools import cache

from pyopt.ir import Block, MemRefType, Operation, Type, Use, Value
from pyopt.spec.interfaces import Call

_TOKENS = ("!gpu.async.token", "!async.token", "!async.value")
_AWAITS = ("async.await", "async.await_all")


@cache
def _is_token(type: Type) -> bool:
    return str(type).startswith(_TOKENS)


def _tokens_of(op: Operation) -> list[Value]:
    return [result for result in op.results if _is_token(result.type)]


def _is_dma(op: Operation) -> bool:
    return op.info.short_name == "dma_start"


def runs_later(op: Operation) -> bool:
    if op.info.dialect in ("gpu", "async") or isinstance(op, Call):
        return bool(_tokens_of(op))
    return _is_dma(op)


def late_user(use: Use) -> Operation | None:
    """The outermost such op that is or holds the user, and not the value's definition."""
    home, found = use.value.block.region, None
    op: Operation | None = use.op
    while op is not None:
        found = op if runs_later(op) else found
        op = None if op.region is home else op.parent
    return found


class Waits:
    """Its answers hold while no token's uses change."""

    def __init__(self) -> None:
        self._in_block: dict[Operation, Operation | None] = {}

    def after(self, op: Operation, home: Block) -> Operation | None:
        """An op that is sure to wait for `op`, in its block or in one around it up to `home`."""
        holder: Operation | None = op
        while holder is not None:
            wait = _dma_wait(op, holder) if _is_dma(op) else self._token_wait(holder)
            if wait is not None:
                return wait
            holder = None if holder.region is home.region else holder.parent
        return None

    def _token_wait(self, first: Operation) -> Operation | None:
        """Through any ops that depend on `first`."""
        path = [first]
        while path:
            op = path[-1]
            users = _token_users(op)
            waits = [user if _is_wait(user) else self._in_block.get(user) for user in users]
            wait = next(filter(None, waits), None)
            unseen = [user for user in users if user not in self._in_block and runs_later(user)]
            if wait is None and unseen:
                path += unseen
            else:
                self._in_block[path.pop()] = wait
        return self._in_block[first]


def _is_wait(op: Operation) -> bool:
    return op.name in _AWAITS or (op.name == "gpu.wait" and not op.results)


def _token_users(op: Operation) -> list[Operation]:
    """The later ops of its block that take one of its tokens, or a group that has one."""
    users = [user for token in _tokens_of(op) for user in token.users]
    for adding in [u for u in users if u.name == "async.add_to_group" and u.block is op.block]:
        users += [user for user in adding.operands[1].users if _follows(user, adding)]
    return [user for user in users if _follows(user, op)]


def _dma_wait(start: Operation, holder: Operation) -> Operation | None:
    """The last after `holder` on the same memref of tags, as the earlier may be for other tags."""
    tags = [value for value in start.operands if isinstance(value.type, MemRefType)][-1]
    last = holder
    for user in tags.users:
        if user.info.short_name == "dma_wait" and _follows(user, last):
            last = user
    return None if last is holder else last


def _follows(later: Operation, earlier: Operation) -> bool:
    return later.block is earlier.block and later is not earlier and earlier.is_before(later)
