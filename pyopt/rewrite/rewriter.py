"""A builder that also replaces, moves and erases, and tells its driver of each change."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from mypy_extensions import mypyc_attr

from pyopt.ir.core import Block, Operation, Region, Use, Value, erase_op
from pyopt.spec.builder import Builder

OpT = TypeVar("OpT", bound=Operation)


@mypyc_attr(allow_interpreted_subclasses=True)
class Rewriter(Builder):
    """Patterns make every change through one. A pass without a driver may use a plain `Rewriter()`."""

    def modified(self, op: Operation) -> None:
        """Call after changing `op` in place by other means."""

    def erasing(self, op: Operation) -> None:
        """Called for each op just before it is erased, innermost and last first."""

    def notes(self, topic: object) -> dict[object, Any]:
        """Where a pattern may keep what it found about the effects and the order of ops.

        The greedy driver keeps them for a sweep, or until it changes an op that frees, or places
        one that has effects or a note.
        """
        return {}

    def update(self, op: Operation, **fields: Any) -> None:
        """Set operand groups and properties by name."""
        cast("Any", op).update(**fields)
        self.modified(op)

    def set_use(self, use: Use, value: Value) -> None:
        use.set(value)
        self.modified(use.op)

    def replace_uses(
        self, old: Value, new: Value, where: Callable[[Use], bool] | None = None
    ) -> None:
        for use in old.uses:
            if where is None or where(use):
                self.set_use(use, new)

    def replace(self, op: Operation, new: Operation | Value | Sequence[Value]) -> None:
        values: Sequence[Value]
        values = (
            new.results if isinstance(new, Operation) else [new] if isinstance(new, Value) else new
        )
        assert len(values) == len(op.results), f"wrong number of replacements for {op}"
        for result in op.results:
            self.replace_uses(result, values[result.index])
        self.erase(op)

    def replace_with(self, op: Operation, cls: type[OpT], /, *operands: Any, **fields: Any) -> OpT:
        """Create an op as `op` does, at the insertion point, and put it in the place of `op`."""
        new = self.op(cls, *operands, **fields)
        self.replace(op, new)
        return new

    def erase(self, op: Operation) -> None:
        if self.anchor is op:
            self.anchor = op.next_op
        for region in op.regions[::-1]:
            for block in region.blocks[::-1]:
                self._erase_ops(block)
        self.erasing(op)
        erase_op(op)

    def _erase_ops(self, block: Block) -> None:
        while block.last_op is not None:
            self.erase(block.last_op)

    def erase_block(self, block: Block) -> None:
        self._erase_ops(block)
        block.detach()

    def move(self, op: Operation, block: Block, before: Operation | None) -> None:
        """`before` None is the block's end."""
        if op is not before:
            if self.anchor is op:
                self.anchor = op.next_op
            block.insert(op, before)
        self.inserted(op)

    def move_before(self, op: Operation, anchor: Operation) -> None:
        assert anchor.block is not None
        self.move(op, anchor.block, anchor)

    def move_after(self, op: Operation, anchor: Operation) -> None:
        assert anchor.block is not None
        self.move(op, anchor.block, anchor.next_op)

    def inline_block(self, source: Block, before: Operation, args: Sequence[Value] = ()) -> None:
        """Move the ops of `source`, terminator included, before `before`, and drop the block."""
        assert before.block is not None
        self._splice(source, before.block, before, args)

    def merge_blocks(self, source: Block, target: Block, args: Sequence[Value] = ()) -> None:
        """As `inline_block`, at the end of `target`."""
        self._splice(source, target, None, args)

    def _splice(
        self, source: Block, target: Block, before: Operation | None, args: Sequence[Value]
    ) -> None:
        for arg, value in zip(source.args, args, strict=True):
            self.replace_uses(arg, value)
        for op in source.ops:
            target.insert(op, before)
            self.inserted(op)
        if self.block is source:
            self.block = target
            self.anchor = self.anchor or before
        source.detach()

    def split_block(self, block: Block, before: Operation | None) -> Block:
        """Move `before` and the ops after it to a new block, which follows `block`."""
        region = block.region
        assert region is not None
        rest = Block()
        rest.region = region
        region.blocks.insert(region.position(block) + 1, rest)
        while before is not None:
            op, before = before, before.next_op
            rest.insert(op)
            self.inserted(op)
            if op is self.anchor:
                self.block = rest
        return rest

    def inline_region(self, source: Region, target: Region, before: Block | None = None) -> None:
        target.take_blocks(source, before)
