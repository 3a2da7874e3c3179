"""Exact, cached answers about conditions. isl is imported for the first that is not simple."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, reduce
from operator import or_
from typing import Any, Final, TypeVar

from pyopt.analysis.conditions import (
    ALL,
    ALWAYS,
    ANY,
    NEVER,
    ZERO,
    Condition,
    all_equal,
    all_of,
    linear_form,
    positions_in,
    variables_in,
)
from pyopt.analysis.points import Point, all_points, first_point, symbols_in
from pyopt.analysis.projection import has_solution, without_dims
from pyopt.analysis.refutation import is_refuted
from pyopt.ir.affine_expr import DIM, FLOORDIV, MOD, SYMBOL, AffineExpr, affine_dim
from pyopt.ir.limits import MAX_SOLVER_STEPS

T = TypeVar("T")

CACHED_ANSWERS: Final = 1 << 12
_BINDINGS: Final = "islpy._isl"


@cache
def _library() -> tuple[Any, Any]:
    isl = sys.modules.get(_BINDINGS) or _load_bindings()
    context = isl.Context()
    context.set_max_operations(MAX_SOLVER_STEPS)
    return isl, context


def _load_bindings() -> Any:
    """Without the rest of islpy, which takes twice as long to look up its own version."""
    from importlib.machinery import PathFinder
    from importlib.util import find_spec, module_from_spec

    package: Any = find_spec("islpy")
    spec: Any = PathFinder.find_spec(_BINDINGS, package.submodule_search_locations)
    module = sys.modules[_BINDINGS] = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def within_budget(question: Callable[[], T]) -> T | None:
    """Run calls to isl. None if they take more than MAX_SOLVER_STEPS."""
    isl, context = _library()
    context.reset_operations()
    try:
        return question()
    except isl.Error:
        return None


def parse(kind: str, text: str) -> Any:
    """An isl object of the class `kind`. Call it inside `within_budget`."""
    isl, context = _library()
    return getattr(isl, kind).read_from_str(context, text)


def fixed(points: Any, position: int, value: int) -> Any:
    """Those of an isl set that have that value at that position."""
    isl, context = _library()
    return points.fix_val(isl.dim_type.set, position, isl.Val.int_from_si(context, value))


def _names(prefix: str, count: int) -> str:
    return ",".join([f"{prefix}{position}" for position in range(count)])


def expr_text(expr: AffineExpr) -> str:
    form = linear_form(expr)
    terms = [f"{factor}*{_term_text(term)}" for term, factor in form.terms.items()]
    return " + ".join([*terms, str(form.constant)])


def _term_text(term: AffineExpr) -> str:
    if term.kind in (DIM, SYMBOL):
        return term.format()
    if term.kind == MOD:
        return f"(({expr_text(term.lhs)}) mod {term.rhs.value})"
    rounding = "floor" if term.kind == FLOORDIV else "ceil"
    return f"{rounding}(({expr_text(term.lhs)})/{term.rhs.value})"


def condition_text(condition: Condition) -> str:
    if condition.kind < ALL:
        return f"{expr_text(condition.expr)} {'=' if condition.kind == ZERO else '>='} 0"
    if not condition.parts:
        return "true" if condition is ALWAYS else "false"
    if condition.kind != ALL:
        return "(" + " or ".join([condition_text(part) for part in condition.parts]) + ")"
    # isl intersects as it reads, so whatever follows a disjunction is done once for each branch.
    parts = sorted(dict.fromkeys(condition.conjuncts()), key=lambda part: part.kind == ANY)
    return "(" + " and ".join([condition_text(part) for part in parts]) + ")"


def _solutions(condition: Condition, shown: Sequence[AffineExpr]) -> Any:
    """The set of (shown..., variables...) that meet the condition."""
    dims, symbols = variables_in(condition, shown)
    columns = [f"x{position}" for position in range(len(shown))]
    columns += [f"d{k}" for k in positions_in(dims)]
    columns += [f"s{k}" for k in positions_in(symbols)]
    definitions = "".join([f" and x{k} = {expr_text(expr)}" for k, expr in enumerate(shown)])
    return parse("Set", f"{{ [{','.join(columns)}] : {condition_text(condition)}{definitions} }}")


@lru_cache(CACHED_ANSWERS)
def is_satisfiable(condition: Condition) -> bool | None:
    """Whether some integers meet it. None if that is too hard to decide."""
    answer = has_solution(condition, _decide_hard)
    return _decide_hard(condition) if answer is None else answer


@lru_cache(CACHED_ANSWERS)
def _decide_hard(condition: Condition) -> bool | None:
    found = [] if is_refuted(condition) else first_point(condition, ())
    return _ask_isl(condition) if found is None else bool(found)


def _ask_isl(condition: Condition) -> bool | None:
    return within_budget(lambda: not _solutions(condition, ()).is_empty())


def implies(premise: Condition, conclusion: Condition) -> bool:
    """False also when that is too hard to decide."""
    return is_satisfiable(all_of([premise, conclusion.negated()])) is False


def example(condition: Condition, exprs: Sequence[AffineExpr]) -> Point | None:
    """The values of the expressions at one point where the condition holds."""
    found = first_point(condition, exprs)
    if found is not None:
        return found[0] if found else None

    def sample() -> Point | None:
        point = _solutions(condition, exprs).sample_point()
        if point.is_void():
            return None
        kind = _library()[0].dim_type.set
        return tuple([int(point.get_coordinate_val(kind, k).to_str()) for k in range(len(exprs))])

    return within_budget(sample)


Image = tuple[Condition, tuple[AffineExpr, ...]]
"""The values of some expressions wherever a condition holds, as a function of the symbols."""


def parameters_text(symbols: int) -> str:
    """For a mask of the symbols in use."""
    return f"[{_names('s', symbols.bit_length())}] -> "


def _image(image: Image) -> Any:
    condition, exprs = image
    dims, symbols = variables_in(condition, exprs)
    shown = ",".join([expr_text(expr) for expr in exprs])
    relation = f"[{_names('d', dims.bit_length())}] -> [{shown}] : {condition_text(condition)}"
    return parse("Map", f"{parameters_text(symbols)}{{ {relation} }}").range()


@lru_cache(CACHED_ANSWERS)
def is_covered(small: Image, large: tuple[Image, ...]) -> bool:
    """Whether each point of `small` is provably in one of `large`, whatever the symbols are."""
    if small[0] is NEVER or small in large:
        return True
    outside = _left_uncovered(small, large)
    answer = None if outside is None else has_solution(outside)
    if answer is not None:
        return not answer
    left = _points_uncovered(small, large)
    if left is not None:
        return not left

    def subtract() -> bool:
        rest = _image(small)
        for image in large:
            rest = rest.subtract(_image(image))
        return bool(rest.is_empty())

    return bool(within_budget(subtract))


def _left_uncovered(small: Image, large: tuple[Image, ...]) -> Condition | None:
    """What holds of the points of `small` that are in none of `large`, if that is simple to say."""
    count = max([variables_in(*image)[0].bit_length() for image in (small, *large)])
    point = [affine_dim(count + axis) for axis in range(len(small[1]))]
    parts = [small[0], all_equal(point, small[1])]
    for condition, exprs in large:
        inside = without_dims(all_of([condition, all_equal(point, exprs)]), count)
        if inside is None:
            return None
        parts.append(inside.negated())
    return all_of(parts)


def _points_uncovered(small: Image, large: tuple[Image, ...]) -> set[Point] | None:
    """Each starts with the values of the symbols. None if there are too many to list."""
    symbols = symbols_in(reduce(or_, [variables_in(*image)[1] for image in (small, *large)]))
    sets = []
    for condition, exprs in small, *large:
        points = all_points(condition, symbols + exprs)
        if points is None:
            return None
        sets.append(set(points))
    return sets[0].difference(*sets[1:])
