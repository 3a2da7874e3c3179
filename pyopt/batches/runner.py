"""Takes each batch through the passes, and prints it."""

from collections.abc import Callable
from functools import partial
from itertools import groupby
from typing import Any, NamedTuple

from pyopt.batches.plan import Batch
from pyopt.batches.sources import Ops, has_body
from pyopt.batches.workers import run_tasks
from pyopt.ir.batching import Abandoned, CurrentBatch, Request, current_batch
from pyopt.ir.clone import clone_op
from pyopt.ir.core import NO_ATTRS, Block, Operation, create_op, is_self_contained
from pyopt.ir.diagnostics import Diagnostic, handling
from pyopt.ir.locations import UNKNOWN_LOC
from pyopt.ir.numbered_names import TAG_START
from pyopt.ir.symbols import symbol_name
from pyopt.ir.teardown import tear_down
from pyopt.passes.manager import PassManager
from pyopt.passes.pipeline import Pass, Pipeline
from pyopt.printer.options import PrintOptions
from pyopt.printer.segments import Frame, Segment, SegmentPrinter, frame_of
from pyopt.spec.functions import FunctionLike
from pyopt.spec.op import unregistered_op
from pyopt.spec.verifier import verify

_MOST_COPIED = 150_000
_GROWTH = 2
"""Workers end up with copies of the ops that are in memory, which doubles the peak. Past `_MOST_COPIED`
ops, that is accepted only if the passes make `_GROWTH` times as many, and so would need it anyway.
"""

Addition = tuple[str, int, bool, Segment, Segment]
"""A symbol that a pass put at one end of the module: its name, the number of that step, whether it
has a body, its text, and the text on which other batches' copies must agree.
"""

Part = tuple[str, bool, Segment, Segment]
"""A helper's name, whether its last copy is the one to keep, and its two texts. Other ops have no name."""

Describe = Callable[[Diagnostic], object]
"""Gives a message that `marshal` can carry."""


class Result(NamedTuple):
    frame: Frame | None  # if the passes changed the module's attributes or location
    front: list[Addition]
    body: list[Part]
    back: list[Addition]
    new_names: list[str]  # of the symbols in `body` that were not there before, but for helpers
    requests: list[Request]
    messages: list[tuple[int, object]]  # each with the number of its step


