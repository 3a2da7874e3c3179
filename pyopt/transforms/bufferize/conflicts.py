"""Whether a write may destroy what a read needs, if the two share a buffer.

%1 = linalg.fill ... outs(%0)      the definition
%2 = tensor.insert %x into %1[%i]  the write
%3 = tensor.extract %1[%j]         the read, which must not see %x
"""

from __future__ import annotations

from typing import Final

from pyopt.ir.core import Block, Operation, Use, Value
from pyopt.ir.reports import place_of
from pyopt.spec.interfaces import Loop
from pyopt.spec.mixed import constant_of
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import Access, Insertion, owner_of
from pyopt.transforms.bufferize.sites import (
    ControlFlow,
    Site,
    are_exclusive,
    block_in,
    has_branches,
    parallel_around,
)
from pyopt.transforms.bufferize.spans import Span

_FEW_BLOCKS: Final = 64


class Conflict:
    """Why an operand is not in place: `write` would destroy `value`.

    Without `read`, the value is read-only. With `is_race`, parallel iterations would share it.
    """

    def __init__(self, write: Use, value: Value, read: Use | None, is_race: bool = False) -> None:
        self.write = write
        self.value = value
        self.read = read
        self.is_race = is_race

    def describe(self) -> str:
        write = _describe(self.write.op)
        if self.read is None:
            return (
                f"{write} would write to a read-only tensor from {_describe(owner_of(self.value))}"
            )
        read = _describe(self.read.op)
        if self.is_race:
            return f"parallel iterations of {write} would write to one buffer, which {read} reads"
        return f"{write} would overwrite what {read} reads"


def _describe(op: Operation) -> str:
    return f"'{op.info.name}' at {place_of(op)}"


