"""Follows who owns each buffer through a block, and frees those that the block still owns."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.analysis.buffer_uses import buffers_among, is_buffer
from pyopt.analysis.liveness import Liveness, captured_by
from pyopt.dialects import affine, arith, bufferization, cf, func, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.memref.builders import reinterpret_cast
from pyopt.dialects.scf.builders import build_if
from pyopt.ir import FunctionType, MemRefType, i1
from pyopt.ir.core import Block, Operation, Region, Value
from pyopt.ir.reports import remark_missed
from pyopt.ir.strides import strided_layout
from pyopt.ir.traits import NO_EFFECTS, TERMINATOR, UNREGISTERED
from pyopt.spec.builder import Builder
from pyopt.spec.effects import ALLOCATE, FREE, Effect, own_effects
from pyopt.spec.interfaces import Branch, Call, RegionBranch, forwarded_uses
from pyopt.spec.mixed import constant_int
from pyopt.transforms.deallocation.boundaries import Boundaries
from pyopt.transforms.deallocation.control_flow import (
    UNKNOWN_REGIONS,
    blocks_in_order,
    carries_flags,
    has_unknown_regions,
    split_edges,
)
from pyopt.transforms.deallocation.kept import kept_buffers


def free_buffers(function: Operation, boundaries: Boundaries) -> None:
    state = _Function(function, boundaries)
    state.visit(function.regions[0])
    if state.returns_ownership:
        assert isinstance(function, func.Func)
        outputs = list(function.output_types)
        flags = [i1 for type in outputs if isinstance(type, MemRefType)]
        attrs = function.output_attrs + [{} for _ in flags]
        function.update(function_type=FunctionType.get(function.input_types, [*outputs, *flags]))
        function.set_output_attrs(attrs)


class _Function:
    def __init__(self, op: Operation, boundaries: Boundaries) -> None:
        self.op = op
        self.boundaries = boundaries
        self.is_strict: bool = boundaries.is_strict
        self.returns_ownership = boundaries.returns_ownership(op)
        self.kept = kept_buffers(op)
        self.edges = {} if self.is_strict else split_edges(op)
        self.liveness = Liveness(is_buffer)
        self.liveness.live_in(op.regions[0].entry)
        self.flags: dict[Value, Value | None] = {}
        """Whether its own block owns a buffer, once that block has been visited. None is unknown."""
        self._positions: dict[Operation, int] = {}

    def visit(self, region: Region) -> None:
        for block in blocks_in_order(region, self.op, not self.is_strict):
            ops = block.ops
            for op in ops:
                if op.info.name != "vector.mask":  # its region has room for no other op
                    for nested in op.regions:
                        self.visit(nested)
            _BlockOwner(self, block).visit(ops)

    def live_in(self, block: Block) -> list[Value]:
        """Block arguments first, by number; then results, by their op's place in its block."""
        source = self.edges.get(block)
        live = list(self.liveness.live_in(block)) if source is None else self._live_out(source)
        return live if block.is_entry else sorted(live, key=self._rank)

    def _live_out(self, branch: Operation) -> list[Value]:
        later = [value for block in branch.successors for value in self.liveness.live_in(block)]
        return list(dict.fromkeys(buffers_among(branch.operands) + later))

    def _rank(self, value: Value) -> tuple[int, int]:
        op = value.producer
        if op is None:
            return -1, value.index
        if op not in self._positions:
            for position, sibling in enumerate(value.block.ops):
                self._positions[sibling] = position
        return self._positions[op], value.index


