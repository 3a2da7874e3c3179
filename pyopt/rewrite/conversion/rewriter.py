"""The rewriter that conversion patterns use."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from mypy_extensions import mypyc_attr

from pyopt.ir.attribute import Type
from pyopt.ir.core import Block, BlockArgument, Operation, Region, Use, Value, erase_op
from pyopt.rewrite.conversion.mapping import ValueMapping
from pyopt.rewrite.conversion.type_converter import TypeConverter
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.op_table import OpTable

ConversionPattern = Callable[[Any, Any], bool]
"""`pattern(op, rw)`, as a Pattern, but `rw` is the Conversion."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Conversion(Rewriter):
    """Replacing and erasing take effect when the whole conversion ends.

    Until then the old ops stay in place with their old operands, so patterns and folds can still
    read them. `converted` and `expanded` give the new values.

    The operands of an op are converted before its `patterns` run. `rewrites` are ordinary patterns,
    which run after those and ask for nothing.
    """

    def __init__(
        self,
        converter: TypeConverter | None = None,
        patterns: OpTable[ConversionPattern] | None = None,
        rewrites: OpTable[ConversionPattern] | None = None,
    ) -> None:
        super().__init__()
        self.converter = converter or TypeConverter()
        self.patterns = patterns or OpTable()
        self.rewrites = rewrites or OpTable()
        self.mapping = ValueMapping()
        self.replaced: set[Operation] = set()  # with the ops inside them
        self.replacements: list[Operation | Value] = []
        self.touched: list[Operation] = []  # changed in place
        self.created: list[Operation] = []
        self.lasting_changes = 0  # those that cannot be undone
        self._moving = False

    def patterns_for(self, op: Operation) -> list[ConversionPattern]:
        return self.patterns.all_for(op)

    def rewrites_for(self, op: Operation) -> list[ConversionPattern]:
        return self.rewrites.all_for(op)

    # New values

    def expanded(self, value: Value) -> list[Value]:
        """What stands for `value` in the new types: any number of values."""
        values = remap(self, value)
        assert values is not None, f"{value.type} has no conversion"
        return values

    def converted(self, value: Value) -> Value:
        """`expanded`, for a type that becomes one type."""
        values = remap(self, value)
        assert values is not None, f"{value.type} has no conversion"
        assert len(values) == 1
        return values[0]

    def converted_all(self, values: Iterable[Value]) -> list[Value]:
        """`expanded` of each, flattened."""
        return [new for value in values for new in self.expanded(value)]

    def replacement(self, value: Value) -> list[Value]:
        """What `value` has been replaced by, or itself, with no cast."""
        return self.mapping.latest(value, False)

    # Changes

    def replace(self, op: Operation, new: Operation | Value | Sequence[Value]) -> None:
        """The new values may have other types."""
        if isinstance(new, Value):
            self.replace_groups(op, [[new]])
        else:
            values = new.results if isinstance(new, Operation) else new
            self.replace_groups(op, [[value] for value in values])

    def replace_groups(self, op: Operation, groups: Sequence[Sequence[Value]]) -> None:
        """Any number of values for each result."""
        assert len(groups) == len(op.results), f"wrong number of replacements for {op}"
        for result in op.results:
            _map(self.mapping, result, list(groups[result.index]))
        self.replacements.append(op)
        self.replaced.add(op)
        if op.regions:
            self.replaced.update(op.walk())

    def erase(self, op: Operation) -> None:
        self.replace_groups(op, [[] for _ in op.results])

    def replace_uses(
        self, old: Value, new: Value, where: Callable[[Use], bool] | None = None
    ) -> None:
        if where is not None:
            super().replace_uses(old, new, where)
        elif old is not new:
            self.mapping.map(old, [new])
            self.replacements.append(old)

    def convert_block(self, block: Block, groups: Sequence[Sequence[Type]] | None = None) -> bool:
        """Give each argument the types of its group, by default the converter's. False if it has none."""
        if groups is None:
            if self.converter.convert_all(block.arg_types) is None:
                return False
            groups = [self.converter.expand(arg.type) or [] for arg in block.args]
        old = block.args
        if all(list(groups[arg.index]) == [arg.type] for arg in old):
            return True
        self.lasting_changes += 1
        block.set_args([])
        for arg in old:
            assert isinstance(arg, BlockArgument)
            new = [block.add_arg(type, arg.origin, arg.offset) for type in groups[arg.index]]
            _map(self.mapping, arg, new)
            self.replacements.append(arg)
        return True

    def convert_region(self, region: Region) -> bool:
        """`convert_block` on each block, the entry last."""
        return all(self.convert_block(block) for block in region.blocks[1:] + region.blocks[:1])

    # What the driver hears

    def inserted(self, op: Operation) -> None:
        if not self._moving:
            self.created.append(op)

    def modified(self, op: Operation) -> None:
        self.lasting_changes += 1
        self.touched.append(op)

    def _set_moving(self, moving: bool) -> None:
        self.lasting_changes += 1
        self._moving = moving

    def move(self, op: Operation, block: Block, before: Operation | None) -> None:
        self._set_moving(True)
        super().move(op, block, before)
        self._set_moving(False)

    def _splice(
        self, source: Block, target: Block, before: Operation | None, args: Sequence[Value]
    ) -> None:
        self._set_moving(True)
        super()._splice(source, target, before, args)
        self._set_moving(False)

    def split_block(self, block: Block, before: Operation | None) -> Block:
        self._set_moving(True)
        rest = super().split_block(block, before)
        self._set_moving(False)
        return rest

    def inline_region(self, source: Region, target: Region, before: Block | None = None) -> None:
        self.lasting_changes += 1
        super().inline_region(source, target, before)

    def erase_block(self, block: Block) -> None:
        self.lasting_changes += 1
        for op in block.ops:
            self.erase(op)
        block.detach()


def _map(mapping: ValueMapping, old: Value, new: list[Value]) -> None:
    if new:
        mapping.map(old, new)
    else:
        mapping.drop(old)


def remap(rw: Conversion, value: Value) -> list[Value] | None:
    """The values for `value` in the new types, cast if need be. None if its type has no conversion."""
    types = rw.converter.known.get(value.type)
    if types is None:
        types = rw.converter.expand(value.type)
        if types is None:
            return None
    if not types:
        return []
    found = rw.mapping.with_types(value, types)
    if found is not None:
        return found
    return rw.mapping.bridge(rw.mapping.latest(value, False), types, value, value.type)


class Checkpoint:
    """A moment that a conversion can return to, so long as it has only made and replaced ops."""

    def __init__(self, rw: Conversion) -> None:
        self.created = len(rw.created)
        self.touched = len(rw.touched)
        self.replacements = len(rw.replacements)
        self.bridges = len(rw.mapping.bridges)
        self.journal = len(rw.mapping.journal)
        self.lasting_changes = rw.lasting_changes

    def restore(self, rw: Conversion) -> bool:
        if rw.lasting_changes != self.lasting_changes:
            return False
        rw.mapping.undo(self.journal)
        while len(rw.replacements) > self.replacements:
            replaced = rw.replacements.pop()
            if isinstance(replaced, Operation):
                rw.replaced.difference_update(replaced.walk())
        while len(rw.created) > self.created:
            erase_op(rw.created.pop())
        while len(rw.mapping.bridges) > self.bridges:
            erase_op(rw.mapping.bridges.pop().cast)
        return True
