"""Several iterations of a loop, with their inner loops fused."""

from __future__ import annotations

from itertools import groupby

from pyopt.dialects import arith, scf
from pyopt.dialects.scf.builders import build_for
from pyopt.ir import Block, Operation, SymbolTables, Value, ValueMap
from pyopt.ir.reports import remark_passed
from pyopt.passes.loops.interleave_loops.buffers import are_apart, call_with_distinct_buffers
from pyopt.passes.loops.interleave_loops.nest import Nest
from pyopt.spec.builder import Builder
from pyopt.transforms.sparse.storage.emitter import Emitter


def interleave(
    nest: Nest, factor: int, pairs: list[tuple[Value, Value]], symbols: SymbolTables
) -> None:
    """The copies take the iterations below `split`, and the original loop those from it on."""
    loop = nest.loop
    e = Emitter(Builder(loop))
    low, high = loop.lower_bound, loop.upper_bound
    is_safe = e.compare("slt", low, high)
    for condition in are_apart(e, pairs):
        is_safe = e.b.value(arith.AndI, is_safe, condition)
    split = e.select(is_safe, e.subtract(high, e.remainder(e.subtract(high, low), factor)), low)

    def run_copies(outside: dict[Value, Value]) -> None:
        copies = Copies(e, nest, outside, factor)
        e.loop(outside[low], outside[split], copies.emit_iterations, step=factor)

    inputs = list(dict.fromkeys([low, split, *loop.regions[0].captured_values()]))
    e.branch(
        e.compare("ne", split, low),
        lambda: call_with_distinct_buffers(e, loop, symbols, inputs, run_copies),
    )
    loop.update(lower_bound=split)
    remark_passed(loop, f"interleaved {factor} iterations")


class Copies:
    """`copies[n]` has the values of iteration n. What does not vary is computed once, for all."""

    def __init__(self, e: Emitter, nest: Nest, outside: dict[Value, Value], count: int) -> None:
        self.e = e
        self.loop = nest.loop
        self.varying = nest.varying()
        self.copies: list[ValueMap] = [dict(outside.items()) for _ in range(count)]

    def emit_iterations(self, first: Value) -> None:
        for number, copy in enumerate(self.copies):
            copy[self.loop.induction_var] = self.e.add(first, number)
        self._emit_block(self.loop.body)

    def _emit_block(self, block: Block) -> list[Value]:
        """Returns what each copy yields."""
        for is_loop, group in groupby(block.body_ops, lambda op: isinstance(op, scf.For)):
            ops = list(group)
            for op in ops:
                if isinstance(op, scf.For):
                    self._emit_loop(op)
                elif self._is_shared(op):
                    self._share(op.results, self.e.b.clone(op, self.copies[0]).results)
            own = [] if is_loop else [op for op in ops if not self._is_shared(op)]
            for copy in self.copies:
                for op in own:
                    self.e.b.clone(op, copy)
        return self._of_each(block.terminator.operands)

    def _emit_loop(self, loop: scf.For) -> None:
        def body(b: object, counter: Value, carried: list[Value]) -> list[Value]:
            self._share([loop.induction_var], [counter])
            self._deal_out(loop.body.args[1:], carried)
            return self._emit_block(loop.body)

        low, high, step = self._of_each(loop.operands[:3])[:3]
        inits = self._of_each(loop.init_args)
        fused = build_for(self.e.b, low, high, step, inits, body, unsigned=loop.unsigned_cmp)
        self._deal_out(loop.results, fused.results)

    def _is_shared(self, op: Operation) -> bool:
        return bool(op.results) and self.varying.isdisjoint(op.results)

    def _of_each(self, values: list[Value]) -> list[Value]:
        return [copy[value] for copy in self.copies for value in values]

    def _share(self, old: list[Value], new: list[Value]) -> None:
        self._deal_out(old, new * len(self.copies))

    def _deal_out(self, old: list[Value], new: list[Value]) -> None:
        remaining = iter(new)
        for copy in self.copies:
            for value in old:
                copy[value] = next(remaining)
