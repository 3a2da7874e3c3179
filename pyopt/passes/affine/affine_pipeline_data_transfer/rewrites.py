"""Doubling a buffer, and shifting some ops of a loop into the iteration before."""

from __future__ import annotations

from typing import cast

from pyopt.dialects import affine, memref
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.apply_chains import apply_of, producers_first
from pyopt.dialects.affine.builders import apply, build_for
from pyopt.dialects.affine.composition import fully_composed
from pyopt.dialects.memref.builders import alloc, folded_dim
from pyopt.ir import (
    DYNAMIC,
    AffineExpr,
    AffineMap,
    MemRefType,
    Operation,
    Value,
    ValueMap,
    affine_dim,
)
from pyopt.passes.affine.affine_pipeline_data_transfer.transfers import can_be_doubled
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed
from pyopt.transforms.affine_unroll import promote_if_single_iteration
from pyopt.transforms.replace_memref import Remapping, replace_memref


def _of_counter(b: Builder, expr: AffineExpr, counter: Value) -> Value:
    return apply(b, Applied(AffineMap.get(1, 0, [expr]), [counter]))


def double_buffer(old: Value, loop: affine.For) -> bool:
    """old[j]  =>  new[i mod 2, j], within the loop over i. As in mlir-opt, `new` is made even on failure."""
    type = cast(MemRefType, old.type)
    b = Builder(loop)
    sizes: list[Mixed] = [
        folded_dim(b, old, k) if n == DYNAMIC else n for k, n in enumerate(type.shape)
    ]
    new = alloc(b, [2, *sizes], type.element, type.space)
    if not can_be_doubled(old, loop):
        return False
    b.at_start(loop.body_block)
    half = _of_counter(b, affine_dim(0) // loop.step % 2, loop.induction_var)
    users = [user for user in old.users if loop.contains(user)]
    replace_memref(old, new, Remapping(leading=[half]), users)
    b.after(loop)
    b.op(memref.Dealloc, new)
    left = old.users
    if isinstance(old.producer, (memref.Alloc, memref.Alloca)) and len(left) < 2:
        if all(isinstance(user, memref.Dealloc) for user in left):
            for op in [*left, old.producer]:
                op.erase()
    return True


def _applies_behind(values: list[Value]) -> list[Operation]:
    lasts = [op for op in map(apply_of, values) if op is not None]
    return [op for last in lasts for op in producers_first(last, lambda _: True)]


def _give_own_applies(op: Operation) -> None:
    """Unless it alone uses the affine.apply ops behind its operands, makes it one for each."""
    if all(user is op for each in _applies_behind(op.operands) for user in each.users):
        return
    shared = [value for value in op.operands if isinstance(value.producer, affine.Apply)]
    whole = fully_composed(Applied(AffineMap.identity(len(shared)), shared))
    own: ValueMap = {}
    for value, result in zip(shared, whole.map.results, strict=True):
        own.setdefault(value, apply(Builder(op), whole.with_results([result])))
    op.set_operands([own.get(value, value) for value in op.operands])


def early_ops(loop: affine.For, starts: list[affine.DmaStart]) -> set[Operation] | None:
    """The DMAs with what computes their subscripts. None if they exchange values with the rest."""
    early: set[Operation] = set(starts)
    for start in starts:
        _give_own_applies(start)
        early.update([op for op in _applies_behind(start.operands) if op.block is loop.body_block])
    for op in early:
        producers = [v.producer for v in op.operands if v.producer and v.block is loop.body_block]
        if not early.issuperset(producers + op.users):
            return None
    return early


def shift_early(loop: affine.For, early: set[Operation], trips: int) -> None:
    """for i = 0 to n { a(i); b(i) }  =>  a(0); for i = 1 to n { a(i); b(i - 1) }; b(n - 1)"""
    ops = loop.body_block.body_ops
    first, rest = [op for op in ops if op in early], [op for op in ops if op not in early]
    lower, step = loop.lower_bound, loop.step

    def after(count: int) -> Applied:
        return lower.with_results([lower.map.results[0] + count * step])

    for start, end, leading, trailing in (
        (0, 1, first, []),
        (1, trips, first, rest),
        (trips, trips + 1, [], rest),
    ):
        b = Builder(loop)
        part = build_for(b, after(start), after(end), step)
        b.at_start(part.body_block)
        mapping: ValueMap = {loop.induction_var: part.induction_var}
        for op in leading:
            b.clone(op, mapping)
        if trailing and loop.induction_var.is_used:
            mapping[loop.induction_var] = _of_counter(b, affine_dim(0) - step, part.induction_var)
        for op in trailing:
            b.clone(op, mapping)
        promote_if_single_iteration(part)
    loop.erase()
