"""What the ops inside a root do with their tensors: the facts that no in-place decision changes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from pyopt.ir.core import Block, Operation, Use, Value
from pyopt.ir.shaped import TensorType
from pyopt.spec.interfaces import Cast
from pyopt.transforms.bufferize.context import Context
from pyopt.transforms.bufferize.model import (
    OVERLAPS,
    Access,
    has_tensors,
    is_tensor,
    owner_of,
)
from pyopt.transforms.bufferize.sites import Site

_MAX_ORIGINS: Final = 16


def unknown_access(op: Operation) -> Access:
    """The op may do anything with the operand, and hand its buffer to any value that it defines."""
    defined = op.results + [arg for region in op.regions for arg in region.args]
    return Access(True, True, [value for value in defined if is_tensor(value)], OVERLAPS)


class Flow:
    """With `children`, the other ops that are directly in `root` are left out."""

    def __init__(
        self, root: Operation, context: Context, children: frozenset[Operation] | None
    ) -> None:
        self.root = root
        self.children = children
        self.context = context
        self.sites: dict[Operation, Site] = {}
        self.tensor_sites: list[Site] = []  # children before their parent
        self.accesses: dict[Use, Access] = {}
        self.blends: set[Value] = set()  # choices among so many origins that they stand for them
        self.extents: dict[Block, tuple[int, int]] = {}  # in regions that have several blocks
        self._sources: dict[Value, list[Access]] = {}
        self._read: set[Value] = set()
        self._origins: dict[Value, list[Value]] = {}
        self._undefined: set[Value] = set()
        self._clock = 0
        self.add(root, None)
        for site in self.tensor_sites:  # in this order, no chain is followed for more than a step
            for result in site.op.results:
                if is_tensor(result):
                    self.origins(result)

    def add(self, op: Operation, parent: Site | None) -> None:
        """Take in `op` and the ops inside it."""
        on_tensors = has_tensors(op)
        if not (on_tensors or op.regions):
            return
        site = self.sites[op] = Site(op, parent, self._clock)
        self._clock += 2
        for region in op.regions:
            for block in region.blocks:
                start, child = self._clock, block.first_op
                while child is not None:
                    if parent is not None or self.children is None or child in self.children:
                        self.add(child, site)
                    child = child.next_op
                if len(region.blocks) > 1:
                    self.extents[block] = (start, self._clock)
                    self._clock += 1
        site.end = self._clock
        self._clock += 1
        if on_tensors:
            site.model = self.context.model(op)
            self.tensor_sites.append(site)
            use = op.first_operand
            while use is not None:
                if isinstance(use.value.type, TensorType):
                    self._add_access(site, use)
                use = use.next_operand

    def _add_access(self, site: Site, use: Use) -> None:
        model = site.model
        access = unknown_access(site.op) if model is None else model.access(site.op, use, self)
        access.use = use
        if model is not None and not _is_ranked(use.value):  # its size is unknown, so no copy
            access.pinned = True
        site.accesses.append(access)
        self.accesses[use] = access
        for alias in access.aliases:
            self._sources.setdefault(alias, []).append(access)
        if self.needs_contents(access):
            self._mark_read(use.value)

    def _mark_read(self, value: Value) -> None:
        pending = [value]
        while pending:
            value = pending.pop()
            if value not in self._read:
                self._read.add(value)
                for access in self.sources(value):
                    if not access.writes:
                        pending.append(access.use.value)

    def site_of(self, value: Value) -> Site:
        return self.sites[owner_of(value)]

    def sources(self, value: Value) -> list[Access]:
        """The operands whose buffer `value` may have."""
        return self._sources.get(value) or []

    def is_read(self, value: Value) -> bool:
        """Whether anything reads it, or a view of it."""
        return value in self._read

    def needs_contents(self, access: Access) -> bool:
        """Whether the op reads the operand, or makes a view of it that is read."""
        if access.reads or access.writes:
            return access.reads
        for alias in access.aliases:
            if alias in self._read:
                return True
        return False

    def is_writable(self, value: Value) -> bool:
        site = self.site_of(value)
        return site.model is not None and site.model.is_writable(site.op, value, self)

    def origins(self, value: Value) -> list[Value]:
        """Where its contents may have been written or allocated, looking through views and choices."""
        found = self._origins.get(value)
        if found is None:
            self._origins[value] = [value]  # a graph region may have a cycle
            found = self._origins[value] = self._find_origins(value)
        return found

    def _find_origins(self, value: Value) -> list[Value]:
        site = self.site_of(value)
        if value.producer is None or site.model is None:
            return [value]
        sources = self.sources(value)
        if not sources:
            if not site.model.has_contents(site.op):
                self._undefined.add(value)
            return [value]
        for access in sources:
            if access.writes:
                return [value]
        found = [origin for access in sources for origin in self.origins(access.use.value)]
        if site.op.regions:
            for origin in found:
                if origin not in self._undefined and site.covers(self.site_of(origin)):
                    return [value]
        if len(sources) == 1:
            return found
        found = list(dict.fromkeys(found))
        if len(found) <= _MAX_ORIGINS:
            return found
        self.blends.add(value)
        return [value]

    def definitions(self, value: Value) -> list[Value]:
        """The `origins` whose contents are defined."""
        return [origin for origin in self.origins(value) if origin not in self._undefined]

    def same_tensors(self, start: Use, stop: Callable[[Value], bool]) -> list[Use]:
        """Going back through ops that pass on a whole buffer, the uses of values that `stop` takes."""
        found: list[Use] = []
        seen: set[Value] = set()
        pending = [start]
        while pending:
            use = pending.pop()
            value = use.value
            if value in seen:
                continue
            seen.add(value)
            if stop(value):
                found.append(use)
                continue
            is_cast = isinstance(value.producer, Cast)
            for access in self.sources(value):
                if access.relation != OVERLAPS and (is_cast or access.use.value.type is value.type):
                    pending.append(access.use)
        return found


def _is_ranked(value: Value) -> bool:
    type = value.type
    return isinstance(type, TensorType) and type.ranked
