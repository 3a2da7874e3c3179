"""Sets of tensors that may share a buffer, each with the reads and in-place writes of that buffer.

No set has a conflict within it, so a merge checks only pairs from different sets: the accesses of
the smaller set against those of the larger that overlap them.
"""

from __future__ import annotations

from collections import deque

from pyopt.ir.core import Use, Value
from pyopt.spec.interfaces import Call
from pyopt.transforms.bufferize.conflicts import Conflict, Conflicts
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import Access
from pyopt.transforms.bufferize.spans import Span, Spans


class AliasSet:
    def __init__(self, value: Value) -> None:
        self.first = value
        self.merged: deque[Value] | None = None
        self.weight = 1
        self.reads = Spans()
        self.writes = Spans()
        self.any_read: Use | None = None  # even of undefined contents
        self.read_only: Value | None = None
        self.returned_constant: Value | None = None  # read-only, though mlir-opt does not know it
        self.true_write: Use | None = None
        self.race: Conflict | None = None  # a write that is safe only while nothing reads

    @property
    def members(self) -> deque[Value]:
        if self.merged is None:
            self.merged = deque([self.first])
        return self.merged


class AliasSets:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.conflicts = Conflicts(flow)
        self.sets: dict[Value, AliasSet] = {}

    def of(self, value: Value) -> AliasSet:
        found = self.sets.get(value)
        if found is None:
            found = self.sets[value] = self._singleton(value)
        return found

    def _singleton(self, value: Value) -> AliasSet:
        flow = self.flow
        group = AliasSet(value)
        if not flow.is_writable(value):
            if isinstance(value.producer, Call) and flow.site_of(value).model is not None:
                group.returned_constant = value
            else:
                group.read_only = value
        use = value.first_use
        while use is not None:
            access = flow.accesses.get(use)  # None for a copy that was added afterwards
            if access is not None and flow.needs_contents(access):
                group.any_read = use
                span = self.conflicts.read_span(access, flow.sites[use.op])
                if span.definitions:
                    group.reads.all.append(span)
                    group.weight += 1
            use = use.next_use
        return group

    def merge(self, first: Value, second: Value) -> None:
        """The members of the set of `first` stay first."""
        head, tail = self.of(first), self.of(second)
        if head is tail:
            return
        if head.weight >= tail.weight:
            kept, lost = head, tail
            kept.members.extend(lost.members)
        else:
            kept, lost = tail, head
            kept.members.extendleft(reversed(lost.members))
        for member in lost.members:
            self.sets[member] = kept
        kept.weight += lost.weight
        kept.reads.all.extend(lost.reads.all)
        kept.writes.all.extend(lost.writes.all)
        kept.any_read = kept.any_read or lost.any_read
        kept.read_only = kept.read_only or lost.read_only
        kept.returned_constant = kept.returned_constant or lost.returned_constant
        kept.true_write = kept.true_write or lost.true_write
        kept.race = kept.race or lost.race

    def take_in_place(self, access: Access) -> None:
        access.in_place = True
        value = access.use.value
        if access.writes:
            group = self.of(value)
            group.writes.all.append(Span(access, self.flow.sites[access.use.op]))
            group.weight += 1
            if not access.nominal:
                group.true_write = access.use
            group.race = group.race or self._race(access)
        for alias in access.aliases:
            self.merge(alias, value)

    def joined_by(self, access: Access) -> list[AliasSet]:
        """The sets that become one if the operand is in place."""
        groups = [self.of(access.use.value)]
        for alias in access.aliases:
            group = self.of(alias)
            if group not in groups:
                groups.append(group)
        return groups

    def _race(self, write: Access) -> Conflict | None:
        if not self.flow.context.options.check_parallel_regions:
            return None
        origin = self.conflicts.shared_origin(write, self.flow.sites[write.use.op])
        return None if origin is None else Conflict(write.use, origin, None, True)

    def read_only_conflict(self, groups: list[AliasSet], write: Access | None) -> Conflict | None:
        """`write` is one to add to those of the sets."""
        written = None if write is None else write.use
        true_write = None if write is None or write.nominal else write.use
        read_only: Value | None = None
        constant: Value | None = None
        for group in groups:
            read_only, constant = read_only or group.read_only, constant or group.returned_constant
            true_write = true_write or group.true_write
            if written is None and group.writes.all:
                written = group.writes.all[0].access.use
        if written is not None and read_only is not None:
            return Conflict(written, read_only, None)
        if true_write is not None and constant is not None:
            return Conflict(true_write, constant, None)
        return None

    def race_conflict(self, groups: list[AliasSet], write: Access | None) -> Conflict | None:
        race = None if write is None else self._race(write)
        read: Use | None = None
        for group in groups:
            race, read = race or group.race, read or group.any_read
        if race is None or read is None:
            return None
        return Conflict(race.write, race.value, read, True)

    def conflict_across(self, groups: list[AliasSet], write: Access | None) -> Conflict | None:
        if write is not None:
            span = Span(write, self.flow.sites[write.use.op])
            for group in groups:
                conflict = self._against_reads(span, group)
                if conflict is not None:
                    return conflict
        for position in range(1, len(groups)):
            for earlier in range(position):
                conflict = self.conflict_between(groups[earlier], groups[position])
                if conflict is not None:
                    return conflict
        return None

    def conflict_between(self, small: AliasSet, large: AliasSet) -> Conflict | None:
        if small.weight > large.weight:
            small, large = large, small
        for write in small.writes.all:
            conflict = self._against_reads(write, large)
            if conflict is not None:
                return conflict
        if large.writes.all:
            for read in small.reads.all:
                for write in large.writes.overlapping(read):
                    conflict = self.conflicts.between(read, write)
                    if conflict is not None:
                        return conflict
        return None

    def _against_reads(self, write: Span, group: AliasSet) -> Conflict | None:
        for read in group.reads.overlapping(write):
            conflict = self.conflicts.between(read, write)
            if conflict is not None:
                return conflict
        return None
