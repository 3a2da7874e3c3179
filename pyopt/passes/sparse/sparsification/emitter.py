"""Emits the loop nest that a kernel's plan describes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from pyopt.dialects import scf, sparse_tensor
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.linalg.attributes import PARALLEL
from pyopt.dialects.scf.builders import build_parallel
from pyopt.ir import Region, Value
from pyopt.passes.sparse.sparsification.accesses import BEFORE_LOOPS
from pyopt.passes.sparse.sparsification.evaluation import Evaluator
from pyopt.passes.sparse.sparsification.expressions import (
    Expr,
    Formula,
    Load,
    Sum,
    Zero,
    result_of,
    without,
)
from pyopt.passes.sparse.sparsification.kernel import Kernel, Nest
from pyopt.passes.sparse.sparsification.operands import Operands
from pyopt.passes.sparse.sparsification.output import Output
from pyopt.spec.builder import Builder
from pyopt.transforms.sparse.loops import Body, Loops


class ScfEmitter:
    """Emits scf loops over the operands' arrays."""

    operands_class = Operands

    def __init__(self, b: Builder, kernel: Kernel, parallelization: str) -> None:
        self.b = b
        self.kernel = kernel
        self.parallelization = parallelization
        self.loops = Loops(b, kernel.op.name)
        self.operands = self.operands_class(b, kernel)
        self.output = Output(self.operands)
        self.evaluator = Evaluator(b, kernel.payload, self._load, self.operands.loops)
        self.hoisted: dict[Load, Value] = {}
        self.identity: Value | None = None

    def emit(self) -> Value:
        self.identity = self._reduction_identity()
        self.operands.open_levels()
        self.operands.locate(BEFORE_LOOPS, self.kernel.nest.expr)
        self._nest(self.kernel.nest)
        del self.evaluator  # it refers back, and the command does not collect cycles
        return self.output.finish()

    def _reduction_identity(self) -> Value | None:
        """Of the sparse_tensor.reduce that accumulates the output, if there is one."""
        for formula in self.kernel.formulas:
            op = formula.op
            if (
                isinstance(op, sparse_tensor.Reduce)
                and self.kernel.output.number in formula.operands
            ):
                identity = self.kernel.payload.expression(op.identity)
                if not identity.operands and self.kernel.op.loop_count:
                    return self.evaluator.value(identity)
        return None

    def _load(self, load: Load) -> Value:
        if load.operand == self.kernel.output.number:
            return self.output.load(self.identity)
        return self.hoisted.get(load) or self.operands.load(self.kernel.accesses[load.operand])

    def _nest(self, nest: Nest) -> None:
        if nest.step == len(self.kernel.steps):
            self._assign(nest.expr)
            return
        outer = self.hoisted
        reduces = self._hoist(nest)
        if nest.step == self.kernel.expansion_step:
            self.output.expand_row()
        self.step_loops(nest)
        if reduces:
            self.output.end_reduction()
        if nest.step == self.kernel.expansion_step:
            self.output.compress_row()
        self.hoisted = outer

    def _assign(self, root: Expr) -> None:
        left = without(root)
        expr = left and result_of(left)
        if self.kernel.clears_output and not self.kernel.payload.encoded:
            # It was not cleared beforehand, since it may share its buffer with an input.
            self.output.store(self.evaluator.value(expr or Zero(root.type)))
        elif isinstance(expr, Formula) and isinstance(expr.op, sparse_tensor.Select):
            value = self.evaluator.value(expr.args[0])
            self.output.when(self.evaluator.inline(expr, [value]), lambda: self.output.store(value))
        elif expr is not None:
            self.output.store(self.evaluator.value(expr))

    def _hoist(self, nest: Nest) -> bool:
        """Loads what the remaining loops do not change. Returns whether the output is among it."""
        kernel = self.kernel
        loads = [node for node in result_of(nest.expr).nodes() if isinstance(node, Load)]
        if kernel.inserts:
            loads.append(Load(nest.expr.type, kernel.output.number))
        self.hoisted = self.hoisted.copy()
        reduces = False
        for load in loads:
            if kernel.accesses[load.operand].last_step != nest.step - 1:
                continue
            if load.operand != kernel.output.number:
                self.hoisted[load] = self._load(load)
            elif not reduces:
                reduces = True
                is_first_visit = kernel.reduction_loops.isdisjoint(kernel.steps[: nest.step])
                identity = self.identity if is_first_visit else None
                self.output.start_reduction(identity or self._load(load))
        return reduces

    def step_loops(self, nest: Nest) -> None:
        """One loop for each case, each going on from where the last one stopped."""
        counter: Value | None = constant(self.b, 0)
        self.operands.start(nest.step, nest.expr)
        if frozenset() not in nest.cases:
            counter = None
        for present, case in nest.cases.items():
            walkers = self.operands.walkers(nest.step, present)
            choices = nest.within(present)
            only_case = partial(self.iteration, nest.step, case, {})
            step = constant(self.b, 1)
            if not walkers:
                assert counter is not None
                bounds = counter, self.operands.bound(nest.step, case.expr), step
                self._count(nest, present, bounds, only_case)
            elif len(walkers) == len(choices) == 1 and walkers[0].is_counted:
                walker = walkers[0]
                body = self.loops.at_position(walker, only_case)
                self._count(nest, present, (walker.cursor[0], walker.end, step), body)
            else:
                body = partial(self.iteration, nest.step, case, choices)
                self.output.carried, counter = self.loops.merge(
                    walkers, self.output.carried, body, counter
                )

    def iteration(
        self,
        step: int,
        case: Nest,
        choices: dict[frozenset[int], Nest],
        coordinate: Value,
        carried: list[Value],
    ) -> list[Value]:
        """The body of the loop for `case`. With no `choices`, that case holds at every coordinate."""
        loop = self.kernel.steps[step]
        if loop is not None:
            self.operands.loops.append(coordinate)
        self.operands.locate(step, case.expr)
        if choices:
            cases = [
                (self.operands.walkers(step, needed), partial(self._enter, nest))
                for needed, nest in choices.items()
            ]
            results = self.loops.choose(coordinate, cases, carried)
        else:
            results = self._enter(case, carried)
        if loop is not None:
            self.operands.loops.pop()
        return results

    def _enter(self, nest: Nest, carried: Sequence[Value]) -> list[Value]:
        self.output.carried = carried
        self._nest(nest)
        if not self.kernel.has_windows:  # Most windows are empty, and must not make entries.
            self.output.mark_valid()
        return self.output.carried

    def _count(
        self, nest: Nest, present: frozenset[int], bounds: tuple[Value, Value, Value], body: Body
    ) -> None:
        low, high, step = bounds
        carried = self.output.carried
        if not self._runs_in_parallel(nest, present):
            self.output.carried = self.loops.count(low, high, carried, body, step)
            return
        b = self.b
        loop = build_parallel(b, [low], [high], [step], carried)
        block = loop.regions[0].entry
        with b.saved():
            b.at_start(block)
            results = body(block.args[0], carried)
            if results:
                self._reduce_in_parallel(carried[0], results[0])
        self.output.carried = self.loops.mark(loop)

    def _runs_in_parallel(self, nest: Nest, present: frozenset[int]) -> bool:
        kernel, strategy = self.kernel, self.parallelization
        loop = kernel.steps[nest.step]
        if strategy == "none" or kernel.inserts or loop is None:
            return False
        if (nest.step and strategy.endswith("outer-loop")) or (
            present and strategy.startswith("dense")
        ):
            return False
        if not all(
            walker.level.type.ordered for walker in self.operands.walkers(nest.step, present)
        ):
            return False
        if loop not in kernel.reduction_loops:
            return kernel.op.iterators[loop] == PARALLEL
        expr, number = result_of(nest.cases[present].expr), kernel.output.number
        if not (
            self.output.carried and nest.step == len(kernel.steps) - 1 and isinstance(expr, Sum)
        ):
            return False
        accumulators = [arg for arg in expr.args if number in arg.operands]
        return len(accumulators) == 1 and isinstance(accumulators[0], Load) and not kernel.formulas

    def _reduce_in_parallel(self, initial: Value, total: Value) -> None:
        """%total = op %initial, %term  =>  scf.reduce(%term) { op %a, %b }"""
        b, combiner = self.b, total.producer
        assert combiner is not None
        term = combiner.operands[combiner.operands[0] is initial]
        region = Region()
        b.op(scf.Reduce, [term], reductions=[region])
        b.new_block(region, [total.type] * 2).insert(combiner)
        combiner.set_operands(region.args)
        b.op(scf.ReduceReturn, total)
