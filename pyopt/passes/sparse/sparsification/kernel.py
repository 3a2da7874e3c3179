"""Plans the loops of one linalg.generic, and changes no IR. What stands in the way is an Obstacle."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from math import prod

from pyopt.dialects import linalg, sparse_tensor
from pyopt.dialects.sparse_tensor.levels import SINGLETON
from pyopt.ir import AffineExpr
from pyopt.ir.affine_expr import ADD, CONSTANT, DIM, MUL
from pyopt.ir.limits import MAX_NESTING
from pyopt.passes.sparse.sparsification import obstacles
from pyopt.passes.sparse.sparsification.accesses import WALKED, accesses_of, assign_steps
from pyopt.passes.sparse.sparsification.expressions import (
    BinaryFormula,
    Expr,
    Formula,
    Function,
    Load,
    Overwrite,
    result_of,
    without,
)
from pyopt.passes.sparse.sparsification.lattices import (
    FEW_CASES,
    MAX_CASES,
    Lattice,
    lattice,
    too_many_cases,
)
from pyopt.passes.sparse.sparsification.obstacles import Obstacle
from pyopt.passes.sparse.sparsification.payload import Payload
from pyopt.spec.effects import is_effect_free
from pyopt.transforms.sparse.tensors import is_fresh


class Nest:
    """Computes `expr` in the steps from `step` on. After the last step it has no cases.

    Each case gets a loop. That loop runs until one of the case's operands has no more entries, and
    chooses among the cases that need no others.
    """

    def __init__(self, step: int, expr: Expr, cases: dict[frozenset[int], Nest]) -> None:
        self.step = step
        self.expr = expr
        self.cases = cases

    def within(self, present: frozenset[int]) -> dict[frozenset[int], Nest]:
        return {needed: nest for needed, nest in self.cases.items() if needed <= present}

    def walk(self) -> Iterator[Nest]:
        yield self
        for nest in self.cases.values():
            yield from nest.walk()


def _digits(expr: AffineExpr, ranges: list[int]) -> list[int]:
    """The loops that the subscript determines: `i`, or both of `a * 4 + b` where `b` is below 4."""
    if expr.kind == DIM:
        return [expr.value]
    for block, place in ((expr.lhs, expr.rhs), (expr.rhs, expr.lhs)) if expr.kind == ADD else ():
        is_scaled = block.kind == MUL and block.lhs.kind == DIM and block.rhs.kind == CONSTANT
        if is_scaled and place.kind == DIM:
            return [block.lhs.value, place.value] if ranges[place.value] == block.rhs.value else []
    return []


class Kernel:
    def __init__(self, op: linalg.Generic) -> None:
        if len(op.outs) != 1:
            raise Obstacle("it does not have exactly one output", obstacles.densify_all)
        if not all(is_effect_free(inner) for inner in op.payload.ops):
            raise Obstacle("its body has side effects", obstacles.densify_all)
        self.op = op
        self.payload = Payload(op)
        self.accesses = accesses_of(op)
        self.output = self.accesses[len(op.ins)]
        self.reads_output = op.payload.args[-1].is_used
        ranges = op.static_loop_ranges()
        digits = [_digits(expr, ranges) for expr in self.output.subscripts]
        indexing = [loop for loops in digits for loop in loops]
        self.fills_output = len(set(indexing)) == len(indexing) and all(
            len(loops) == 1 or (size > 0 and loops and prod([ranges[n] for n in loops]) == size)
            for loops, size in zip(digits, self.output.type.dim_shape, strict=True)
        )
        """Whether the loops come by every element of the output."""
        self.reduction_loops = set(range(op.loop_count)) - set(indexing)
        """Those that may come back to an element of the output."""
        root = self.payload.expression(op.yielded[0])
        if root.depth > MAX_NESTING:
            raise Obstacle(f"its body chains more than {MAX_NESTING} ops", obstacles.densify_all)
        self.formulas = [node for node in root.nodes() if isinstance(node, Formula)]
        self.inserts = self._needs_insertion(root)
        self.output.is_stored_in_levels &= not self.inserts
        self.steps = assign_steps(list(self.accesses.values()), op.loop_count)
        self.expansion_step = self._expansion_step() if self.inserts else None
        if self._leaves_old_values():
            root = Overwrite(root.type, [root, Load(root.type, self.output.number)])
        self.case_count = 0
        self.idle_input = self._idle_input(root)
        self.nest = self._plan(0, root, 1)
        self._check_order()

    @property
    def clears_output(self) -> bool:
        """Whether a dense output is zero wherever the result has no entry."""
        return self.fills_output and not self.reads_output and not self.output.type.is_sparse

    @property
    def has_windows(self) -> bool:
        reaches = [reach for access in self.accesses.values() for reach in access.reaches]
        return any(reach.base is not None for reach in reaches)

    def walked_at(self, step: int) -> frozenset[int]:
        accesses = self.accesses.items()
        return frozenset([n for n, a in accesses if a.level_at(step, WALKED) is not None])

    def _needs_insertion(self, root: Expr) -> bool:
        """A sparse output is updated in place if it keeps its entries. Else it starts empty."""
        output = self.output
        if all(level.is_dense for level in output.type.levels):
            return False
        if is_fresh(output.value):
            return True
        may_drop_entries = any(
            isinstance(node, BinaryFormula) or isinstance(node.op, sparse_tensor.Select)
            for node in self.formulas
        )
        if without(root) and not without(root, frozenset([output.number])) and not may_drop_entries:
            if output.value is self.op.outs[0] and not output.type.encoding.explicit_value:
                return False
        is_replaced = self.fills_output and not (self.reads_output and self.reduction_loops)
        remedy = obstacles.start_from_empty if is_replaced else obstacles.densify_output
        raise Obstacle("its sparse output is not empty, and may gain entries", remedy)

    def _expansion_step(self) -> int | None:
        """Entries are inserted in order. Only within a row may they come in any order."""
        *row, last = [e.value for e in self.output.subscripts]
        if not self.op.maps[-1].is_projected_permutation() or row != list(range(len(row))):
            reason = "the loops do not produce its sparse output row by row"
            raise Obstacle(reason, obstacles.densify_output)
        return None if last == len(row) else self.steps.index(len(row))

    def _leaves_old_values(self) -> bool:
        """Whether the output may be nonzero where the kernel's result has no entry."""
        if self.formulas:  # With them, a missing result means that nothing is stored.
            return False
        if self.reduction_loops or self.inserts:
            return bool(self.reduction_loops)
        if self.reads_output or not self.fills_output:
            return True
        return self.output.type.is_sparse and not is_fresh(self.output.value)

    def _cases(self, expr: Expr, sparse: frozenset[int]) -> Lattice:
        cases = lattice(expr, sparse)
        for needed in list(cases)[1:]:
            result = result_of(cases[needed])
            if isinstance(result, Load) and result.operand == self.output.number:  # x = x
                del cases[needed]
        return cases

    def _idle_input(self, root: Expr) -> int | None:
        """A sparse one that is cheap to make dense, and without which no iteration can be skipped.

        In `(x[i, j] - mean[i]) * rsqrt(variance[i])`, the mean and the variance only multiply the
        cases. A kernel that mlir-opt can sparsify has none, so that its loops stay the same.
        """
        walked = frozenset().union(*map(self.walked_at, range(len(self.steps))))
        if self.formulas or not any(
            type(n) is Function and n.operands & walked for n in root.nodes()
        ):
            return None
        dense = [a for a in self.accesses.values() if not a.type.is_sparse]
        small = [n for n in walked if any(map(self.accesses[n].is_no_larger_than, dense))]
        cases = self._cases(root, walked) if small else {}
        least = [case for case in cases if not any(other < case for other in cases)]
        return min(set(small).difference([self.output.number], *least), default=None)

    def _plan(self, step: int, expr: Expr, copies: int) -> Nest:
        if step == len(self.steps):
            self.case_count += copies
            if self.case_count > FEW_CASES and self.idle_input is not None:
                reason = f"it skips nothing, and the operands combine in over {FEW_CASES} ways"
                raise Obstacle(reason, obstacles.densify_input(self.idle_input))
            if self.case_count > MAX_CASES:
                raise too_many_cases()
            return Nest(step, expr, {})
        cases = self._cases(expr, self.walked_at(step))
        nests = {}
        for needed, case in cases.items():
            loops = sum([needed <= present for present in cases])
            nests[needed] = self._plan(step + 1, case, copies * loops)
        return Nest(step, expr, nests)

    def _check_order(self) -> None:
        """Merging, inserting and restarting a reduction all rely on sorted coordinates."""
        is_sensitive = self.inserts or any(
            isinstance(node.op, sparse_tensor.Reduce) for node in self.formulas
        )
        merges = {n.step for n in self.nest.walk() if sum([len(c) or 1 for c in n.cases]) > 1}
        for number, access in self.accesses.items():
            levels = access.type.levels[: len(access.reaches)]
            is_split = any(not a.unique and b.format != SINGLETON for a, b in pairwise(levels))
            unsorted = {
                r.step for r, t in zip(access.reaches, levels, strict=True) if not t.ordered
            }
            if is_split or unsorted & merges or (unsorted and is_sensitive):
                is_input = access is not self.output
                remedy = obstacles.sort_input(number) if is_input else obstacles.densify_output
                raise Obstacle(f"the entries of operand #{number} are not in order", remedy)