class _BlockOwner:
    def __init__(self, function: _Function, block: Block) -> None:
        self.function = function
        self.block = block
        self.flags: dict[Value, Value | None] = {}
        self.to_free: list[Value] = []

    def visit(self, ops: list[Operation]) -> None:
        if ops:
            self._receive(ops[0])
        for op in ops:
            if op.info.traits & TERMINATOR or self._may_end_block(op):
                self._leave(op)
            else:
                self._visit_op(op)
        for buffer, flag in self.flags.items():
            if buffer.block is self.block:
                self.function.flags[buffer] = flag

    def _may_end_block(self, op: Operation) -> bool:
        return op.next_op is None and op.has(UNREGISTERED) and not self.function.is_strict

    def _own(self, buffer: Value, flag: Value) -> None:
        self.flags[buffer] = flag
        self.to_free.append(buffer)

    def _flag_at_start(self, op: Operation, value: bool) -> Value:
        b = Builder(op)
        b.at_start(self.block)
        return constant(b, value, i1)

    def _receive(self, first: Operation) -> None:
        """A buffer that an outer region or the caller owns is only borrowed."""
        b, block = Builder(first), self.block
        for buffer in self.function.live_in(block):
            b.locate(buffer.loc)
            if buffer.block.region is block.region:
                self._own(buffer, self.function.flags.get(buffer) or constant(b, False, i1))
            else:
                self.flags[buffer] = constant(b, False, i1)
        is_passed = (
            carries_flags(block.parent) if block.is_entry else block not in self.function.edges
        )
        for arg in buffers_among(block.args):
            b.locate(arg.loc)
            self._own(arg, block.add_arg(i1, arg.loc) if is_passed else constant(b, False, i1))

    def _visit_op(self, op: Operation) -> None:
        if isinstance(op, Call):
            self._visit_call(op)
        elif not op.info.traits & NO_EFFECTS or op.regions:
            effects = _checked_effects(op) if self.function.is_strict else self._any_effects(op)
            if isinstance(op, RegionBranch):
                self._visit_regions(op)
            for effect in effects:
                if effect.value is not None and is_buffer(effect.value):
                    if effect.kind == FREE and self.function.is_strict:
                        self._visit_free(op, effect.value)
                    elif effect.kind == ALLOCATE:
                        self._visit_allocation(op, effect.value)
        for result in op.results:
            if is_buffer(result) and result not in self.flags:
                self.flags[result] = self._inherited_flag(op, result)

    def _any_effects(self, op: Operation) -> list[Effect]:
        """An op with unknown effects borrows the buffers that it takes, and may give any."""
        effects = own_effects(op)
        if effects is None or has_unknown_regions(op):
            for buffer in buffers_among(op.results):
                self.flags[buffer] = None
        return effects or []

    def _visit_call(self, op: Operation) -> None:
        boundaries = self.function.boundaries
        buffers = buffers_among(op.results)
        if boundaries.receives_ownership(op):
            flags = _add_flag_results(op)
        else:
            flags = [constant(Builder(op), boundaries.callers_own, i1)] * len(buffers)
        for buffer, flag in zip(buffers, flags, strict=True):
            if self._is_kept(op, buffer):
                self.flags[buffer] = self._flag_at_start(op, False)
            else:
                self._own(buffer, flag)

    def _visit_regions(self, op: RegionBranch) -> None:
        borrowed = self._flag_at_start(op, False)
        entering = [use.value for use in op.entry_uses(op.edges(None)[0])]
        flags = [borrowed] * len(buffers_among(entering))
        if flags and isinstance(op, affine.For):
            op.update(inits=entering + flags)
        elif flags:
            op.set_operands(op.operands + flags)
        for buffer, flag in zip(buffers_among(op.results), _add_flag_results(op), strict=True):
            self._own(buffer, flag)

    def _visit_allocation(self, op: Operation, buffer: Value) -> None:
        if isinstance(op, memref.Alloca) or self._is_kept(op, buffer):
            self.flags[buffer] = self._flag_at_start(op, False)
        else:
            self._own(buffer, self._flag_at_start(op, True))

    def _is_kept(self, op: Operation, buffer: Value) -> bool:
        if self.function.boundaries.is_manual(op, buffer):
            return True
        if buffer in self.function.kept:
            remark_missed(op, f"not freed: {self.function.kept[buffer]}")
        return buffer in self.function.kept

    def _visit_free(self, op: Operation, buffer: Value) -> None:
        if not self.function.boundaries.is_manual(op, buffer):
            raise op.plain_error("memory free side-effect on MemRef value not supported!")
        flag = self.flags.get(buffer)
        if flag is not None:
            b = Builder(op)
            borrowed = b.value(arith.XOrI, flag, constant(b, True, i1))
            b.op(cf.Assert, borrowed, msg="expected that the block does not have ownership")

    def _inherited_flag(self, op: Operation, result: Value) -> Value | None:
        """A view is owned if its source is. A buffer loaded from memory is never owned."""
        flags: list[Value | None] = []
        for source in buffers_among(op.operands):
            known = self.flags if source.block is self.block else self.function.flags
            if source in known and memref_type(source).element is not result.type:
                flags.append(known[source])
        if not flags:
            return constant(Builder(op), False, i1)
        return flags[0] if all(_is_same_flag(flags[0], flag) for flag in flags) else None

    def _leave(self, op: Operation) -> None:
        b = Builder(op)
        if isinstance(op, cf.CondBr):
            self._leave_by_either(op, b)
        elif op.successors and op.successors[0] in self.function.edges:
            self._leave_by_edges(op, b)
        elif len(op.successors) > 1:
            if buffers_among(op.operands):
                raise op.plain_error("Terminators with more than one successor are not supported!")
            several = "BranchOpInterface operations with multiple successors"
            raise op.plain_error(f"{several} are not supported yet")
        elif isinstance(op, Branch) and op.successors:
            self._leave_by(op, 0, b, self._base_buffers(b), self._conditions())
        else:
            self._leave_region(op, b)

    def _leave_region(self, op: Operation, b: Builder) -> None:
        uses = forwarded_uses(op) or []
        is_known = len(buffers_among(op.operands)) == len(buffers_among([u.value for u in uses]))
        if self.function.is_strict and not is_known:
            raise op.plain_error("only supported when operand is not a MemRef")
        parent = self.block.parent
        must_own = parent is self.function.op and not self.function.returns_ownership
        if must_own:
            for use in uses:
                if is_buffer(use.value) and self.function.boundaries.caller_owns(use.index):
                    use.set(self._owned_version(b, use.value))
        passed = buffers_among(op.operands)
        retained = passed + [v for v in buffers_among(captured_by(op)) if v.block is self.block]
        if retained or self.to_free:
            bases = self._base_buffers(b)
            flags = b.op(bufferization.Dealloc, bases, self._conditions(), retained).results
            takes_flags = not must_own if parent is self.function.op else carries_flags(parent)
            if passed and is_known and takes_flags:
                op.set_operands(op.operands + flags[: len(passed)])

    def _leave_by(
        self, op: Branch, position: int, b: Builder, bases: list[Value], conditions: list[Value]
    ) -> dict[Value, Value]:
        """Frees what one successor does not need. Returns the flags of what it does."""
        passed = op.successor_operands(position)
        buffers = buffers_among(passed)
        retained = buffers + self.function.live_in(op.successors[position])
        results = b.op(bufferization.Dealloc, bases, conditions, retained).results
        flags = dict(zip(retained, results, strict=True))
        self.flags.update(flags)
        is_only_way = len(op.successors) == 1
        sent = results[: len(buffers)] if is_only_way else [flags[buffer] for buffer in buffers]
        op.set_successor_operands(position, passed + sent)
        return flags

    def _leave_by_either(self, op: cf.CondBr, b: Builder) -> None:
        """A dealloc for each successor, which does nothing unless that one is taken."""
        bases, conditions, taken = self._base_buffers(b), self._conditions(), op.condition
        if_taken = [b.value(arith.AndI, flag, taken) for flag in conditions]
        first = self._leave_by(op, 0, b, bases, if_taken)
        if_not = [
            b.value(arith.AndI, flag, b.value(arith.XOrI, constant(b, True, i1), taken))
            for flag in conditions
        ]
        for buffer, flag in self._leave_by(op, 1, b, bases, if_not).items():
            if buffer in first:
                self.flags[buffer] = b.value(arith.Select, taken, first[buffer], flag)

    def _leave_by_edges(self, op: Operation, b: Builder) -> None:
        """Keeps what any successor needs. Each is a block of `split_edges`, and frees the rest."""
        retained = self.function.live_in(op.successors[0])
        dealloc = b.op(bufferization.Dealloc, self._base_buffers(b), self._conditions(), retained)
        self.flags.update(zip(retained, dealloc.results, strict=True))

    def _conditions(self) -> list[Value]:
        return [flag for buffer in self.to_free if (flag := self.flags[buffer]) is not None]

    def _base_buffers(self, b: Builder) -> list[Value]:
        return [_base_buffer(b, buffer) for buffer in self.to_free]

    def _owned_version(self, b: Builder, buffer: Value) -> Value:
        """%m   =>   scf.if %owned { yield %m } else { yield clone %m }"""
        with b.saved():
            flag = self._flag_at_run_time(b, buffer)
            b.locate(buffer.loc)
            if flag is None:
                owned = _cloned(b, buffer)[0]
            elif constant_int(flag):
                return buffer
            else:
                choice = build_if(b, flag, lambda _: [buffer], lambda b: _cloned(b, buffer))
                owned = choice.results[0]
            self._own(owned, constant(b, True, i1))
            return owned

    def _flag_at_run_time(self, b: Builder, buffer: Value) -> Value | None:
        select = buffer.producer
        if isinstance(select, arith.Select) and select.block is self.block:
            condition, first, second = select.operands
            choices = self.flags.get(first), self.flags.get(second)
            if None not in choices:
                b.locate(select)
                return b.value(arith.Select, condition, *choices)
        return self.flags.get(buffer)


