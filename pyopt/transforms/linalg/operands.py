"""Simplifies what a linalg.generic takes and gives: constants go inside, and what is unused goes."""

from collections.abc import Collection, Iterable, Sequence

from pyopt.dialects import arith, linalg, tensor
from pyopt.dialects._shaped import is_sparse
from pyopt.dialects.linalg import builders
from pyopt.dialects.linalg.payload import operand_shape
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.ir import AffineMap, FloatAttr, IntegerAttr, TensorType, Use, Value, affine_constant
from pyopt.ir.affine_expr import ADD, CONSTANT, DIM, MUL, AffineExpr
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.effects import is_removable
from pyopt.spec.mixed import constant_of, scalar_or_splat


def bounded_loops(maps: Iterable[AffineMap]) -> set[int]:
    """The loops whose trip counts the operands with these maps give."""
    return {result.value for map in maps for result in map.results if result.kind == DIM}


def can_drop(op: linalg.Structured, dropped: Collection[int]) -> bool:
    """Whether the other operands still give every trip count."""
    kept = [map for position, map in enumerate(op.maps) if position not in dropped]
    return len(bounded_loops(kept)) == op.loop_count


def _terms(expr: AffineExpr) -> list[tuple[int, AffineExpr]]:
    if expr.kind == ADD:
        return _terms(expr.lhs) + _terms(expr.rhs)
    is_scaled = expr.kind == MUL and expr.rhs.kind == CONSTANT
    return [(expr.rhs.value, expr.lhs) if is_scaled else (1, expr)]


def _takes_every_value(expr: AffineExpr, size: int, ranges: Sequence[int]) -> bool:
    """Whether an index such as `d0 * 4 + d1` reaches each element of a dimension."""
    if expr.kind == DIM:
        return True
    reached = 1
    for step, term in sorted(_terms(expr), key=lambda pair: pair[0]):
        if term is not affine_constant(0):
            if term.kind != DIM or ranges[term.value] <= 0 or not 0 < step <= reached:
                return False
            reached += step * (ranges[term.value] - 1)
    return reached == size


def overwrites(op: linalg.Structured, out: Use) -> bool:
    """Whether no element of this output keeps, or contributes, its old value."""
    if op.reads(out):
        return False
    ranges = op.static_loop_ranges()
    used = 0  # a bit for each loop
    for expr, size in zip(op.maps[out.index].results, operand_shape(out.value.type), strict=True):
        if used & expr.dims or not _takes_every_value(expr, size, ranges):
            return False
        used |= expr.dims
    return all(size > 0 or used >> loop & 1 for loop, size in enumerate(ranges))


def _drop_operands(
    rw: Rewriter, op: linalg.Generic, stand_ins: dict[int, Value | None], **fields: object
) -> linalg.Generic:
    """A generic without those operands, which takes over the body; their arguments get stand-ins."""
    inputs, block = len(op.ins), op.payload
    kept = [position for position in range(len(op.operands)) if position not in stand_ins]
    ins = [op.operands[position] for position in kept if position < inputs]
    outs = [op.operands[position] for position in kept if position >= inputs]
    new = builders.generic(rw, ins, outs, [op.maps[n] for n in kept], op.iterators, None, **fields)
    block.terminator.set_operands([op.yielded[n - inputs] for n in kept if n >= inputs])
    for position, stand_in in stand_ins.items():
        if stand_in is not None:
            rw.replace_uses(block.args[position], stand_in)
    block.erase_args(stand_ins)
    rw.inline_region(op.body, new.body)
    for scalar in block.ops:
        rw.inserted(scalar)
    return new


def use_fill_values(op: linalg.Generic, rw: Rewriter) -> bool:
    """generic ins(fill(v, a)) { ^bb(%in): f(%in) } = generic ins(fill(v, a)) { f(v) }"""
    changed = False
    for source, arg in zip(op.ins, op.payload.args, strict=False):
        value = builders.filled_with(source)
        if value is not None and arg.is_used:
            rw.replace_uses(arg, value)
            changed = True
    return changed


