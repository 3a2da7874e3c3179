import math
from collections import Counter

from pyopt.analysis.asynchrony import Waits, late_user
from pyopt.analysis.buffer_uses import BufferUses, is_heap_allocation, is_stored
from pyopt.analysis.copies import Copies
from pyopt.dialects import bufferization, memref
from pyopt.ir import Block, Operation, Use, Value
from pyopt.ir.diagnostics import Diagnostic, emit
from pyopt.ir.dominance import Dominance
from pyopt.ir.limits import MAX_BUFFERS_PER_VALUE
from pyopt.ir.reports import remark_missed
from pyopt.passes.bufferization._fates import Fates
from pyopt.passes.bufferization._placement import common_block, last_in
from pyopt.passes.bufferization.buffer_deallocation.flows import Flows
from pyopt.passes.registry import define_pass
from pyopt.printer.file import NamingOnce
from pyopt.spec.builder import Builder
from pyopt.spec.effects import FREE, own_effects
from pyopt.spec.interfaces import Call
from pyopt.transforms.deallocation.boundaries import Boundaries
from pyopt.transforms.deallocation.control_flow import (
    UNKNOWN_REGIONS,
    blocks_in_order,
    has_unknown_regions,
)
from pyopt.transforms.deallocation.ownership import free_buffers


@define_pass(on="func.func")
def buffer_deallocation(function: Operation) -> None:
    """Free each allocation after its last use, copying buffers where control flow merges.

    Returned buffers and the results of calls are not freed. Where the program would notice a copy,
    or no one place can free a buffer, the function gets `bufferization.dealloc` ops instead.
    `--buffer-deallocation-pipeline` frees more and copies less.

        %a = memref.alloc()           %a = memref.alloc()
        cf.br ^join(%a)         =>    %copy = bufferization.clone %a
                                      memref.dealloc %a
                                      cf.br ^join(%copy)
    """
    ops = function.walk_post()
    if not _has_known_control_flow(function, ops):
        return
    fates = Fates()
    allocations = [v for op in ops for v in op.results if _needs_freeing(v, fates)]
    has_fallback = all(map(_suits_ownership, ops[:-1]))
    try:
        plan = _Plan(function, allocations, MAX_BUFFERS_PER_VALUE if has_fallback else math.inf)
        obstacle = plan.obstacle()
    except _TooManyBuffers:
        obstacle = f"one value may be any of more than {MAX_BUFFERS_PER_VALUE} buffers"
    if not obstacle:
        plan.apply()
    elif has_fallback:
        remark_missed(function, f"freed by ownership flags, not by copying: {obstacle}")
        free_buffers(function, Boundaries(function, dynamic=False, callers_own=False))
    else:
        remark_missed(function, f"nothing is freed: {obstacle}")


def _has_known_control_flow(function: Operation, ops: list[Operation]) -> bool:
    """As in mlir-opt 19, an unknown region is reported as an error that does not stop the run."""
    for op in ops:
        for region in op.regions:
            blocks_in_order(region, function)
    unknown = [op for op in ops if has_unknown_regions(op)]
    with NamingOnce():
        for op in unknown:
            emit(Diagnostic("error", op.loc, UNKNOWN_REGIONS, op))
    return not unknown


def _needs_freeing(buffer: Value, fates: Fates) -> bool:
    """Not if the program frees it in several places, or under another name."""
    if not is_heap_allocation(buffer):
        return False
    fate = fates.of(buffer)
    is_plain = len(fate.frees) <= 1 and all(isinstance(op, memref.Dealloc) for op in fate.frees)
    return is_plain and not fate.is_freed_later


def _suits_ownership(op: Operation) -> bool:
    effects = own_effects(op)
    if effects is None:
        return isinstance(op, Call)
    is_switch = len(op.successors) > 1 and op.name != "cf.cond_br"
    return not is_switch and all(effect.kind != FREE for effect in effects)


class _TooManyBuffers(Exception):
    """Each buffer is followed on its own, so those that flow together would take quadratic time."""


class _Plan:
    """Each merge gets copies of what it receives, and is then freed as an allocation is."""

    def __init__(self, function: Operation, allocations: list[Value], most: float) -> None:
        self.dominance = Dominance()
        self.incoming = (flows := Flows(function)).incoming
        self.merges = flows.merges(allocations, self.dominance)
        self.copied: dict[Use, None] = {}
        for merge in self.merges:
            self.copied.update(dict.fromkeys(self.incoming.get(merge, [])))
        self.uses: dict[Value, BufferUses] = {}
        buffer_counts: Counter[Value] = Counter()
        for buffer in allocations + self.merges:
            uses = self.uses[buffer] = BufferUses(buffer, self.copied)
            buffer_counts.update(uses.names)
            if any(buffer_counts[name] > most for name in uses.names):
                raise _TooManyBuffers
        waits = Waits()
        self.waits = {
            use: waits.after(late, use.value.block)
            for uses in self.uses.values()
            for use in uses.escapes
            if (late := late_user(use)) is not None
        }
        after = Dominance(post=True)
        self.ends: dict[Value, Block | None] = {}
        for buffer, uses in self.uses.items():
            uses.uses += [use for name in uses.names for use in name.uses if use in self.copied]
            self.ends[buffer] = common_block(uses, after)

    def obstacle(self) -> str:
        for buffer, end in self.ends.items():
            uses = self.uses[buffer]
            if end is None or not self.dominance.block_dominates(buffer.block, end):
                return "no one block can free a buffer"
            if any(is_stored(use) or _takes_address(use.op) for use in uses.escapes):
                return "a buffer is stored in memory, or its address is taken"
        if None in self.waits.values():
            return "nothing waits for an op that uses a buffer in the background"
        return "the program would notice a copy" if self._is_copy_noticed() else ""

    def _is_copy_noticed(self) -> bool:
        """If no merge is written, a write after a copy of a copy is after the first copy too."""
        copies = Copies()
        is_written = any(copies.writes(use) for m in self.merges for use in self.uses[m].uses)
        settled = set() if is_written else set(self.merges)
        return any(
            copies.is_noticed(use.value, merge, use.op, [use])
            for merge in self.merges
            for use in self.incoming[merge]
            if use.value not in settled
        )

    def apply(self) -> None:
        clones: dict[Use, Operation] = {}
        for use in self.copied:
            clone = Builder(use.op).op(bufferization.Clone, use.value, output=use.value.type)
            clones[use] = clone
            use.set(clone.output)
        for buffer, end in self.ends.items():
            assert end is not None
            uses = self.uses[buffer]
            users = [clones.get(use, use.op) for use in uses.uses]
            users += filter(None, map(self.waits.get, uses.escapes))
            _free(buffer, end, users + [n.producer for n in uses.names if n.producer], uses.frees)


def _takes_address(op: Operation) -> bool:
    return isinstance(op, memref.ExtractAlignedPointerAsIndex)


def _free(buffer: Value, block: Block, users: list[Operation], frees: list[Operation]) -> None:
    last = last_in(block, users)
    if last is block.terminator:
        return
    last = last or block.ops[0]
    place = last.next_op or last
    if not frees:
        b = Builder(place)
        b.locate(buffer.loc)
        b.op(memref.Dealloc, buffer)
    elif frees[0] is not last:
        frees[0].move_before(place)
