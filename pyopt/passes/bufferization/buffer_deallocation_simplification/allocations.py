"""Whether memrefs belong to one allocation, asked of one against many at a time."""

from __future__ import annotations

from typing import Final

from pyopt.analysis.aliasing import is_allocation
from pyopt.analysis.calls import callees_first
from pyopt.analysis.value_flow import flow_sources, underlying_buffer
from pyopt.ir.core import Block, Value
from pyopt.spec.functions import FunctionLike

ALLOCATED: Final = 0
MAYBE_ARGUMENT: Final = 1
ANYTHING: Final = 2

Bits = dict[int, int]
"""A set of numbers, as the words that have a bit set. One long word would grow with the function."""
_WORD: Final = 256


class Sources:
    """Where a memref may come from: a bit for each source, and the least known kind among them."""

    def __init__(self, bits: Bits, kind: int, is_single: bool) -> None:
        self.bits = bits
        self.kind = kind
        self.is_single = is_single


class Buffer:
    """A memref with its views peeled off. Two with one `identity` are the same allocation."""

    def __init__(self, base: Value, sources: Sources) -> None:
        self.sources = sources
        self.identity: object = sources if sources.is_single else base
        self.argument_of = base.block if base.producer is None else None
        self.allocated_in = base.block if is_allocation(base) else None


class Allocations:
    def __init__(self) -> None:
        self._sources: dict[Value, Sources] = {}
        self._buffers: dict[Value, Buffer] = {}
        self._counts: dict[object, int] = {}

    def buffer(self, value: Value) -> Buffer:
        found = self._buffers.get(value)
        if found is None:
            base = underlying_buffer(value)
            if base not in self._sources:
                self._trace(base)
            found = self._buffers[value] = Buffer(base, self._sources[base])
        return found

    def buffers(self, values: list[Value]) -> list[Buffer]:
        return [self.buffer(value) for value in values]

    def _trace(self, start: Value) -> None:
        earlier: dict[Value, list[Value]] = {}
        pending = [start]
        while pending:
            value = pending.pop()
            if value not in earlier:
                earlier[value] = [] if value in self._sources else flow_sources(value)
                pending += earlier[value]
        for cycle in callees_first(earlier):
            if cycle[0] not in self._sources:
                inputs = [source for value in cycle for source in earlier[value]]
                known = [self._sources[source] for source in inputs if source in self._sources]
                sources = _joined(known) if known else self._new_source(cycle[0])
                for value in cycle:
                    self._sources[value] = sources

    def _new_source(self, value: Value) -> Sources:
        """Each function numbers its own sources, which keeps the bit sets short."""
        block = value.block
        owner = block.parent
        is_argument = value.producer is None and block.is_entry and isinstance(owner, FunctionLike)
        if owner is not None and not isinstance(owner, FunctionLike):
            owner = owner.enclosing(FunctionLike)
        number = self._counts[owner] = self._counts.get(owner, 0) + 1
        kind = MAYBE_ARGUMENT if is_argument else ALLOCATED if is_allocation(value) else ANYTHING
        return Sources({number // _WORD: 1 << number % _WORD}, kind, True)


def _joined(parts: list[Sources]) -> Sources:
    bits: Bits = {}
    for part in parts:
        for place, word in part.bits.items():
            bits[place] = bits.get(place, 0) | word
    if bits == parts[0].bits:
        return parts[0]
    return Sources(bits, max([part.kind for part in parts]), False)


class _Peers:
    """Buffers of a group that differ only in their bits."""

    def __init__(self, example: Buffer) -> None:
        self.example = example
        self.count = 0
        self.bits: Bits = {}
        self.shared_bits: Bits = {}

    def add(self, bits: Bits) -> None:
        self.count += 1
        for place, word in bits.items():
            known = self.bits.get(place, 0)
            if known & word:
                self.shared_bits[place] = self.shared_bits.get(place, 0) | known & word
            self.bits[place] = known | word


class Group:
    """With `by_age`, an allocation is known to differ from the arguments of the blocks around it."""

    def __init__(self, buffers: list[Buffer], by_age: bool = True) -> None:
        self.by_age = by_age
        self._peers: dict[object, _Peers] = {}
        for buffer in buffers:
            key = self._key(buffer)
            peers = self._peers.get(key)
            if peers is None:
                peers = self._peers[key] = _Peers(buffer)
            peers.add(buffer.sources.bits)

    def _key(self, buffer: Buffer) -> object:
        kind = buffer.sources.kind
        return (kind, buffer.argument_of, buffer.allocated_in) if self.by_age else kind

    def may_hold(self, buffer: Buffer, besides_itself: bool = False) -> bool:
        """Whether a member may be its allocation. `besides_itself` is for asking about a member."""
        own = self._peers[self._key(buffer)] if besides_itself else None
        for peers in self._peers.values():
            if peers is own and peers.count == 1:
                continue
            bits = peers.shared_bits if peers is own else peers.bits
            if _may_meet(buffer, peers.example, bits, self.by_age):
                return True
        return False


def may_alias(first: Buffer, second: Buffer) -> bool:
    return _may_meet(first, second, second.sources.bits, True)


def _may_meet(buffer: Buffer, other: Buffer, other_bits: Bits, by_age: bool) -> bool:
    if by_age and (_is_younger(buffer, other) or _is_younger(other, buffer)):
        return False
    is_told_apart = buffer.sources.kind + other.sources.kind <= MAYBE_ARGUMENT
    return not is_told_apart or _overlap(buffer.sources.bits, other_bits)


def _overlap(bits: Bits, others: Bits) -> bool:
    for place, word in bits.items():
        if word & others.get(place, 0):
            return True
    return False


def _is_younger(allocation: Buffer, argument: Buffer) -> bool:
    block: Block | None = None if argument.argument_of is None else allocation.allocated_in
    while block is not None and block is not argument.argument_of:
        owner = block.parent
        block = None if owner is None else owner.block
    return block is not None
