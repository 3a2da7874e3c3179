"""Whether what a local buffer holds at some point can matter: is it defined yet, and is it read again."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.accesses import Nest
from pyopt.analysis.aliasing import Origin
from pyopt.analysis.dataflow import reads_outside_values, reads_values_of
from pyopt.analysis.touches import Memory
from pyopt.analysis.value_flow import flow_closure
from pyopt.ir import Block, Operation, Value
from pyopt.ir.dominance import post_order
from pyopt.ir.traits import NO_EFFECTS

_NEVER_DEFINE = ("affine.load", "memref.load", "memref.dim", "memref.dealloc")


def _later_runs(op: Operation, home: Block) -> list[tuple[Block, Operation | None]]:
    """What may run after `op` while a value from `home` lives: the rest of a block after some op.

    None stands for the whole block. The first entry is the rest of the block of `op`.
    """
    runs: list[tuple[Block, Operation | None]] = []
    while op.block is not None:
        block = op.block
        runs.append((block, op))
        runs += [(reached, None) for reached in post_order(list(block.successors))]
        parent = block.parent
        if parent is None or block.region is home.region:
            break
        if parent.info.name not in ("affine.if", "scf.if"):
            runs += [(inner, None) for region in parent.regions for inner in region.blocks]
        op = parent
    return runs


def _users(origin: Origin, memory: Memory, writing: bool) -> list[Operation]:
    users = [user for alias in flow_closure(origin.value) for user in alias.users]
    return [
        user
        for user in dict.fromkeys(users)
        if not user.info.traits & NO_EFFECTS
        and user.info.name != "memref.dealloc"
        and any(touch.is_write == writing for touch in memory.touches(user))
    ]


def _holders(users: Sequence[Operation], block: Block, after: Operation | None) -> list[Operation]:
    """The ops of a run that are or hold any of `users`, in order."""
    found = {block.ancestor_of(user) for user in users}
    held = [op for op in found if op is not None and (after is None or after.is_before(op))]
    for op in held:
        op.is_before(op)  # numbers the new ones
    return sorted(held, key=lambda op: op.order)


def _only_allocation(buffer: Value, memory: Memory) -> Origin | None:
    """Unless the buffer outlives its block, as when a loop hands it to the next iteration."""
    origins = memory.aliases.origins(buffer)
    if len(origins) != 1 or not memory.aliases.is_local(buffer):
        return None
    is_handed_on = any(len(memory.aliases.origins(v)) > 1 for v in flow_closure(origins[0].value))
    return None if is_handed_on else origins[0]


def is_undefined_before(buffer: Value, op: Operation) -> bool:
    """Whether it is newly allocated, and nothing can have been written to it when `op` starts."""
    if buffer.producer is None or buffer.producer.info.name not in (
        "memref.alloc",
        "memref.alloca",
    ):
        return False
    home = buffer.block
    for user in buffer.users:
        if user.info.name in _NEVER_DEFINE:
            continue
        for block, after in _later_runs(op if op.contains(user) else user, home):
            holder = block.ancestor_of(op)
            if holder is not None and (after is None or after.is_before(holder)):
                return False
    return True


def are_writes_dead(
    buffer: Value, writers: Sequence[Operation], last: Operation, memory: Memory
) -> bool:
    """Whether nothing after `last` can read what `writers`, which are in its block, left in it."""
    origin = _only_allocation(buffer, memory)
    if origin is None:
        return False
    readers, overwriters = _users(origin, memory, False), _users(origin, memory, True)
    for number, (block, after) in enumerate(_later_runs(last, origin.value.block)):
        if not _holders(readers, block, after):
            continue
        ops = _holders(readers + overwriters, block, after)
        if number == 0:
            nest = Nest([*writers, *ops], memory)
            if reads_values_of(nest, buffer, len(Nest(writers, memory).accesses)):
                return False
        elif reads_outside_values(Nest(ops, memory), buffer):
            return False
    return True