class Runner:
    """A batch's module reads: additions, fence, borrowed ops, fence, its own ops, fence, additions."""

    def __init__(
        self,
        ops: Ops,
        steps: list[Pass | Pipeline],
        manager: PassManager,
        options: PrintOptions,
        describe: Describe,
    ) -> None:
        self.ops = ops
        self.steps = steps
        self.manager = manager
        self.options = options
        self.describe = describe
        self.printer = SegmentPrinter(options, is_shared=True)

    def run_all(self, batches: list[Batch]) -> list[Result]:
        """The one that borrows most goes first, as it is the likeliest to need the whole module."""
        order = list(range(len(batches)))
        if order:
            order.insert(0, order.pop(max(order, key=lambda n: len(batches[n].borrowed))))

        def task(turn: int) -> tuple[object, ...]:
            return tuple(self._run(order[turn], batches[order[turn]], order[turn] > turn))

        def all_grow(sample: list[Any]) -> bool:
            return all(
                sum(part[2][0].count("\n") for part in Result(*result).body)
                > _GROWTH * self.ops.held(batches[number].first, batches[number].end)
                for number, result in zip(order, sample, strict=False)
            )

        is_large = self.ops.held(0, len(self.ops.entries)) > _MOST_COPIED
        done = run_tasks(task, len(order), all_grow if is_large else None)
        return [Result(*result) for _, result in sorted(zip(order, done, strict=True))]

    def _run(self, number: int, batch: Batch, out_of_turn: bool) -> Result:
        module = clone_op(self.ops.shell, {}, False)
        block = module.regions[0].insert(Block())
        borrowed = [self.ops.borrow(number) for number in batch.borrowed]
        current = CurrentBatch(number, module, borrowed)
        lenders = [self.ops.entries[number] for number in batch.borrowed]
        current.stand_ins = {entry.name for entry in lenders if not entry.is_leaf}
        messages: list[tuple[int, object]] = []
        first, middle, last = _fence(), _fence(), _fence()
        with handling(partial(self._note, current, messages)):
            own = _self_contained(self.ops.take(batch.first, batch.end))
            for op in first, *borrowed, middle, *own, last:
                block.insert(op)
            added_by = self._transform(current, first, last)
        own = _between(middle.next_op, last)
        known = {entry.name for entry in self.ops.entries[batch.first : batch.end]}
        known.update(current.helpers)
        printer = SegmentPrinter(self.options, is_shared=True) if out_of_turn else self.printer
        result = Result(
            None if _is_alike(module, self.ops.shell) else frame_of(module, self.options),
            [self._addition(op, added_by) for op in _between(block.first_op, first)],
            self._parts(own, current.helpers, printer),
            [self._addition(op, added_by) for op in _between(last.next_op, None)],
            [name for name in map(symbol_name, own) if name is not None and name not in known],
            current.requests,
            messages,
        )
        if len(result.front) + len(result.back) < len(added_by):  # erased, so its place is lost
            raise Abandoned
        tear_down(module)
        return result

    def _transform(
        self, current: CurrentBatch, first: Operation, last: Operation
    ) -> dict[str | None, int]:
        """Returns the step that added each symbol outside the fences."""
        module, block = current.module, current.module.regions[0].entry
        if not self.ops.are_verified:
            verify(module)
        added_by: dict[str | None, int] = {}
        token = current_batch.set(current)
        try:
            for current.step, step in enumerate(self.steps):
                self.manager.run_step(step, module)
                for op in _between(block.first_op, first) + _between(last.next_op, None):
                    added_by.setdefault(symbol_name(op), current.step)
        finally:
            current_batch.reset(token)
        if self.steps and not self.manager.verify_each:
            verify(module)
        return added_by

    def _note(
        self, current: CurrentBatch, messages: list[tuple[int, object]], diagnostic: Diagnostic
    ) -> None:
        """One about the module, a copy, or no op at all, would come from other batches too."""
        message = self.describe(diagnostic)
        shared = [UNKNOWN_LOC, *[op.loc for op in (current.module, *current.borrowed)]]
        if diagnostic.location in shared or TAG_START in str(message):
            raise Abandoned
        messages.append((current.step, message))

    def _parts(
        self, ops: list[Operation], helpers: dict[str, bool], usual: SegmentPrinter
    ) -> list[Part]:
        parts: list[Part] = []
        for name, group in groupby(ops, lambda op: _name(op) if _name(op) in helpers else ""):
            if name:
                parts.append((name, helpers[name], *self._texts_of_copy(list(group))))
            else:
                parts += [("", False, segment, segment) for segment in usual.consume(list(group))]
        return parts

    def _texts_of_copy(self, ops: list[Operation]) -> tuple[Segment, Segment]:
        """It has a printer to itself, as the aliases that it meets may be dropped with it.

        Copies may differ in their locations, which are their first user's, but not in what is elided.
        """
        text = SegmentPrinter(self.options).ops(ops)
        is_plain = not self.options.debug_info and self.options.elide_elements_above < 0
        return text, text if is_plain else SegmentPrinter(PrintOptions()).ops(ops)

    def _addition(self, op: Operation, added_by: dict[str | None, int]) -> Addition:
        name = _name(op)
        # Two batches' functions of one name are one function. That need not be so of globals.
        if not isinstance(op, FunctionLike) and TAG_START not in name:
            raise Abandoned
        return name, added_by[name], has_body(op), *self._texts_of_copy([op])


def _is_alike(one: Operation, other: Operation) -> bool:
    return (one.attrs, one.origin, one.offset) == (other.attrs, other.origin, other.offset)


def _name(op: Operation) -> str:
    return symbol_name(op) or ""


def _fence() -> Operation:
    """No pass moves or erases an unknown op."""
    return create_op(unregistered_op("pyopt.fence"), [], [], NO_ATTRS, (), (), UNKNOWN_LOC, 0)


def _between(op: Operation | None, end: Operation | None) -> list[Operation]:
    ops: list[Operation] = []
    while op is not None and op is not end:
        ops.append(op)
        op = op.next_op
    return ops


def _self_contained(ops: list[Operation]) -> list[Operation]:
    if not all(map(is_self_contained, ops)):
        raise Abandoned
    return ops
