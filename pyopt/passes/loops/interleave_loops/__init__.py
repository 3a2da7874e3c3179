from __future__ import annotations

from typing import Annotated, Final

from pyopt.analysis.aliasing import Aliases
from pyopt.dialects import func, scf
from pyopt.ir import Operation, SymbolTables
from pyopt.ir.reports import remark_missed
from pyopt.passes.loops.interleave_loops.nest import Nest
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass

_UNROLLED_WORK: Final = 49
"""LLVM unrolls inner loops as short as this, and then vectorizes the loop around them."""
_LITTLE_WORK: Final = 1 << 14
"""A nest of this many iterations takes longer to compile again than to run."""


@define_pass(on="builtin.module")
def interleave_loops(
    module: Operation,
    *,
    factor: Annotated[int, "How many iterations run side by side", AtLeast(2)] = 8,
) -> None:
    """Run several sums or recurrences side by side, so that the processor need not wait for each.

    Around an innermost scf.for whose iterations depend on each other, it unrolls and jams the nearest
    loop that allows it. Each element is computed by the same operations in the same order, so floats
    round as before. Buffers that may overlap are compared when the program runs; if they do, the
    original loop does all the work. --lower-to-llvm runs this pass, which mlir-opt does not have.

        for j { for k { C[j] += A[k] * B[k, j] } }
          =>  for j step 8 { for k { C[j] += ...; ...; C[j + 7] += ... } }; the loop, for the rest
    """
    nests: dict[Operation, Nest] = {}
    for loop in module.find_all(scf.For):
        is_innermost = not any(isinstance(op, scf.For) for op in loop.body.ops)
        if is_innermost and isinstance(loop.parent, scf.For) and _is_on_host(loop):
            nest = _nest_to_interleave(loop)
            if nest is not None:
                nests[nest.loop] = nest
    enclosing = {op for loop in nests for op in loop.ancestors()}
    chosen = [nest for loop, nest in nests.items() if loop not in enclosing]
    if not chosen:
        return
    from pyopt.passes.loops.interleave_loops.copies import interleave  # slow to import

    aliases, symbols = Aliases(), SymbolTables()
    # A buffer that is passed to a call escapes, so every question is asked first.
    for nest, pairs in [(nest, nest.may_overlap(aliases)) for nest in chosen]:
        interleave(nest, min(factor, nest.loop.trip_count or factor), pairs, symbols)


def _is_on_host(loop: Operation) -> bool:
    function = loop.enclosing(func.Func)
    return bool(function and function.parent and function.parent.name == "builtin.module")


def _nest_to_interleave(innermost: scf.For) -> Nest | None:
    nest = Nest(innermost)
    if not (nest.is_plain and nest.is_serial()):
        return None
    obstacle = ""
    while isinstance(nest.loop.parent, scf.For):
        nest = Nest(nest.loop.parent)
        if not nest.is_plain:
            break
        if nest.loop.trip_count not in (0, 1):
            obstacle = nest.obstacle()
            if not obstacle:
                return nest if _is_worthwhile(nest) else None
    if obstacle:
        remark_missed(innermost, f"not interleaved: {obstacle}")
    return None


def _is_worthwhile(nest: Nest) -> bool:
    work = nest.work()
    if work <= _UNROLLED_WORK:
        return False
    for loop in [nest.loop, *nest.loop.ancestors()]:
        if isinstance(loop, scf.For):
            work *= loop.trip_count or _LITTLE_WORK
    return work >= _LITTLE_WORK
