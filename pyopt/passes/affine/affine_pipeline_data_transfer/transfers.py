"""Finding the DMAs of a loop that could start an iteration early, and proving that they may."""

from __future__ import annotations

from pyopt.analysis.accesses import Access, Nest
from pyopt.analysis.buffer_contents import is_undefined_before
from pyopt.analysis.conditions import NEVER, Condition, any_of, equal
from pyopt.analysis.dataflow import reads_outside_values
from pyopt.analysis.dependences import (
    Obstacle,
    carried_at,
    find_dependence,
    source_counter,
    target_counter,
)
from pyopt.analysis.elements import memory_space
from pyopt.analysis.touches import Memory
from pyopt.dialects import affine, memref
from pyopt.ir import Operation, Value
from pyopt.transforms.replace_memref import has_affine_subscripts


def incoming_transfers(loop: affine.For) -> list[affine.DmaStart]:
    """Those directly in the loop that have a wait, into a faster buffer that only the loop uses."""
    ops = loop.body_block.ops
    starts = [op for op in ops if isinstance(op, affine.DmaStart)]
    awaited = {(op.tag[0], *op.tag[1].operands) for op in ops if isinstance(op, affine.DmaWait)}
    written_back = {start.destination[0] for start in starts if _gain(start) < 0}
    return [
        start
        for start in starts
        if _gain(start) > 0
        and start.source[0] not in written_back
        and all(_is_inside(user, loop) for user in start.destination[0].users)
        and (start.tag[0], *start.tag[1].operands) in awaited
    ]


def _gain(start: affine.DmaStart) -> int:
    return memory_space(start.destination[0]) - memory_space(start.source[0])


def _is_inside(user: Operation, loop: affine.For) -> bool:
    return isinstance(user, memref.Dealloc) or loop.contains(user)


def pipelining_obstacle(
    loop: affine.For, starts: list[affine.DmaStart], memory: Memory
) -> Obstacle | None:
    """One that an op uses as a whole is not doubled, which stops the pass, so it needs no proof."""
    doubled: set[Value | None] = set()
    nest, iteration = Nest([loop], memory), Nest(loop.body_block.body_ops, memory)
    positions = {op: position for position, op in enumerate(loop.walk())}
    early = set(starts)
    for start in starts:
        buffer, tag = start.destination[0], start.tag[0]
        doubled |= {buffer, tag}
        if not (_is_sized_outside(buffer, loop) and _is_sized_outside(tag, loop)):
            return Obstacle("the loop makes a buffer or a tag that cannot be allocated before it")
        if can_be_doubled(buffer, loop) and not _is_scratch(buffer, loop, nest, iteration):
            return Obstacle("what a buffer holds may be needed after its iteration")
        if can_be_doubled(tag, loop) and not _is_settled_each_iteration(tag, positions):
            return Obstacle("a tag is not just signalled and then awaited within one iteration")
    if not all(can_be_doubled(buffer, loop) for buffer in doubled if buffer is not None):
        return None

    def is_overtaken(source: Access, target: Access) -> Condition:
        if target.op not in early or source.op in early:
            return NEVER
        distances = [0] if source.number < target.number else []
        distances += [] if target.touch.memref in doubled else [loop.step]
        return any_of([equal(target_counter(0), source_counter(0) + n) for n in distances])

    return find_dependence(nest, nest.accesses, is_overtaken)


def _is_sized_outside(buffer: Value, loop: affine.For) -> bool:
    if not loop.defines(buffer):
        return True
    maker = buffer.producer
    return isinstance(maker, memref.Alloc | memref.Alloca) and not any(
        map(loop.defines, maker.operands)
    )


def can_be_doubled(buffer: Value, loop: affine.For) -> bool:
    users = [user for user in buffer.users if loop.contains(user)]
    return all(
        has_affine_subscripts(user, buffer)
        for user in users
        if not isinstance(user, memref.Dealloc)
    )


def _is_scratch(buffer: Value, loop: affine.For, nest: Nest, iteration: Nest) -> bool:
    """Whether each iteration reads only what it has itself put in the buffer, or nothing defined."""
    producer = buffer.producer
    if not isinstance(producer, (memref.Alloc, memref.Alloca)):
        return False
    if loop.defines(buffer):
        return True
    if not reads_outside_values(iteration, buffer):
        return True

    def carries_value(source: Access, target: Access) -> Condition:
        return carried_at(0) if source.is_write and not target.is_write else NEVER

    accesses = [access for access in nest.accesses_near(buffer) if access.touch.memref is buffer]
    return is_undefined_before(buffer, loop) and not find_dependence(nest, accesses, carries_value)


def _is_settled_each_iteration(tag: Value, positions: dict[Operation, int]) -> bool:
    """`positions` numbers the ops of the loop."""
    pending = 0
    for op in sorted(positions.keys() & tag.users, key=positions.__getitem__):
        if not isinstance(op, memref.Dealloc):
            if not isinstance(op, affine.Dma) or op.operands.count(tag) > 1 or op.tag[0] is not tag:
                return False
            pending += 1 if isinstance(op, affine.DmaStart) else -1
            if pending < 0:
                return False
    return pending == 0
