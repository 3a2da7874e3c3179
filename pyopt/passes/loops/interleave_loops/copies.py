"""Several iterations of a loop, with their inner loops fused."""

from __future__ import annotations

from itertools import groupby

from pyopt.dialects import scf
from pyopt.dialects.scf.builders import build_for
from pyopt.ir import Block, Operation, Value, ValueMap
from pyopt.passes.loops.interleave_loops.nest import Nest
from pyopt.transforms.sparse.storage.emitter import Emitter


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