class Conflicts:
    def __init__(self, flow: Flow) -> None:
        self.flow = flow
        self.control = ControlFlow()

    def read_span(self, access: Access, site: Site) -> Span:
        """No write outside the span can conflict with the read. An undefined value has none to fear."""
        span = Span(access, site, self.flow.definitions(access.use.value))
        for definition in span.definitions:
            origin = self.flow.site_of(definition)
            home = definition.block
            is_in_branches = definition.producer is None and has_branches(home)
            span.low = min(span.low, self.flow.extents[home][0] if is_in_branches else origin.start)
            inner = site
            while inner.op.block is not home and inner.parent is not None:
                outer = inner.parent
                if inner.block.region is home.region:
                    span.low = min(span.low, self._detours(home)[0])
                    span.high = max(span.high, self._detours(inner.block)[1])
                    break
                if outer.repeats() or has_branches(inner.block):
                    span.high = max(span.high, outer.end)
                inner = outer
            if definition.producer is not None and self.flow.context.options.like_mlir_opt:
                self._cover_other_blocks(span, origin)
        return span

    def _cover_other_blocks(self, span: Span, origin: Site) -> None:
        """mlir-opt also fears a write in a block that the read's own does not dominate."""
        around: Site | None = origin if self.flow.extents else None
        while around is not None and around.parent is not None:
            if has_branches(around.block):
                low, high = self._detours(around.block)
                span.low, span.high = min(span.low, low), max(span.high, high)
            around = around.parent

    def _detours(self, block: Block) -> tuple[int, int]:
        """The stretch that control may cross on its way to, or from, a block.

        mlir-opt fears a write in any block. That is matched in small regions, and costs too much
        time in large ones.
        """
        assert block.region is not None
        blocks = block.region.blocks
        is_small = len(blocks) <= _FEW_BLOCKS
        first, last = (blocks[0], blocks[-1]) if is_small else self.control.cycle_around(block)
        return self.flow.extents[first][0], self.flow.extents[last][1]

    def shared_origin(self, access: Access, site: Site) -> Value | None:
        """A tensor from outside the parallel loop around a write, if the write goes to one."""
        loop = parallel_around(site.parent)
        if loop is not None:
            for origin in self.flow.origins(access.use.value):
                if origin in self.flow.blends:
                    return origin
                owner = self.flow.site_of(origin)
                if parallel_around(owner if origin.producer is None else owner.parent) is not loop:
                    return origin
        return None

    def between(self, read: Span, write: Span) -> Conflict | None:
        repeating = self._repeating_both(read, write.site)
        if repeating is None and self._is_harmless_once(read, write):
            return None
        for definition in read.definitions:
            if self._may_follow(write, definition, read.site):
                if self._touch_different_parts(read, write, repeating):
                    return None
                return Conflict(write.access.use, definition, read.access.use)
        return None

    def _repeating_both(self, read: Span, write: Site) -> Site | None:
        """The outermost op that may run the read again after the write, with no new definition."""
        found: Site | None = None
        for definition in read.definitions:
            home = definition.block
            inner = read.site
            while inner.parent is not None:
                outer, block = inner.parent, inner.block
                is_home = block.region is home.region
                if outer.covers(write) and (found is None or outer.start < found.start):
                    if (self._repeats_write(outer, write) and not is_home) or (
                        has_branches(block) and self._cycles(block, write, home)
                    ):
                        found = outer
                if is_home:
                    break
                inner = outer
        return found

    def _repeats_write(self, loop: Site, write: Site) -> bool:
        """An unknown op only seems to write. mlir-opt sees that repeated in the loops that it knows."""
        is_known = loop.op.info.dialect == "scf" and self.flow.context.options.allows(loop.op)
        return loop.repeats() and (is_known or write.model is not None)

    def _cycles(self, block: Block, write: Site, home: Block) -> bool:
        other = block_in(block.region, write)
        if other is None or block is home or not self.control.may_repeat(block):
            return False
        return self.control.leads_to(block, other, home) and self.control.leads_to(
            other, block, home
        )

    def _is_harmless_once(self, read: Span, write: Span) -> bool:
        """Of a read and a write that each run at most once after the definition."""
        site = read.site
        if site is not write.site:
            return self.control.precedes(site, write.site) or are_exclusive(site, write.site)
        first, second = read.access.use, write.access.use
        if first is second:
            return True
        if site.model is None or not site.model.is_elementwise(site.op, first, second):
            return False
        return self._comes_from(first, second.value) or self._comes_from(second, first.value)

    def _comes_from(self, use: Use, earlier: Value) -> bool:
        flow = self.flow
        start = flow.site_of(earlier).start
        ends = flow.same_tensors(use, lambda v: v is earlier or flow.site_of(v).end < start)
        return any(end.value is earlier for end in ends)

    def _may_follow(self, write: Span, definition: Value, read: Site) -> bool:
        """Whether the write is another than the definition, and may run after it."""
        aliases = write.access.aliases
        if len(aliases) == 1 and aliases[0] is definition:
            return False
        if definition.producer is None:
            home = definition.block
            block = block_in(home.region, write.site)
            if block is None or block is home:
                return block is home
            target = block_in(home.region, read)
            if target is None or target is home:
                return False
            return block is target or self.control.leads_to(block, target, home)
        origin = self.flow.site_of(definition)
        if origin is not write.site and origin.covers(write.site):
            # A loop's own writes go to its block arguments. This one bypasses them.
            return isinstance(origin.op, Loop) and origin.model is not None
        return not self.control.precedes(write.site, origin)

    def _touch_different_parts(self, read: Span, write: Span, repeating: Site | None) -> bool:
        """A slice that is taken out, updated and put back needs no copy:

        %s = tensor.extract_slice %t[%i]
        %u = linalg.fill ... outs(%s)           writes only the slice
        %r = tensor.insert_slice %u into %t[%i] reads only the rest of %t, and copies %u onto itself
        """
        read_use, write_use = read.access.use, write.access.use
        insertion = _insertion(read.site)
        if insertion is not None and read_use is insertion.dest:
            stays = repeating is None or self._is_fixed_in(repeating, insertion)
            if stays and self._is_within_target(write_use.value, insertion):
                return True
        insertion = _insertion(write.site)
        if insertion is None or write_use is not insertion.dest:
            return False
        source = insertion.source.value
        return read_use.value is source and self._is_within_target(source, insertion)

    def _is_fixed_in(self, loop: Site, insertion: Insertion) -> bool:
        """Whether every iteration overwrites the same part."""
        bounds = insertion.target_operands()[1:]
        return all(constant_of(v) is not None or not loop.op.defines(v) for v in bounds)

    def _is_within_target(self, value: Value, insertion: Insertion) -> bool:
        """Whether every way back from `value` ends at the part that the insertion overwrites."""
        flow = self.flow
        start = flow.site_of(insertion.dest.value).start
        seen = {value}
        pending = [value]
        while pending:
            value = pending.pop()
            if insertion.is_target(value):
                continue
            site, sources = flow.site_of(value), flow.sources(value)
            if site.model is None or not sources or site.end < start:
                return False
            for access in sources:
                if access.use.value not in seen:
                    seen.add(access.use.value)
                    pending.append(access.use.value)
        return True


def _insertion(site: Site) -> Insertion | None:
    return None if site.model is None else site.model.insertion(site.op)
