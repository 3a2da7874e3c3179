"""Looking back along a chain of partial updates, past those that are elsewhere.

    %1 = insert %a into %0[0]
    %2 = insert %b into %1[1]
    %3 = insert %c into %2[2]     element 0 of %3 is that of %1

Each link keeps a jump to an earlier one and a box around all that it jumps over. The jumps are
skew-binary, so a chain that sweeps over its elements is passed in logarithmic time. Where the
places are scattered, one box is too coarse, so a long jump that is often in doubt gets a tree of them.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final, final

from pyopt.ir.core import Operation, Value
from pyopt.rewrite.boxes import Box, BoxTree, are_apart, around
from pyopt.rewrite.rewriter import Rewriter

_NEAR: Final = 8  # links that are looked at one by one, as most chains are no longer
_TREE_SPAN: Final = 63  # the shortest jump that gets a tree


@final
class _Link:
    """The summary of an update. `reach` holds it and the `span - 1` before it, down to `jump`."""

    def __init__(self, op: Operation, kind: object, box: Box, start: Value, last: _Link | None):
        self.result: Value | None = op.results[0]  # None once it is bypassed
        self.kind = kind
        self.box = box
        self.start = start  # what the first of this kind updates
        self.previous = last
        self.jump = last
        self.span = 1
        self.reach = box
        self.tree: BoxTree | None = None
        self.doubts = 0  # searches that `reach` did not settle
        if last is not None and last.jump is not None and last.span == last.jump.span:
            self.jump = last.jump.jump
            self.span = 2 * last.span + 1
            self.reach = around(box, around(last.reach, last.jump.reach))

    def misses(self, box: Box) -> bool:
        """Whether all that it jumps over is known to be elsewhere."""
        if are_apart(self.reach, box):
            return True
        if self.tree is None:
            self.doubts += 1
            if self.span < _TREE_SPAN or self.doubts < _NEAR:
                return False
            boxes: list[Box] = []
            link: _Link | None = self
            while link is not None and link is not self.jump:
                boxes.append(link.box)
                link = link.previous
            self.tree = BoxTree.of(boxes)
        return self.tree.misses(box)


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
        link: _Link | None = last
        while link is not None:
            if link.misses(box):
                link = link.jump
            elif link.result is None or are_apart(link.box, box):
                link = link.previous
            else:
                return link.result
        return last.start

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

    def sole_heir(self, rw: Rewriter, op: Operation, earlier: Operation) -> Operation | None:
        """The update after `earlier` in the chain of `op`, unless one between has another use."""
        shared = rw.notes(self)  # for an op, a link before it that had another use
        passed = [op]
        while True:
            link = passed[-1].operands[self.base].producer
            assert link is not None
            if link is earlier:
                return passed[-1]
            known: Operation | None = shared.get(link)
            if known is not None and _has_other_uses(known) and known.block is earlier.block:
                link = known if earlier.is_before(known) else link
            if _has_other_uses(link):
                for each in passed:
                    shared[each] = link
                return None
            passed.append(link)

    def bypass(self, rw: Rewriter, op: Operation) -> None:
        """Have `op` update what the update before it does. The rest keep their summaries."""
        use = op.operand_uses[self.base]
        earlier = use.value.producer
        assert earlier is not None
        own, dropped = _link_of(op), _link_of(earlier)
        if own is None or dropped is None or own.kind != dropped.kind or not use.value.has_one_use:
            own = None
        else:
            op.summary = earlier.summary = dropped.result = None
        rw.set_use(use, earlier.operands[self.base])
        op.summary = own


def _has_other_uses(op: Operation) -> bool:
    return not op.results[0].has_one_use


def _link_of(op: Operation | None) -> _Link | None:
    summary = None if op is None else op.summary
    return summary if isinstance(summary, _Link) else None
