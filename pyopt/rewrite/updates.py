"""Looking back along a chain of partial updates, past those that are elsewhere.

    %1 = insert %a into %0[0]
    %2 = insert %b into %1[1]
    %3 = insert %c into %2[2]     element 0 of %3 is that of %1

Each link keeps a jump to an earlier one and a box around all that it jumps over. The jumps are
skew-binary, so a chain that sweeps over its elements is passed in logarithmic time. Where the
places are scattered, one box is too coarse, so a long jump that is often in doubt gets an index of them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, final

from pyopt.ir.core import Operation, Value, forget_summaries
from pyopt.ir.edits import UseWatcher
from pyopt.rewrite.boxes import Box, BoxIndex, all_miss, are_apart, around, index_of
from pyopt.rewrite.rewriter import Rewriter

_NEAR: Final = 8  # links that are looked at one by one, as most chains are no longer
_INDEXED_SPAN: Final = 15  # the shortest jump that gets an index


@final
class _Run:
    """That no link of one jump has a second use. It holds until it, or a part of it, is broken."""

    def __init__(self, oldest: Operation | None) -> None:
        self.oldest = oldest  # None if all are bypassed
        self.holds = True
        self.whole: _Run | None = None  # that it is a part of


def _break(run: _Run | None) -> None:
    while run is not None and run.holds:
        run.holds = False
        run = run.whole


@final
class _Link(UseWatcher):
    """The summary of an update. `reach` holds it and the `span - 1` before it, down to `jump`."""

    def __init__(self, op: Operation, kind: object, box: Box, start: Value, last: _Link | None):
        self.result: Value | None = op.results[0]  # None once it is bypassed
        self.kind = kind
        self.box = box
        self.start = start  # what the first of this kind updates
        self.previous = last
        self.jump = last
        self.depth: int = 1 if last is None else last.depth + 1
        self.span = 1
        self.reach = box
        self.index: BoxIndex | None = None
        self.doubts = 0  # searches that `reach` did not settle
        self.run: _Run | None = None
        self.sought: Box | None = None  # the last search from here, which each sweep repeats
        self.found: _Link | None = None
        if last is not None and last.jump is not None and last.span == last.jump.span:
            self.jump = last.jump.jump
            self.span = 2 * last.span + 1
            self.reach = around(box, around(last.reach, last.jump.reach))

    def newest_near(self, box: Box) -> _Link | None:
        """The first that is not elsewhere, going back from this one, which is not bypassed."""
        if not are_apart(self.box, box):
            return self
        link = self.found if box == self.sought else self.previous
        while link is not None:
            if link.result is not None and not are_apart(link.box, box):
                break
            link = link.jump if link.misses(box) else link.previous
        self.sought, self.found = box, link
        return link

    def misses(self, box: Box) -> bool:
        """Whether all that it jumps over is known to be elsewhere."""
        if are_apart(self.reach, box):
            return True
        self.doubts += 1
        if self.doubts == _NEAR and self.span >= _INDEXED_SPAN:
            boxes: list[Box] = []
            link: _Link | None = self
            while link is not None and link is not self.jump:
                boxes.append(link.box)
                link = link.previous
            self.index = index_of(boxes)
        return all_miss(self.index, box)

    def gained_use(self) -> None:
        _break(self.run)

    def unshared(self) -> _Run | None:
        """None if one of those that it jumps over has a second use."""
        if self.run is not None and self.run.holds:
            return self.run
        if self.result is not None and not self.result.has_one_use:
            return None
        run = _Run(None if self.result is None else self.result.producer)
        half = self.previous
        while half is not None and half is not self.jump:
            part = half.unshared()
            if part is None:
                return None
            _break(part.whole)
            part.whole = run
            run.oldest = part.oldest or run.oldest
            half = half.jump
        self.run = run
        return run


@final
class Updates:
    """Ops of class `cls`, which give operand `base` with a part replaced.

    `place` gives an op's kind, such as the type of the part, and a box around the part. It may
    read the op's attributes, its constant operands, and types that no pass changes in place.
    """

    def __init__(self, cls: type, base: int, place: Callable[[Any], tuple[object, Box]]) -> None:
        self.cls = cls
        self.base = base
        self.place = place

    def past_others(self, value: Value, kind: object, box: Box) -> Value:
        """`value` as it was before its last updates of that kind that miss the box."""
        for _ in range(_NEAR):
            op = value.producer
            if op is None or not isinstance(op, self.cls):
                return value
            if op.summary is not None:
                break
            own_kind, own_box = self.place(op)
            if own_kind != kind or not are_apart(own_box, box):
                return value
            value = op.operands[self.base]
        last = self._summarized(value)
        if last is None or last.kind != kind:
            return value
        link = last.newest_near(box)
        return last.start if link is None or link.result is None else link.result

    def _summarized(self, value: Value) -> _Link | None:
        missing: dict[Operation, None] = {}
        op = value.producer
        while op is not None and isinstance(op, self.cls) and op.summary is None:
            if op in missing:
                return None  # a cycle, as a graph region allows
            missing[op] = None
            op = op.operands[self.base].producer
        link = _link_of(op) if isinstance(op, self.cls) else None
        for new in reversed(missing):
            kind, box = self.place(new)
            last = link if link is not None and link.kind == kind else None
            start = new.operands[self.base] if last is None else last.start
            link = new.summary = _Link(new, kind, box, start, last)
        return link

    def sole_heir(self, op: Operation, earlier: Operation) -> Operation | None:
        """The update after `earlier` in the chain of `op`, unless one between has another use.

        `earlier` is where `past_others` stopped.
        """
        while True:
            base = op.operands[self.base]
            assert base.producer is not None
            link = _link_of(base.producer)
            if base.producer is earlier:
                return op
            if link is not None:
                break
            if not base.has_one_use:
                return None
            op = base.producer
        end = _link_of(earlier)
        floor = end.depth if end is not None and end.kind == link.kind else 0
        while link is not None and link.depth > floor:
            if link.depth - link.span >= floor:
                run = link.unshared()
                if run is None:
                    return None
                op, link = run.oldest or op, link.jump
            elif link.result is None:
                link = link.previous
            elif link.result.has_one_use:
                op, link = link.result.producer or op, link.previous
            else:
                return None
        return op

    def bypass(self, rw: Rewriter, op: Operation) -> None:
        """Have `op` update what the update before it does. Those after it keep their summaries."""
        use = op.operand_uses[self.base]
        earlier = use.value.producer
        assert earlier is not None
        own, dropped = _link_of(op), _link_of(earlier)
        if own is None or dropped is None or own.kind != dropped.kind:
            own = None
        else:
            op.summary = dropped.result = None
            _break(dropped.run)
            forget_summaries([earlier])
        rw.set_use(use, earlier.operands[self.base])
        op.summary = own


def _link_of(op: Operation | None) -> _Link | None:
    summary = None if op is None else op.summary
    return summary if isinstance(summary, _Link) else None
