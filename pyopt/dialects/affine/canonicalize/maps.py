"""Patterns for the ops that hold a map or a set."""

from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied, map_attrs
from pyopt.dialects.affine.composition import canonical, composed, concatenated
from pyopt.dialects.affine.index_ops import MapOp
from pyopt.dialects.affine.ranges import simplified_in_range
from pyopt.ir import Operation, Value, affine_constant, affine_dims, affine_symbols
from pyopt.ir.affine_simplify import Flattener
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


def _replace_map(op: Operation, rw: Rewriter, new: Applied) -> bool:
    """By an op like it that applies `new`, and has no discardable attributes."""
    if isinstance(op, MapOp):
        leading: list[Value] = []
    else:
        leading = op.operands[: 1 + isinstance(op, affine.Write)]
    attrs = map_attrs(new.map)
    if isinstance(op, affine.Prefetch):
        attrs = {k: v for k, v in op.attrs.items() if k not in op.discardable_attrs} | attrs
    rw.replace(op, rw.generic(op.info, leading + new.operands, op.result_types, attrs))
    return True


@canonicalizes(affine.Extremum)
def extremum_of_one(op: affine.Extremum, rw: Rewriter) -> bool:
    """min(x) = x"""
    if len(op.map.results) != 1:
        return False
    rw.replace_with(op, affine.Apply, op.operands, map=op.map)
    return True


@canonicalizes(affine.Extremum)
def drop_repeated_results(op: affine.Extremum, rw: Rewriter) -> bool:
    """min(x, y, x) = min(x, y)"""
    distinct = list(dict.fromkeys(op.map.results))
    is_shorter = len(distinct) < len(op.map.results)
    return is_shorter and _replace_map(op, rw, op.applied.with_results(distinct))


@canonicalizes(affine.Extremum)
def merge_nested_extrema(op: affine.Extremum, rw: Rewriter) -> bool:
    """min(x, min(y, z)) = min(x, y, z)"""
    inputs = affine_dims(op.map.dim_count) + affine_symbols(op.map.symbol_count)
    producers = {input: value.producer for input, value in zip(inputs, op.operands, strict=True)}
    kept, nested = [], []
    for result in op.map.results:
        inner = producers.get(result)
        if isinstance(inner, type(op)):
            nested.append(inner.applied)
        else:
            kept.append(result)
    return bool(nested) and _replace_map(
        op, rw, concatenated([op.applied.with_results(kept), *nested])
    )


@canonicalizes(MapOp, affine.Access, affine.Prefetch)
def compose_operands(op: MapOp | affine.Access | affine.Prefetch, rw: Rewriter) -> bool:
    """%j = affine.apply (i + 1); affine.load %m[%j * 2]  =>  affine.load %m[%i * 2 + 2]"""
    old = Applied(op.map, op.operands[len(op.operands) - op.map.input_count :])
    new = simplified_in_range(canonical(composed(old)))
    return not new.is_same(old) and _replace_map(op, rw, new)


@canonicalizes(affine.Extremum)
def sort_results(op: affine.Extremum, rw: Rewriter) -> bool:
    """min(d0, d1, 4) = min(4, d1, d0): in the order of their coefficients."""
    flattener = Flattener()
    forms = [form for result in op.map.results if (form := flattener.flatten(result))]
    if flattener.locals or len(forms) < len(op.map.results):
        return False
    inputs = affine_dims(op.map.dim_count) + affine_symbols(op.map.symbol_count)
    ordered = sorted(forms, key=lambda f: [*[f.terms.get(x, 0) for x in inputs], f.constant])
    results = [flattener.expression(form) for form in ordered]
    return ordered != forms and _replace_map(op, rw, op.applied.with_results(results))


@canonicalizes(affine.If)
def drop_empty_else(op: affine.If, rw: Rewriter) -> bool:
    if op.results or not op.else_region.blocks or op.else_region.entry.body_ops:
        return False
    rw.erase_block(op.else_region.entry)
    rw.modified(op)
    return True


@canonicalizes(affine.If)
def inline_decided_branch(op: affine.If, rw: Rewriter) -> bool:
    """affine.if (0 == 0) { a } else { b }  =>  a;  with (1 == 0), b"""
    tested = op.condition.map.results[0] if op.condition.equalities == (True,) else None
    if tested not in (affine_constant(0), affine_constant(1)):
        return False
    taken = op.then_region if tested is affine_constant(0) else op.else_region
    if not taken.blocks:
        rw.erase(op)
        return True
    terminator = taken.entry.terminator
    rw.inline_block(taken.entry, op)
    rw.replace(op, terminator.operands)
    rw.erase(terminator)
    return True
