"""How a structured op's indexing maps tie its loops to the shapes of its operands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Final

from pyopt.dialects.linalg.payload import is_on_buffers, is_on_tensors, operand_shape
from pyopt.ir.affine_expr import DIM
from pyopt.ir.affine_map import AffineMap
from pyopt.ir.core import Operation, Value
from pyopt.ir.shaped import DYNAMIC

_SOURCES: Final[dict[object, dict[int, tuple[int, int]]]] = {}


def _sources(maps: Sequence[AffineMap]) -> dict[int, tuple[int, int]]:
    """For each loop, the first map and result that are just that loop."""
    key = tuple(maps)
    sources = _SOURCES.get(key)
    if sources is None:
        sources = _SOURCES[key] = {}
        for position, map in enumerate(maps):
            for dim, result in enumerate(map.results):
                if result.kind == DIM:
                    sources.setdefault(result.value, (position, dim))
    return sources


def loop_sources(op: Operation, maps: Sequence[AffineMap]) -> dict[int, tuple[Value, int]]:
    return {loop: (op.operands[position], dim) for loop, (position, dim) in _sources(maps).items()}


def static_loop_ranges(op: Operation, maps: Sequence[AffineMap]) -> list[int]:
    sources = _sources(maps)
    places = [sources[loop] for loop in range(maps[0].dim_count if maps else 0) if loop in sources]
    return [operand_shape(op.operands[position].type)[dim] for position, dim in places]


def verify(op: Operation) -> None:
    if op.operands and not (is_on_tensors(op) or is_on_buffers(op)):
        raise op.error("expected to have pure tensor or buffer semantics")
    structured: Any = op
    maps: Sequence[AffineMap] = structured.maps
    if len(maps) != len(op.operands):
        equal = f"to be equal to the number of input/output operands ({len(op.operands)})"
        raise op.error(f"expected the number of indexing_map ({len(maps)}) {equal}")
    dim_count = 0
    for position, map in enumerate(maps):
        dim_count = max(dim_count, map.dim_count)
        rank = len(operand_shape(op.operands[position].type))
        if map.symbol_count:
            raise op.error(f"unexpected symbols in indexing_map #{position}")
        if len(map.results) != rank:
            match = f"to match the result rank of indexing_map ({len(map.results)})"
            raise op.error(f"expected operand #{position} rank ({rank}) {match}")
    if len(_sources(maps)) < dim_count:
        whole = AffineMap.get(dim_count, 0, [result for map in maps for result in map.results])
        raise op.error(f"invalid indexing maps are non-invertible: ({whole.format_bare()})")
    loop_count: int = structured.loop_count
    for position, map in enumerate(maps):
        if map.dim_count != loop_count:
            match = f"to have {loop_count} dim(s) to match the number of loops"
            raise op.error(f"expected indexing_map #{position} {match}")
    ranges = static_loop_ranges(op, maps)
    if DYNAMIC not in ranges:
        for position, map in enumerate(maps):
            if not _spans_exactly(map, ranges, operand_shape(op.operands[position].type)):
                _verify_bounds(op, position, map, [0] * len(ranges), [n - 1 for n in ranges])


def _spans_exactly(map: AffineMap, ranges: list[int], shape: tuple[int, ...]) -> bool:
    """The usual case: each dimension is indexed by one loop of just its size."""
    for dim, result in enumerate(map.results):
        if result.kind != DIM or ranges[result.value] != shape[dim]:
            return False
    return True


def _verify_bounds(
    op: Operation, position: int, map: AffineMap, start: list[int], end: list[int]
) -> None:
    """At the first and the last point of the loops."""
    first, last = map.evaluate(start), map.evaluate(end)
    if first is None or last is None:
        return
    for dim, size in enumerate(operand_shape(op.operands[position].type)):
        if size in (DYNAMIC, 0):
            continue
        if min(first[dim], last[dim]) < 0:
            where = f"expression #{dim} in {map.format_bare()}"
            raise op.error(f"unexpected result less than 0 at {where}")
        needed = max(first[dim], last[dim]) + 1
        is_exact = map.results[dim].kind == DIM
        if needed > size or (is_exact and needed != size):
            which = f"inferred input/output operand #{position} has shape's dimension #{dim}"
            relation = "" if is_exact else "greater than or equal to "
            raise op.error(f"{which} to be {relation}{needed}, but found {size}")
