from __future__ import annotations

from pyopt.dialects import bufferization, scf
from pyopt.ir import MemRefType, Operation, Use, Value
from pyopt.spec.mixed import constant_int
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.copies import Copier
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import OVERLAPS, SAME, Access, Model, is_tensor, models
from pyopt.transforms.bufferize.models import _control
from pyopt.transforms.bufferize.models._control import keeps_buffer, pass_buffers
from pyopt.transforms.bufferize.models._shared import Updater, drop_discardable_attrs
from pyopt.transforms.bufferize.rewriter import Bufferizer
from pyopt.transforms.bufferize.signatures import block_argument_type, bufferize_block

models(scf.Yield)(_control.Yield)
models(scf.If)(_control.Conditional)


@models(scf.IndexSwitch)
class IndexSwitch(_control.Conditional):
    arms = "switch cases"


@models(scf.For)
class For(_control.CountedLoop[scf.For]):
    def always_runs(self, op: scf.For) -> bool:
        lower, upper = constant_int(op.lower_bound), constant_int(op.upper_bound)
        if lower is None or upper is None or (op.unsigned_cmp and lower < 0):
            return False
        return lower < upper


@models(scf.Condition)
class Condition(Model[scf.Condition]):
    def access(self, op: scf.Condition, use: Use, flow: Flow) -> Access:
        return Access(True, pinned=True)

    def bufferize(self, op: scf.Condition, rw: Bufferizer) -> None:
        loop = op.parent
        assert loop is not None
        pass_buffers(op.forwarded_uses(), loop.results, rw)
        drop_discardable_attrs(op)


@models(scf.While)
class While(Model[scf.While]):
    """A position either keeps one buffer all the way round, or gets a new one at the condition."""

    def access(self, op: scf.While, use: Use, flow: Flow) -> Access:
        results = op.results[use.index : use.index + 1]
        return Access(True, True, [r for r in results if r.type is use.value.type], OVERLAPS)

    def _kept_positions(self, op: scf.While, analysis: Analysis) -> set[int]:
        """Asks about the operands as they are now, so a copy counts as another buffer."""
        pairs = zip(op.condition_op.forwarded_uses(), op.yielded_uses, strict=False)
        return {
            position
            for position, (passed, yielded) in enumerate(pairs)
            if keeps_buffer(passed, op.before.args, position, analysis)
            and keeps_buffer(yielded, op.after.args, position, analysis)
            and op.results[position].type is op.operands[position].type
        }

    def refine(self, op: scf.While, analysis: Analysis) -> None:
        kept = self._kept_positions(op, analysis)
        for access in analysis.flow.sites[op].accesses:
            if access.use.index in kept:
                access.relation = SAME

    def check(self, op: scf.While, analysis: Analysis) -> None:
        if not analysis.options.allow_loop_allocs:
            passed = op.condition_op.forwarded_uses()
            _control.require_kept_buffers(passed, op.before.args, "Condition arg", analysis)
            _control.require_kept_buffers(op.yielded_uses, op.after.args, "Yield operand", analysis)

    def insert_copies(self, op: scf.While, copier: Copier) -> None:
        analysis = copier.analysis
        copier.copy_operands(op)
        if not analysis.is_searched:
            return
        kept = self._kept_positions(op, analysis)
        for position, use in enumerate(op.condition_op.forwarded_uses()):
            if is_tensor(use.value) and position not in kept:
                copier.copy_yielded(use, "it does not keep one buffer round the loop")
        # The first region is done with a buffer that it only reads before the second one runs.
        if any(is_tensor(arg) and analysis.is_written(arg) for arg in op.before.args):
            own = [*op.after.args, *op.before.args][: len(op.operands)]
            _control.copy_foreign_buffers(op.yielded_uses, own, copier)

    def buffer_type(self, op: scf.While, value: Value, types: BufferTypes) -> MemRefType | Value:
        position = value.index
        if value.producer is None and value.block is op.before.entry:
            return types.carried(op, value, op.operands[position], op.yield_op.operands[position])
        return op.condition_op.args[position]

    def bufferize(self, op: scf.While, rw: Bufferizer) -> None:
        pass_buffers(op.init_uses, op.before.args, rw)
        passed = op.condition_op.operand_types[1:]
        _control.retype_arguments(op.before.args, op.operand_types, rw)
        _control.retype_arguments(op.after.args, passed, rw)
        for result, type in zip(op.results, passed, strict=True):
            rw.retype(result, type)
        drop_discardable_attrs(op)


@models(scf.ExecuteRegion)
class ExecuteRegion(Model[scf.ExecuteRegion]):
    def has_branches(self) -> bool:
        return True

    def _only_yield(self, op: Operation) -> Operation:
        ends = [b.terminator for b in op.regions[0].blocks if isinstance(b.last_op, scf.Yield)]
        if len(ends) != 1:
            raise op.error("op without unique scf.yield is not supported")
        return ends[0]

    def check(self, op: scf.ExecuteRegion, analysis: Analysis) -> None:
        self._only_yield(op)

    def buffer_type(
        self, op: scf.ExecuteRegion, value: Value, types: BufferTypes
    ) -> MemRefType | Value:
        if value.producer is None:
            return block_argument_type(value, types)
        return self._only_yield(op).operands[value.index]

    def bufferize(self, op: scf.ExecuteRegion, rw: Bufferizer) -> None:
        for block in op.regions[0].blocks:
            bufferize_block(block, rw)
        rw.retype_all(op.results[::-1])
        drop_discardable_attrs(op)


@models(scf.Forall)
class Forall(Updater[scf.Forall]):
    """The iterations write straight into the buffers of the shared outputs."""

    def buffer_type(self, op: scf.Forall, value: Value, types: BufferTypes) -> MemRefType | Value:
        return op.outputs[value.index - (op.rank if value.producer is None else 0)]

    def bufferize(self, op: scf.Forall, rw: Bufferizer) -> None:
        buffers = [rw.buffer(output) for output in op.outputs]
        shared = op.iter_args
        rw.at_start(op.body)
        for argument, buffer in zip(shared, buffers, strict=True):
            argument.replace_uses(rw.value(bufferization.ToTensor, buffer, result=argument.type))
        op.body.erase_args(argument.index for argument in shared)
        op.update(outputs=[])
        rw.drop_results(op, buffers)