def inline_constant_input(op: linalg.Generic, rw: Rewriter) -> bool:
    """generic ins(splat c, x) { ^bb(%a, %b): f(%a, %b) } = generic ins(x) { ^bb(%b): f(c, %b) }"""
    if not op.results:
        return False
    for position, value in enumerate(op.ins):
        scalar = scalar_or_splat(constant_of(value))
        if (
            isinstance(scalar, IntegerAttr | FloatAttr)
            and scalar.type is op.payload.args[position].type
        ):
            if not can_drop(op, [position]):
                return False
            constant = rw.value(arith.Constant, value=scalar)
            rw.replace(op, _drop_operands(rw, op, {position: constant}))
            return True
    return False


def forget_overwritten_outputs(op: linalg.Generic, rw: Rewriter) -> bool:
    """generic outs(x) = generic outs(empty), if nothing of `x` but its shape matters."""
    changed = False
    for use in op.destination_uses:
        value, type = use.value, use.value.type
        if not isinstance(type, TensorType) or isinstance(value.producer, tensor.Empty):
            continue
        if not is_sparse(type) and overwrites(op, use):
            sizes = tensor_builders.mixed_sizes(rw, value)
            rw.set_use(use, tensor_builders.empty(rw, sizes, type.element, type.encoding))
            changed = True
    return changed


def _is_dead_output(op: linalg.Generic, number: int) -> bool:
    arg = op.payload.args[len(op.ins) + number]
    is_only_passed_on = arg.has_one_use and op.yielded[number] is arg
    return not op.results[number].is_used and (not arg.is_used or is_only_passed_on)


def _redundant_operands(op: linalg.Generic) -> dict[int, int | None]:
    """For each operand that can go, the earlier one that it repeats, if any."""
    inputs, maps, args = len(op.ins), op.maps, op.payload.args
    redundant: dict[int, int | None] = {}
    first: dict[Sequence[object], int] = {}
    for position, value in enumerate(op.operands if op.results else op.ins):
        is_input = position < inputs
        is_dead = not args[position].is_used if is_input else _is_dead_output(op, position - inputs)
        key = (value, maps[position], None if is_input else op.yielded[position - inputs])
        if is_dead and can_drop(op, [*redundant, position]):
            redundant[position] = None
        elif key in first and (is_input or not args[position].is_used):
            redundant[position] = first[key]
        else:
            first[key] = position
    return redundant


def drop_redundant_operands(op: linalg.Generic, rw: Rewriter) -> bool:
    """generic ins(x, x, unused) outs(y, dead) = generic ins(x) outs(y)"""
    redundant = _redundant_operands(op)
    inputs, args = len(op.ins), op.payload.args
    if not redundant or len(redundant) == len(op.operands):
        return False
    stand_ins = {n: None if twin is None else args[twin] for n, twin in redundant.items()}
    kept = [n for n in range(inputs, len(op.operands)) if n not in redundant]
    new = _drop_operands(
        rw, op, stand_ins, doc=op.doc, library_call=op.library_call, attrs=op.discardable_attrs
    )
    for result in op.results:
        position = redundant.get(inputs + result.index, inputs + result.index)
        if position is not None:
            rw.replace_uses(result, new.results[kept.index(position)])
    rw.erase(op)
    return True


def cut_unused_cycles(op: linalg.Generic, rw: Rewriter) -> bool:
    """An output that is only updated, `yield f(%out)`, and never used, becomes `yield %out`."""
    changed = False
    for result, arg in zip(op.results, op.payload.args[len(op.ins) :], strict=False):
        update = op.yielded[result.index]
        if result.is_used or not (arg.has_one_use and update.has_one_use):
            continue
        step = arg.users[0]
        if step.results == [update] and is_removable(step):
            rw.replace(step, arg)
            rw.modified(op)
            changed = True
    return changed
