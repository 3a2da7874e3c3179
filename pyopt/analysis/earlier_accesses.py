"""Showing that a load is in bounds because the program has already touched its elements."""

from __future__ import annotations

from pyopt.analysis.accesses import Nest, Pattern
from pyopt.analysis.conditions import all_of
from pyopt.analysis.solver import is_covered
from pyopt.analysis.touches import Memory
from pyopt.ir import Operation


def are_touched_by(
    earlier: list[Operation], holder: Operation, loop: Operation, load: Operation, memory: Memory
) -> bool:
    """Whether `earlier` touch all that `load` would read if it were moved to just before `loop`.

    They come before `holder` in its block, and that is `loop` or an op around it.
    """
    nest = Nest([*earlier, holder], memory)
    own = next(access for access in nest.accesses if access.op is load)
    if own.buffer is None or nest.is_too_deep or loop.block is None:
        return False
    place = nest.places.get(loop.block)
    runs = all_of([nest.facts] if place is None else [nest.facts, place.domain])
    read = Pattern(own.pattern.depth, runs, own.pattern.subscripts, own.pattern.extents)
    others = [a for a in nest.accesses if a.buffer is own.buffer and not holder.contains(a.op)]
    return is_covered(read.image(), tuple([a.pattern.image() for a in others if a.is_exact]))
