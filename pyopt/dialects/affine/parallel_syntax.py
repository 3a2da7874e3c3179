"""`affine.parallel (%i, %j) = (0, max(%a, 1)) to (8, %n) step (1, 2) reduce ("addf") -> (f32)`"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.hooks import write_extra_attrs, write_results
from pyopt.dialects.arith.attributes import REDUCTION_KIND
from pyopt.ir import DenseAttr, TensorType, Value, i32, index, quote

if TYPE_CHECKING:
    from pyopt.dialects.affine.control_ops import Parallel
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer


def group_attr(sizes: Sequence[int]) -> DenseAttr:
    return DenseAttr.from_scalars(TensorType.get([len(sizes)], i32), sizes)


def _parse_group(p: Parser, combiner: str) -> Applied:
    operands: list[Value] = []
    is_combined = p.accept(combiner)
    return Applied(p.affine_expression(operands, is_combined), operands)


def _parse_bounds(p: Parser, state: OpState, side: str, combiner: str) -> None:
    groups = p.delimited("(", lambda: _parse_group(p, combiner), ")")
    joined = Applied.joined(groups)
    state.operands += joined.operands
    state.set_attr(f"{side}BoundsMap", joined.map)
    state.set_attr(f"{side}BoundsGroups", group_attr([len(g.map.results) for g in groups]))


def _parse_step(p: Parser, state: OpState) -> int:
    step = p.affine_expression([]).single_constant
    if step is None:
        raise p.op_error("steps must be constant integers", state.position)
    return step


def _parse_reduction(p: Parser) -> str:
    start = p.position
    kind = p.string()
    if kind not in REDUCTION_KIND.attrs:
        raise p.op_error(f"invalid reduction value: {quote(kind)}", start)
    return kind


def parse_parallel(p: Parser, state: OpState) -> None:
    arguments = p.delimited("(", lambda: p.argument(index), ")", "in argument list")
    p.expect("=")
    _parse_bounds(p, state, "lower", "max")
    p.expect("to")
    _parse_bounds(p, state, "upper", "min")
    steps = [1] * len(arguments)
    if p.accept("step"):
        steps = p.delimited("(", lambda: _parse_step(p, state), ")")
    state.set_prop("steps", steps)
    reduces = p.accept("reduce")
    kinds = p.delimited("(", lambda: _parse_reduction(p), ")") if reduces else []
    state.set_prop("reductions", kinds)
    state.result_types = p.optional_arrow_types()
    state.add_region(p.terminated_region(state, arguments))
    state.add_attrs(p.attr_dict())


def _write_bounds(p: Printer, groups: list[Applied], combiner: str) -> None:
    for position, group in enumerate(groups):
        is_combined = len(group.map.results) != 1
        p.write((", " if position else "") + (f"{combiner}(" if is_combined else ""))
        write_results(p, group.map, group.operands, 0)
        p.write(")" if is_combined else "")


def print_parallel(op: Parallel, p: Printer) -> None:
    p.write(f" ({p.names(op.induction_vars)}) = (")
    _write_bounds(p, op.lower_bounds, "max")
    p.write(") to (")
    _write_bounds(p, op.upper_bounds, "min")
    p.write(")")
    if any(step != 1 for step in op.steps):
        p.write(f" step ({', '.join(map(str, op.steps))})")
    if op.results:
        p.write(f" reduce ({', '.join(map(quote, op.reductions))}) -> ({p.types_of(op.results)})")
    p.write(" ")
    p.region(op.body, False, bool(op.results))
    write_extra_attrs(p, op, 6)
