"""The aggressive part of simplifying regions: merging blocks, and arguments with one value."""

from __future__ import annotations

from typing import Any, Final

from pyopt.ir.core import Block, Operation, Region, Use, Value
from pyopt.rewrite.edges import Edges
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.interfaces import Branch

_FEW_EDGES: Final = 8


def _shape(block: Block) -> object | None:
    """Equal for blocks that differ only in the outside values that they use. None if it must stay."""
    numbers: dict[Value, int] = {}
    parts: list[object] = [tuple(block.arg_types), block.successors]
    for arg in block.args:
        numbers[arg] = len(numbers)
    for op in block.ops:
        if any(region.blocks for region in op.regions):
            return None
        operands = tuple([numbers.get(value, value.type) for value in op.operands])
        parts.append((op.info, frozenset(op.attrs.items()), operands, tuple(op.result_types)))
        for result in op.results:
            numbers[result] = len(numbers)
    for value in numbers:
        if any(user.block is not block for user in value.users):
            return None
    return tuple(parts)


def _candidates(region: Region) -> list[Block]:
    """The blocks that begin and end as some other does, which is quicker to tell than a shape."""
    blocks = [block for block in region.blocks[1:] if _may_have_twin(block)]
    ends = [(block.first_op and block.first_op.info, block.successors) for block in blocks]
    counts: dict[object, int] = {}
    for end in ends:
        counts[end] = counts.get(end, 0) + 1
    return [blocks[number] for number, end in enumerate(ends) if counts[end] > 1]


def _may_have_twin(block: Block) -> bool:
    """One would branch to the same place, which few blocks do."""
    last = block.last_op
    if last is None or not last.successors or len(last.successors[0].branches) > _FEW_EDGES:
        return True
    for other in last.successors[0].branches:
        if other is not last and _end_alike(last, other):
            return True
    return False


def _end_alike(op: Operation | None, other: Operation | None) -> bool:
    """Whether the same kinds of op lead up to the two from the starts of their blocks."""
    while op is not None and other is not None and op.info is other.info:
        op, other = op.previous_op, other.previous_op
    return op is None and other is None


def _outside_uses(block: Block) -> list[Use]:
    return [use for op in block.ops for use in op.operand_uses if use.value.block is not block]


def _has_only_branches(block: Block) -> bool:
    """Whether it is known what each op that leads to it passes."""
    return all(isinstance(op, Branch) for op in block.branches)


def _can_be_passed(value: Value) -> bool:
    """The result of a terminator is not yet there for that terminator to pass."""
    return value.producer is None or not value.producer.successors


def _merge(rw: Rewriter, blocks: list[Block]) -> bool:
    """Keep the first. The values in which they differ become arguments."""
    leader = blocks[0]
    uses = [_outside_uses(block) for block in blocks]
    columns: dict[tuple[Value, ...], list[Use]] = {}
    for position, use in enumerate(uses[0]):
        column = tuple([each[position].value for each in uses])
        if len(set(column)) > 1:
            columns.setdefault(column, []).append(use)
    if columns:
        if not all(_has_only_branches(block) for block in blocks):
            return False
        if not all(_can_be_passed(value) for column in columns for value in column):
            return False
        for column, users in columns.items():
            arg = leader.add_arg(column[0].type, column[0].loc)
            for use in users:
                use.set(arg)
        edges = Edges()
        changes: dict[Any, dict[int, list[Value]]] = {}
        for number, block in enumerate(blocks):
            extra = [column[number] for column in columns]
            for branch, position in edges.into(block):
                # The order of uses is that of changing each edge in turn.
                operands = changes[branch] = changes.pop(branch, {})
                operands[position] = branch.successor_operands(position) + extra
        for branch, operands in changes.items():
            branch.change_successor_operands(operands)
    merged = set(blocks)
    for op in dict.fromkeys([op for block in blocks[1:] for op in block.branches[::-1]]):
        op.set_successors([leader if target in merged else target for target in op.successors])
    for block in blocks[1:]:
        rw.erase_block(block)
    return True


def merge_identical_blocks(rw: Rewriter, region: Region) -> bool:
    """^a: use(x); ^b: use(y)  =>  ^a(v): use(v), with x and y passed by the branches"""
    changed = False
    while True:
        alike: dict[object, list[Block]] = {}
        for block in _candidates(region):
            shape = _shape(block)
            if shape is not None:
                alike.setdefault(shape, []).append(block)
        merged = False
        for blocks in alike.values():
            # An earlier merge may have given their terminators more operands.
            if len(blocks) > 1 and len({_shape(block) for block in blocks}) == 1:
                merged |= _merge(rw, blocks)
        if not merged:
            return changed
        changed = True


def drop_redundant_arguments(rw: Rewriter, region: Region) -> bool:
    """An argument to which every branch passes one value is that value."""
    changed = False
    edges = Edges()
    for block in region.blocks[1:]:
        if not block.args or not _has_only_branches(block):
            continue
        incoming = edges.into(block)
        redundant: list[int] = []
        for arg in block.args:
            passed = {
                branch.successor_operands(position)[arg.index] for branch, position in incoming
            }
            if len(passed) == 1 and arg not in passed:
                rw.replace_uses(arg, passed.pop())
                redundant.append(arg.index)
        if redundant:
            edges.erase_arguments(block, redundant)
            changed = True
    edges.finish()
    return changed
