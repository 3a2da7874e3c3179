"""The emit strategy that writes sparse_tensor.iterate and sparse_tensor.coiterate."""

from __future__ import annotations

from functools import partial

from pyopt.dialects import sparse_tensor
from pyopt.dialects.arith.builders import as_value, constant
from pyopt.ir import Region, Value, index, types_of
from pyopt.passes.sparse.sparsification.accesses import COUNTED, LOCATED, WALKED, Access
from pyopt.passes.sparse.sparsification.emitter import ScfEmitter
from pyopt.passes.sparse.sparsification.expressions import Expr
from pyopt.passes.sparse.sparsification.kernel import Kernel, Nest
from pyopt.passes.sparse.sparsification.operands import Operands
from pyopt.spec.builder import Builder


def _spaces(kernel: Kernel, step: int, expr: Expr) -> dict[int, int]:
    """The level that each operand of `expr` iterates over at this step."""
    found = {}
    for number in sorted(expr.operands):
        for how in WALKED, COUNTED:
            if (level := kernel.accesses[number].level_at(step, how)) is not None:
                found[number] = level
    return found


def why_not_iterators(kernel: Kernel) -> str:
    """Iteration spaces are read-only, and know no subscripts. "" if they can express the kernel."""
    if kernel.output.is_stored_in_levels:
        return "it updates a sparse tensor in place"
    for access in kernel.accesses.values():
        is_padded = any(amounts != (0, 0) for amounts in access.padding)
        if is_padded or any(r.how == LOCATED or r.base is not None for r in access.reaches):
            return f"operand #{access.number} is not indexed by one loop for each level"
    for nest in kernel.nest.walk():
        for case in list(nest.cases.values())[1:]:
            if not _spaces(kernel, nest.step, case.expr):
                return "it also runs where no sparse operand has an entry"
    return ""


class _IteratedOperands(Operands):
    def __init__(self, b: Builder, kernel: Kernel) -> None:
        super().__init__(b, kernel)
        self.current: dict[int, Value] = {}

    def open_levels(self) -> None:
        """Iterators need no arrays."""

    def locate(self, step: int, expr: Expr) -> None:
        """Dense levels have iterators too."""

    def _load_stored(self, access: Access) -> Value:
        if not access.is_stored_in_levels:
            return super()._load_stored(access)
        return self.b.value(sparse_tensor.ExtractValue, access.value, self.current[access.number])


class IteratorEmitter(ScfEmitter):
    operands_class = _IteratedOperands
    operands: _IteratedOperands

    def step_loops(self, nest: Nest) -> None:
        b, step, outer = self.b, nest.step, self.operands.current
        spaces = {
            number: b.value(
                sparse_tensor.ExtractIterationSpace,
                self.kernel.accesses[number].value,
                outer.get(number),
                lo_lvl=level,
                hi_lvl=level + 1,
            )
            for number, level in _spaces(self.kernel, step, nest.expr).items()
        }
        carried, cases = self.output.carried, list(nest.cases.values())
        if not spaces:
            bounds = constant(b, 0), as_value(b, self.operands.range(step))
            body = partial(self.iteration, step, cases[0], {})
            self.output.carried = self.loops.count(*bounds, carried, body)
            return
        members = [list(_spaces(self.kernel, step, case.expr)) for case in cases]
        regions = [Region() for _ in cases]
        fields = {"crd_used_lvls": 1, "outputs": types_of(carried)}
        if len(spaces) == 1:
            loop = b.op(
                sparse_tensor.Iterate, *spaces.values(), carried, region_=regions[0], **fields
            )
            results = loop.results
        else:
            bits = [sum([1 << list(spaces).index(n) for n in numbers]) for numbers in members]
            fields.update(cases=bits, case_regions=regions)
            results = b.op(
                sparse_tensor.Coiterate, list(spaces.values()), carried, **fields
            ).results
        for case, numbers, region in zip(cases, members, regions, strict=True):
            types = [spaces[number].type.iterator for number in numbers]  # type: ignore[attr-defined]
            with b.saved():
                args = b.new_block(region, [*types_of(carried), index, *types]).args
                coordinate, *iterators = args[len(carried) :]
                self.operands.current = outer | dict(zip(numbers, iterators, strict=True))
                yielded = self.iteration(step, case, {}, coordinate, args[: len(carried)])
                b.op(sparse_tensor.Yield, yielded)
        self.operands.current = outer
        self.output.carried = results
