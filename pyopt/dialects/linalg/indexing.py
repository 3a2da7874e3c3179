"""How a structured op's indexing maps tie its loops to the shapes of its operands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from pyopt.dialects.linalg.payload import is_on_buffers, is_on_tensors, operand_shape
from pyopt.ir.affine_expr import DIM
from pyopt.ir.affine_map import AffineMap
from pyopt.ir.core import Operation, Value
from pyopt.ir.shaped import DYNAMIC


def loop_sources(op: Operation, maps: Sequence[AffineMap]) -> dict[int, tuple[Value, int]]:
    sources: dict[int, tuple[Value, int]] = {}
    for position, map in enumerate(maps):
        for dim, result in enumerate(map.results):
            if result.kind == DIM and result.value not in sources:
                sources[result.value] = op.operands[position], dim
    return sources


def static_loop_ranges(op: Operation, maps: Sequence[AffineMap]) -> list[int]:
    sources = sorted(loop_sources(op, maps).items())
    return [operand_shape(value.type)[dim] for _, (value, dim) in sources]


def verify(op: Operation) -> None:
    if op.operands and not (is_on_tensors(op) or is_on_buffers(op)):
        raise op.error("expected to have pure tensor or buffer semantics")
    structured: Any = op
    maps: Sequence[AffineMap] = structured.maps
    if len(maps) != len(op.operands):
        equal = f"to be equal to the number of input/output operands ({len(op.operands)})"
        raise op.error(f"expected the number of indexing_map ({len(maps)}) {equal}")
    for position, map in enumerate(maps):
        rank = len(operand_shape(op.operands[position].type))
        if map.symbol_count:
            raise op.error(f"unexpected symbols in indexing_map #{position}")
        if len(map.results) != rank:
            match = f"to match the result rank of indexing_map ({len(map.results)})"
            raise op.error(f"expected operand #{position} rank ({rank}) {match}")
    dim_count = max([map.dim_count for map in maps], default=0)
    whole = AffineMap.get(dim_count, 0, [result for map in maps for result in map.results])
    if whole.inverse() is None:
        raise op.error(f"invalid indexing maps are non-invertible: ({whole.format_bare()})")
    loop_count: int = structured.loop_count
    for position, map in enumerate(maps):
        if map.dim_count != loop_count:
            match = f"to have {loop_count} dim(s) to match the number of loops"
            raise op.error(f"expected indexing_map #{position} {match}")
    ranges = static_loop_ranges(op, maps)
    if DYNAMIC not in ranges:
        for position, map in enumerate(maps):
            _verify_bounds(op, position, map, ranges)


def _verify_bounds(op: Operation, position: int, map: AffineMap, ranges: list[int]) -> None:
    """At the first and the last point of the loops."""
    first, last = map.evaluate([0] * len(ranges)), map.evaluate([n - 1 for n in ranges])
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
