from collections.abc import Callable
from typing import Any

from pyopt.dialects import affine, scf
from pyopt.ir import Operation, Value
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.affine.affine_loop_coalescing.affine_bands import coalesce_affine
from pyopt.passes.affine.affine_loop_coalescing.scf_bands import carries_through, coalesce_scf
from pyopt.passes.registry import define_pass
from pyopt.transforms.loop_nests import perfect_nest


@define_pass(on="func.func", title="LoopCoalescing")
def affine_loop_coalescing(function: Operation) -> None:
    """Merge perfectly nested affine.for or scf.for loops whose bounds are independent.

        for %i = 0 to 4 {             for %k = 0 to 32 {
          for %j = 0 to 8 {     =>      use(%k floordiv 8, %k mod 8)
            use(%i, %j)               }
        } }

    Affine loops must count from 0 by 1: run `affine-loop-normalize` first.
    """
    for op in function.walk():
        if isinstance(op, affine.For | scf.For) and not op.erased:
            _coalesce_bands(perfect_nest(op))


def _coalesce_bands(nest: list[Any]) -> None:
    """Takes the longest band that ends at the innermost loop, then goes on above it."""
    coalesce: Callable[[Any], str] = (
        coalesce_scf if isinstance(nest[0], scf.For) else coalesce_affine
    )
    end = len(nest)
    while end > 1:
        start = end - 1
        while start and _can_join(nest[start - 1], nest[start:end]):
            start -= 1
        if start == end - 1:
            remark_missed(nest[start], "not coalesced: it depends on the loop around it")
        elif obstacle := coalesce(nest[start:end]):
            remark_missed(nest[start], f"not coalesced: {obstacle}")
        else:
            remark_passed(nest[start], f"coalesced {end - start} loops")
        end = start


def _can_join(outer: Operation, band: list[Operation]) -> bool:
    inner = band[0]
    inputs: list[Value]
    if isinstance(outer, scf.For) and isinstance(inner, scf.For):
        if not carries_through(outer, inner):
            return False
        inputs = [value for loop in band for value in loop.operands[:3]]
    else:
        inputs = [value for loop in band for value in loop.operands]
    return not any(value.block is outer.regions[0].entry for value in inputs)