def _cloned(b: Builder, buffer: Value) -> Sequence[Value]:
    return b.op(bufferization.Clone, buffer, output=buffer.type).results


def _base_buffer(b: Builder, buffer: Value) -> Value:
    type = memref_type(buffer)
    if not type.ranked:
        buffer = reinterpret_cast(b, buffer, 0, [], [])
    elif strided_layout(type) is None:
        return buffer
    return b.value(memref.ExtractStridedMetadata, buffer)


def _add_flag_results(op: Operation) -> list[Value]:
    """An i1 result for each buffer that it gives."""
    count = len(op.results)
    flags = [Value(i1, op, count + number) for number in range(len(buffers_among(op.results)))]
    if flags:
        op.results = op.results + flags
    return flags


def _is_same_flag(first: Value | None, second: Value | None) -> bool:
    if first is None or second is None:
        return False
    number = constant_int(first)
    return first is second or (number is not None and number == constant_int(second))


def _checked_effects(op: Operation) -> list[Effect]:
    if isinstance(op, bufferization.Dealloc):
        raise op.plain_error("No deallocation operations must be present when running this pass!")
    effects = own_effects(op)
    if effects is None:
        raise op.plain_error("ops with unknown memory side effects are not supported")
    if has_unknown_regions(op) and buffers_among(op.operands + op.results):
        raise op.plain_error(UNKNOWN_REGIONS)
    return effects
