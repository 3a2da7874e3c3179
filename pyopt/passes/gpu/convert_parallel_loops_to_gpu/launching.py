"""Builds the launch for a nest that `legality` accepts."""

from pyopt.dialects import arith, gpu, scf
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import apply
from pyopt.dialects.arith.builders import constant, identity_attr, reduction_kind
from pyopt.dialects.gpu.builders import build_launch
from pyopt.dialects.scf.builders import build_for, build_if
from pyopt.ir import (
    UNIT_ATTR,
    AffineExpr,
    AffineMap,
    Region,
    Value,
    ValueMap,
    affine_dim,
    affine_symbols,
    clone_region,
)
from pyopt.passes.gpu.convert_parallel_loops_to_gpu.bounds import build_upper_limit, is_invariant
from pyopt.passes.gpu.convert_parallel_loops_to_gpu.legality import SEQUENTIAL, mappings_of
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import constant_of

_D0 = affine_dim(0)
_S0, _S1 = affine_symbols(2)


def launch_nest(nest: scf.Parallel) -> None:
    launcher = _Launcher(nest)
    launcher.add_loop(nest)
    launcher.launch.set_attr("SCFToGPU_visited", UNIT_ATTR)  # mlir-opt leaves this mark
    nest.erase()


class _Launcher:
    def __init__(self, nest: scf.Parallel) -> None:
        self.nest = nest
        self.b = Builder(nest)
        ones = [constant(self.b, 1)] * 3
        self.launch = build_launch(self.b, ones, ones)
        self.b.at_start(self.launch.body.entry)
        self.copies: ValueMap = {}

    def _copy_of(self, value: Value) -> Value:
        return self.copies.get(value, value)

    def add_loop(self, loop: scf.Parallel) -> None:
        b = self.b
        self.launch.attrs = self.launch.attrs | {
            k: a for k, a in loop.discardable_attrs.items() if k != "mapping"
        }
        with b.saved():
            b.locate(loop)
            for dim, mapping in enumerate(mappings_of(loop)):
                bounds = loop.lower_bound[dim], loop.upper_bound[dim], loop.step[dim]
                if mapping.processor == SEQUENTIAL:
                    lower, upper, step = map(self._copy_of, bounds)
                    sequence = build_for(b, lower, upper, step)
                    b.at_start(sequence.body)
                    self.copies[loop.body.args[dim]] = sequence.induction_var
                else:
                    self.copies[loop.body.args[dim]] = self._spread(mapping, *bounds)
            for op in loop.body.body_ops:
                if isinstance(op, scf.Parallel):
                    self.add_loop(op)
                else:
                    b.clone(op, self.copies)
            if loop.results:
                self.copies[loop.results[0]] = self._reduce(loop)

    def _spread(self, mapping: gpu.LoopMapping, lower: Value, upper: Value, step: Value) -> Value:
        """Size the launch for one dimension, and return this thread's index along it."""
        b, host = self.b, Builder(self.launch)
        position = gpu.Processor.cases.index(mapping.processor)
        id = self.launch.body.args[position]
        at = self._apply(b, mapping.map, _D0 * _S0 + _S1, [id, step, lower])
        is_exact = is_invariant(upper, self.nest)
        limit = upper if is_exact else build_upper_limit(host, upper)
        size = self._apply(host, mapping.bound, (_D0 - _S0).ceildiv(_S1), [limit, lower, step])
        self.launch.set_operand(position, size)
        if not is_exact:
            inside = b.value(arith.CmpI, at, self._copy_of(upper), predicate="slt")
            b.at_start(build_if(b, inside).then_block)
        return at

    def _apply(self, b: Builder, outer: AffineMap, inner: AffineExpr, given: list[Value]) -> Value:
        """outer(inner(given)), with a copy of each constant from inside the nest."""
        operands = [
            b.clone(value.producer).results[0]
            if value.producer is not None and self.nest.defines(value)
            else value
            for value in given
        ]
        return apply(b, Applied(outer.compose(AffineMap.get(1, 2, [inner])), operands))

    def _reduce(self, loop: scf.Parallel) -> Value:
        b, combiner = self.b, loop.reduce_op.regions[0]
        body = Region()
        clone_region(combiner, body, {})
        end = body.entry.terminator
        Builder(end).op(gpu.Yield, end.operands)
        end.erase()
        total = b.value(gpu.AllReduce, self._copy_of(loop.reduce_op.operands[0]), body=body)
        if _starts_at_identity(loop):
            return total
        values = dict(zip(combiner.args, (self._copy_of(loop.init_vals[0]), total), strict=True))
        for op in combiner.entry.body_ops:
            b.clone(op, values)
        return values[combiner.entry.terminator.operands[0]]


def _starts_at_identity(loop: scf.Parallel) -> bool:
    combiner, init = loop.reduce_op.regions[0], loop.init_vals[0]
    op = combiner.entry.terminator.operands[0].producer
    if op is None or set(op.operands) != set(combiner.args):
        return False
    kind = reduction_kind(op)
    return kind is not None and constant_of(init) is identity_attr(kind, init.type)
