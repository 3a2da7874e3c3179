"""Copying ops and regions."""

from __future__ import annotations

from pyopt.ir.core import Block, BlockArgument, Operation, Region, Value, create_op, link_operands

ValueMap = dict[Value, Value]


def clone_op(op: Operation, mapping: ValueMap, with_regions: bool = True) -> Operation:
    """A detached copy that uses mapped operands. `mapping` gains every value that the copy defines."""
    copy = _shell(op, [mapping.get(value, value) for value in op.operands], op.successors, mapping)
    if with_regions and op.regions:
        _fill_regions(op, copy, mapping)
    return copy


def clone_region(
    source: Region, target: Region, mapping: ValueMap, before: Block | None = None
) -> list[Block]:
    """Copy the blocks of `source` into `target`. An argument that is already mapped is left out."""
    originals = source.blocks.copy()
    blocks: dict[Block, Block] = {}
    for block in originals:
        new = blocks[block] = target.insert(Block(), before)
        for arg in block.args:
            if arg not in mapping:
                assert isinstance(arg, BlockArgument)
                mapping[arg] = new.add_arg(arg.type, arg.origin, arg.offset)
    # Operands come in a second sweep, since a use may precede its definition.
    for block in originals:
        new = blocks[block]
        op = block.first_op
        while op is not None:
            successors = op.successors
            if successors:
                successors = tuple([blocks.get(successor, successor) for successor in successors])
            new.insert(_shell(op, [], successors, mapping))
            op = op.next_op
    for block in originals:
        op, copy = block.first_op, blocks[block].first_op
        while op is not None and copy is not None:
            link_operands(copy, [mapping.get(value, value) for value in op.operands])
            if op.regions:
                _fill_regions(op, copy, mapping)
            op, copy = op.next_op, copy.next_op
    return list(blocks.values())


def _shell(
    op: Operation, operands: list[Value], successors: tuple[Block, ...], mapping: ValueMap
) -> Operation:
    regions = tuple([Region() for _ in op.regions]) if op.regions else op.regions
    types = [result.type for result in op.results]
    copy = create_op(op.info, operands, types, op.attrs, regions, successors, op.origin, op.offset)
    copy.signature = op.signature
    for result in op.results:
        mapping[result] = copy.results[result.index]
    return copy


def _fill_regions(op: Operation, copy: Operation, mapping: ValueMap) -> None:
    for index, region in enumerate(op.regions):
        # A mapping that is reused for a second copy still holds the first copy's arguments.
        for block in region.blocks:
            for arg in block.args:
                mapping.pop(arg, None)
        clone_region(region, copy.regions[index], mapping)
