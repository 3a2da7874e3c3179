"""Recognising the values that a loop accumulates."""

from pyopt.dialects import affine
from pyopt.dialects.arith.builders import reduction_kind
from pyopt.ir import Operation, Value


class Reduction:
    """Each iteration yields `combiner(iter_arg, contribution)`, and uses the two for nothing else."""

    def __init__(self, kind: str, combiner: Operation, contribution: Value) -> None:
        self.kind = kind
        self.combiner = combiner
        self.contribution = contribution


def find_reduction(
    loop: affine.For, position: int, through_loops: bool = False
) -> Reduction | None:
    """Of one iter_arg. With `through_loops`, an inner loop may do the accumulating."""
    carried, yielded = loop.iter_args[position], loop.yielded_uses[position].value
    combiner = yielded.producer
    if combiner is None or combiner.block is not loop.body_block:
        return None
    if not yielded.has_one_use or carried.users != [combiner]:
        return None
    if through_loops and isinstance(combiner, affine.For):
        is_fed = combiner.inits[yielded.index] is carried
        return find_reduction(combiner, yielded.index, True) if is_fed else None
    kind = reduction_kind(combiner)
    if kind is None:
        return None
    return Reduction(kind, combiner, combiner.operands[combiner.operands[0] is carried])


def all_reductions(loop: affine.For) -> list[Reduction] | None:
    """One for each iter_arg; None if any is not a reduction."""
    found = [find_reduction(loop, position) for position in range(len(loop.results))]
    reductions = [reduction for reduction in found if reduction is not None]
    return reductions if len(reductions) == len(found) else None
