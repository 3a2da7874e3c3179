"""Proving that a nest with a slice copied into it computes what the two nests did.

The proof reads the IR with the copy in place, so it does not rely on how the slice was found.
"""

from __future__ import annotations

from pyopt.analysis.accesses import Access, Nest, Place
from pyopt.analysis.buffer_contents import are_writes_dead, is_undefined_before
from pyopt.analysis.conditions import ALWAYS, Condition, all_equal, all_of, precedes
from pyopt.analysis.dataflow import keeps_values
from pyopt.analysis.dependences import (
    TOO_HARD,
    Obstacle,
    common_depth,
    conflicting_pairs,
    dependence,
    describe_access,
    runs_before,
    source_counters,
    target_counters,
)
from pyopt.analysis.events import Event, accesses_to, events, is_traceable
from pyopt.analysis.solver import implies, is_covered, is_satisfiable
from pyopt.analysis.touches import Memory
from pyopt.ir import Block, Operation, Value, affine_dims
from pyopt.ir.limits import MAX_ACCESS_PAIRS


class Proof:
    """`copy` is a copy of `source` inside `target`, in which the loops of `cut` have other bounds."""

    def __init__(
        self,
        source: Operation,
        target: Operation,
        copy: Operation,
        cut: list[Operation],
        memory: Memory,
    ) -> None:
        self.source = source
        self.target = target
        self.cut = cut
        self.source_is_first = source.is_before(target)
        self.nest = Nest([source, target] if self.source_is_first else [target, source], memory)
        self.copies = dict(zip(source.walk(), copy.walk(), strict=True))
        assert copy.block is not None
        self.host = self.nest.places[copy.block]
        self.depth = len(self.host.loops)
        copied_ops = set(self.copies.values())
        originals = [access for access in self.nest.accesses if access.op in self.copies]
        copied = [access for access in self.nest.accesses if access.op in copied_ops]
        self.original_of = dict(zip(copied, originals, strict=True))

    def obstacle(self, keeps_source: bool) -> Obstacle | None:
        if self.nest.is_too_deep:
            return TOO_HARD
        if not self.host.is_exact or any(op.info.name != "affine.for" for op in self.host.loops):
            return Obstacle("the slice would not sit directly in affine.for loops")
        return self._iteration_obstacle() or self._memory_obstacle(keeps_source)

    def _places(self, block: Block) -> tuple[Place, Place]:
        """Of a block of the source, and of its copy."""
        assert block.last_op is not None
        copy = self.copies[block.last_op].block
        assert copy is not None
        return self.nest.places[block], self.nest.places[copy]

    def _in_copy(self, place: Place) -> Condition:
        """The domain of a place in the source, in the counters of its copy."""
        return place.domain.substitute(affine_dims(len(place.loops), self.depth))

    def _iteration_obstacle(self) -> Obstacle | None:
        allocations = [access.allocation for access in self.original_of.values()]
        scopes = {value.block for value in allocations if value is not None}
        for loop in self.cut:
            old, new = self._places(loop.regions[0].entry)
            if not implies(all_of([new.domain, self.nest.facts]), self._in_copy(old)):
                return Obstacle("the slice has iterations that the nest does not")
            if loop.results or any(scope.ancestor_of(loop) for scope in scopes):
                block = self.copies[loop].block
                assert block is not None
                wanted = [self.nest.places[block].domain, self._in_copy(old), self.nest.facts]
                if not implies(all_of(wanted), new.domain):
                    return Obstacle(
                        "the slice cuts a loop that has iter_args or a buffer of its own"
                    )
        return None

    def _runs_once(self, block: Block) -> bool:
        """Whether the copy runs each iteration of a block of the source exactly once."""
        old, new = self._places(block)
        count, facts = len(old.loops), self.nest.facts
        before = all_of([old.domain, facts]), tuple(affine_dims(count))
        if not is_covered(before, ((new.domain, tuple(affine_dims(count, self.depth))),)):
            return False
        one, other = source_counters(len(new.loops)), target_counters(len(new.loops))
        twice = [new.domain.substitute(one), new.domain.substitute(other), facts]
        twice += [precedes(one[: self.depth], other[: self.depth])]
        twice += [all_equal(one[self.depth :], other[self.depth :])]
        return is_satisfiable(all_of(twice)) is False

    def _memory_obstacle(self, keeps_source: bool) -> Obstacle | None:
        """Each buffer is safe if its accesses just move and keep their order, or by its values."""
        shared = [copy for copy in self.original_of if not self._is_own_buffer(copy)]
        blocks = {self.original_of[copy].op.block for copy in shared}
        moved = {b for b in blocks if b is not None and not keeps_source and self._runs_once(b)}
        traced: set[Value] = set()
        others = [
            a for a in self.nest.accesses if a.op not in self.copies and a not in self.original_of
        ]
        for count, (first, second) in enumerate(conflicting_pairs(self.nest, shared + others)):
            if count == MAX_ACCESS_PAIRS:
                return TOO_HARD
            copies = [self.original_of[a] for a in (first, second) if a in self.original_of]
            if not copies or (first.buffer in traced and first.buffer is second.buffer):
                continue
            if all(original.op.block in moved for original in copies):
                found: Obstacle | None = self._reversed(first, second)
            else:
                found = self._repeated(first, second, copies[0])
            if found is not None:
                if first.buffer is None or not self._keeps_values(first.buffer, keeps_source):
                    return found
                traced.add(first.buffer)
        return None

    def _is_own_buffer(self, copy: Access) -> bool:
        """Whether it touches only a buffer that is made anew with each copy, and goes nowhere else."""
        allocation = self.original_of[copy].allocation
        return allocation is not None and self.nest.memory.aliases.is_local(allocation)

    def _reversed(self, first: Access, second: Access) -> Obstacle | None:
        """A dependence from `first` to `second` that the fused nest would turn round."""
        if first in self.original_of and second in self.original_of:
            common = common_depth(first, second)
            one, other = source_counters(common), target_counters(common)
            was_first = precedes(
                one[self.depth :], other[self.depth :], first.number < second.number
            )
            is_last = precedes(other[: self.depth], one[: self.depth])
            return dependence(self.nest, first, second, all_of([was_first, is_last]))
        if (first in self.original_of) != self.source_is_first:
            return None
        found = dependence(self.nest, second, first, runs_before(second, first))
        return found and Obstacle(
            f"{describe_access(second)} would overtake {describe_access(first)}"
        )

    def _repeated(self, first: Access, second: Access, original: Access) -> Obstacle | None:
        """Where the copy does not just move an access, any conflict with it needs a closer look."""
        if first is second or self._could_meet(first, second):
            again = f"{describe_access(original)} would run again or not at all"
            return Obstacle(f"{again}, and a later load might get another value")
        return None

    def _could_meet(self, first: Access, second: Access) -> bool:
        one, other = [self.original_of.get(access, access) for access in (first, second)]
        return dependence(self.nest, one, other, ALWAYS) is not None

    def _keeps_values(self, buffer: Value, keeps_source: bool) -> bool:
        accesses = accesses_to(self.nest, buffer)
        frees = [a for a in self.nest.accesses if a.op.info.name == "memref.dealloc"]
        if not is_traceable(accesses, self.nest) or any(a.allocation is None for a in frees):
            return False
        old = [access for access in accesses if access not in self.original_of]
        new = [access for access in accesses if keeps_source or access.op not in self.copies]
        statements = {access: number for number, access in enumerate(old)}
        before = tuple(events(old, self.nest.facts))
        pairs = zip(new, events(new, self.nest.facts), strict=True)
        after = tuple([self._as_original(access, event, statements) for access, event in pairs])
        is_fresh = is_undefined_before(buffer, self.source if self.source_is_first else self.target)
        is_dead = self.source_is_first and are_writes_dead(
            buffer, [self.source, self.target], self.target, self.nest.memory
        )
        return keeps_values(before, after, is_fresh, not is_dead)

    def _as_original(self, access: Access, event: Event, statements: dict[Access, int]) -> Event:
        original = self.original_of.get(access)
        if original is None:
            return event._replace(statement=statements[access])
        return event._replace(
            statement=statements[original], iteration=event.iteration[self.depth :]
        )
