"""Lowers the ops of affine to scf, arith, memref and vector."""

from collections.abc import Callable
from typing import Any

from pyopt.dialects import affine, arith, memref, scf
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.expansion import expand_expr, expand_map
from pyopt.dialects.affine.index_ops import MixedRadix
from pyopt.dialects.affine.memory_ops import Subscripted
from pyopt.dialects.arith.builders import REDUCTION_OPS, constant, identity_value
from pyopt.ir import Operation, Region, Value, error_at, i1
from pyopt.ir.traits import CONSTANT_LIKE
from pyopt.rewrite.folding import fold, materialize_folded
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable
from pyopt.spec.registry import op_named
from pyopt.transforms.index_expansion import expand_index_op

_LOWERINGS: OpTable[Callable[[Builder, Any], list[Value]]] = OpTable()
"""`lower(b, op)` builds the new ops before `op`, and returns the values that replace its results."""

_TARGET_DIALECTS = ("arith", "memref", "scf", "vector")


def lower_affine_ops(root: Operation) -> None:
    """Each op is folded first. Replacements wait until the end, so folds see the original operands."""
    replaced: dict[Value, Value] = {}
    lowered: list[Operation] = []
    for op in root.walk()[1:]:
        if op.info.dialect in _TARGET_DIALECTS:
            continue
        b = Builder(op)
        values = None if op.has(CONSTANT_LIKE) else _folded(b, op)
        lower = _LOWERINGS.first_for(op) if values is None else None
        if lower is not None:
            values = lower(b, op)
        if values is not None:
            replaced.update(zip(op.results, values, strict=True))
            lowered.append(op)
    for old in replaced:
        replaced[old] = _final_value(old, replaced)
        old.replace_uses(replaced[old])
    for op in lowered:
        op.erase()


def _final_value(value: Value, replaced: dict[Value, Value]) -> Value:
    for _ in range(len(replaced) + 1):
        if value not in replaced:
            return value
        value = replaced[value]
    raise error_at(value.loc, "cannot be lowered: the value is defined as itself")


def _folded(b: Builder, op: Operation) -> list[Value] | None:
    folded = fold(op)
    while folded == []:
        folded = fold(op)
    return None if folded is None else materialize_folded(b, op, folded)


def expand_bound(b: Builder, bound: Applied, is_max: bool) -> Value:
    best, *others = expand_map(b, bound)
    for other in others:
        best = b.value(arith.MaxSI if is_max else arith.MinSI, best, other)
    return best


def _moved(region: Region) -> Region:
    new = Region()
    new.take_blocks(region)
    return new


@_LOWERINGS.on(affine.Apply, affine.Extremum)
def _lower_map(b: Builder, op: affine.Apply | affine.Extremum) -> list[Value]:
    return [expand_bound(b, op.applied, isinstance(op, affine.Max))]


_LOWERINGS.add(expand_index_op, MixedRadix)


@_LOWERINGS.on(affine.For)
def _lower_for(b: Builder, op: affine.For) -> list[Value]:
    bounds = [expand_bound(b, op.lower_bound, True), expand_bound(b, op.upper_bound, False)]
    operands = [*bounds, constant(b, op.step), *op.inits]
    return b.generic(scf.For.op_info, operands, op.result_types, {}, [_moved(op.body)]).results


@_LOWERINGS.on(affine.Parallel)
def _lower_parallel(b: Builder, op: affine.Parallel) -> list[Value]:
    lowers, uppers = [], []
    for lower, upper in zip(op.lower_bounds, op.upper_bounds, strict=True):
        lowers.append(expand_bound(b, lower, True))
        uppers.append(expand_bound(b, upper, False))
    steps = [constant(b, step) for step in op.steps]
    kinds, types = op.reductions, op.result_types
    if "assign" in kinds:
        raise op.error('cannot be lowered: the reduction "assign" has no identity value')
    inits = [identity_value(b, kind, type) for kind, type in zip(kinds, types, strict=True)]
    terminator = op.body_block.terminator
    with b.saved():
        b.before(terminator)
        b.locate(terminator)
        regions = [Region() for _ in kinds]
        b.op(scf.Reduce, terminator.operands, reductions=regions)
        b.locate(op)
        for region, kind, type in zip(regions, kinds, types, strict=True):
            pair = b.new_block(region, [type, type]).args
            b.op(scf.ReduceReturn, b.value(REDUCTION_OPS[kind], *pair))
    if not steps:  # scf.parallel needs a dimension
        lowers, uppers, steps = [constant(b, 0)], [constant(b, 1)], [constant(b, 1)]
        op.body_block.add_arg(steps[0].type, op.loc)
    body = _moved(op.body)
    return b.op(scf.Parallel, lowers, uppers, steps, inits, outputs=types, region_=body).results


@_LOWERINGS.on(affine.If)
def _lower_if(b: Builder, op: affine.If) -> list[Value]:
    zero = constant(b, 0)
    holds: Value | None = None
    for expr, is_equality in zip(op.condition.map.results, op.condition.equalities, strict=True):
        value = expand_expr(b, expr, op.constraints)
        test = b.value(arith.CmpI, value, zero, predicate="eq" if is_equality else "sge")
        holds = test if holds is None else b.value(arith.AndI, holds, test)
    regions = [_moved(region) for region in op.regions]
    return b.generic(
        scf.If.op_info, [holds or constant(b, 1, i1)], op.result_types, {}, regions
    ).results


@_LOWERINGS.on(affine.Yield)
def _lower_yield(b: Builder, op: affine.Yield) -> list[Value]:
    if not isinstance(op.parent, scf.Parallel):
        b.op(scf.Yield, op.operands)
    return []


def _element(b: Builder, op: Subscripted, number: int = 0) -> list[Value]:
    """A memref, and its indices."""
    buffer, subscripts = op.element(number)
    return [buffer, *expand_map(b, subscripts)]


_PLAIN_ACCESSES = {
    "affine.load": "memref.load",
    "affine.store": "memref.store",
    "affine.vector_load": "vector.load",
    "affine.vector_store": "vector.store",
}


@_LOWERINGS.on(affine.Access)
def _lower_access(b: Builder, op: affine.Access) -> list[Value]:
    operands = op.operands[: op.first_memref] + _element(b, op)
    return b.generic(op_named(_PLAIN_ACCESSES[op.name]), operands, op.result_types, {}).results


@_LOWERINGS.on(affine.Prefetch)
def _lower_prefetch(b: Builder, op: affine.Prefetch) -> list[Value]:
    hints = {key: op.attrs[key] for key in ("isWrite", "localityHint", "isDataCache")}
    return b.generic(memref.Prefetch.op_info, _element(b, op), [], hints).results


@_LOWERINGS.on(affine.DmaStart)
def _lower_dma_start(b: Builder, op: affine.DmaStart) -> list[Value]:
    source, destination, tag = [_element(b, op, number) for number in range(3)]
    count, *strides = op.sizes
    return b.op(memref.DmaStart, [*source, *destination, count, *tag, *strides]).results


@_LOWERINGS.on(affine.DmaWait)
def _lower_dma_wait(b: Builder, op: affine.DmaWait) -> list[Value]:
    tag, *indices = _element(b, op)
    return b.op(memref.DmaWait, tag, indices, op.sizes[0]).results
