"""Models of structured loops and conditionals, which scf and affine share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeVar

from pyopt.ir import IRError, MemRefType, Operation, Region, Type, Use, Value
from pyopt.spec.interfaces import Loop
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.copies import Copier
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import ONE_OF, OVERLAPS, SAME, Access, Model, is_tensor
from pyopt.transforms.bufferize.models._shared import drop_discardable_attrs
from pyopt.transforms.bufferize.rewriter import Bufferizer

LoopT = TypeVar("LoopT", bound=Loop)


def pass_buffers(uses: Sequence[Use], targets: Sequence[Value], rw: Bufferizer) -> None:
    """Have each use of a tensor take its buffer, cast to the type that its target will have."""
    pairs = [
        (use, target) for use, target in zip(uses, targets, strict=True) if is_tensor(use.value)
    ]
    for use, target in pairs:
        buffer = rw.buffer(use.value)
        use.set(rw.cast(buffer, rw.types.of(target)))


class Yield(Model[Operation]):
    def access(self, op: Operation, use: Use, flow: Flow) -> Access:
        parent = op.parent
        assert parent is not None
        if isinstance(parent, Loop):
            return Access(True, pinned=True)
        relation = ONE_OF if len(parent.regions) > 1 else SAME
        return Access(True, False, [parent.results[use.index]], relation, pinned=True)

    def bufferize(self, op: Operation, rw: Bufferizer) -> None:
        parent = op.parent
        assert parent is not None
        targets = parent.iter_args if isinstance(parent, Loop) else parent.results
        pass_buffers(op.operand_uses, targets, rw)
        drop_discardable_attrs(op)


class Conditional(Model[Operation]):
    """Runs one of its regions, and has what that yields as its results."""

    arms = "then/else branches"

    def buffer_type(self, op: Operation, value: Value, types: BufferTypes) -> MemRefType | Value:
        yielded = [region.entry.terminator.operands[value.index] for region in op.regions]
        type = types.common(value, map(types.of, yielded))
        if type is None:
            raise op.plain_error(f"inconsistent memory space on {self.arms}")
        return type

    def bufferize(self, op: Operation, rw: Bufferizer) -> None:
        rw.retype_all(op.results)
        drop_discardable_attrs(op)


def keeps_buffer(use: Use, arguments: Sequence[Value], position: int, analysis: Analysis) -> bool:
    """Whether a terminator passes on the buffer that its block was given in that position."""
    return position < len(arguments) and analysis.are_equivalent(use.value, arguments[position])


def require_kept_buffers(
    uses: Sequence[Use], arguments: Sequence[Value], noun: str, analysis: Analysis
) -> None:
    for position, use in enumerate(uses):
        if is_tensor(use.value) and not keeps_buffer(use, arguments, position, analysis):
            raise _not_kept(use.op, f"{noun} #{position}")


def _not_kept(op: Operation, which: str) -> IRError:
    error = op.plain_error(f"{which} is not equivalent to the corresponding iter bbArg")
    return error.hint("allow-return-allocs-from-loops lets an iteration pass on another buffer")


def copy_foreign_buffers(uses: Sequence[Use], own: Sequence[Value], copier: Copier) -> None:
    """The next iteration may write to what is yielded, so copy what is not this one's to give.

    That leaves the argument in the same position of `own`, and buffers that the iteration made.
    """
    analysis = copier.analysis
    given: set[object] = set()
    for use, argument in zip(uses, own, strict=True):
        value = copier.original(use)
        if not is_tensor(value):
            continue
        group, region = analysis.sets.of(value), use.op.region
        assert region is not None
        if group in given:
            copier.copy_yielded(use, "the loop would carry one buffer twice")
        elif any(_is_foreign(member, region) for member in group.members if member is not argument):
            copier.copy_yielded(use, "it may be a buffer from outside this iteration")
        elif analysis.may_be_constant(value):
            copier.copy_yielded(use, "it may be read-only, and the next iteration may write to it")
        else:
            given.add(group)


def _is_foreign(value: Value, region: Region) -> bool:
    home = value.block.region
    return not region.encloses(home) or (value.producer is None and home is region)


class CountedLoop(Model[LoopT]):
    """Each result is the last value of an `iter_args`, and lives in the buffer of its init."""

    def always_runs(self, op: LoopT) -> bool:
        return bool(op.trip_count)

    def access(self, op: LoopT, use: Use, flow: Flow) -> Access:
        from_end = use.index - len(op.operands)
        reads = flow.is_read(op.regions[0].args[from_end]) or not self.always_runs(op)
        return Access(reads, True, [op.results[from_end]], OVERLAPS)

    def refine(self, op: LoopT, analysis: Analysis) -> None:
        arguments = op.iter_args
        for position, (init, use) in enumerate(zip(op.init_uses, op.yielded_uses, strict=True)):
            if is_tensor(init.value) and keeps_buffer(use, arguments, position, analysis):
                analysis.flow.accesses[init].relation = SAME

    def check(self, op: LoopT, analysis: Analysis) -> None:
        if not analysis.options.allow_loop_allocs:
            require_kept_buffers(op.yielded_uses, op.iter_args, "Yield operand", analysis)

    def insert_copies(self, op: LoopT, copier: Copier) -> None:
        copier.copy_operands(op)
        if copier.analysis.is_searched:
            copy_foreign_buffers(op.yielded_uses, op.iter_args, copier)

    def buffer_type(self, op: LoopT, value: Value, types: BufferTypes) -> MemRefType | Value:
        body = op.regions[0].entry
        if value.producer is not None:
            return body.args[value.index - len(op.results)]
        from_end = value.index - len(body.args)
        return types.carried(op, value, op.operands[from_end], body.terminator.operands[from_end])

    def bufferize(self, op: LoopT, rw: Bufferizer) -> None:
        pass_buffers(op.init_uses, op.iter_args, rw)
        types = [use.value.type for use in op.init_uses]
        retype_arguments(op.iter_args, types, rw)
        for result, type in zip(op.results, types, strict=True):
            rw.retype(result, type)


def retype_arguments(arguments: Sequence[Value], types: Sequence[Type], rw: Bufferizer) -> None:
    """Last first, which leaves their conversions in order."""
    for argument, type in zip(arguments[::-1], types[::-1], strict=True):
        rw.retype(argument, type)
