"""Ops that merge or split runs of dimensions: `collapse_shape` and `expand_shape`.

A reassociation lists, for each dimension of the collapsed shape, its dimensions in the expanded one.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from pyopt.dialects._shaped import shaped_type
from pyopt.ir import DYNAMIC, ShapedType
from pyopt.ir.strides import size_product
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import INDEX
from pyopt.spec.fields import Operand, Operands, Prop, Result
from pyopt.spec.kinds import I64_ARRAY, I64_LIST, ArrayOf
from pyopt.spec.mixed import MIXED_LIST, Mixed, merge_mixed
from pyopt.spec.op import Op

Reassociation = Sequence[Sequence[int]]


def collapsed_shape(shape: Sequence[int], groups: Reassociation) -> list[int]:
    return [size_product([shape[dim] for dim in group]) for group in groups]


def consecutive_groups(lengths: Sequence[int]) -> list[list[int]]:
    """[2, 1] gives [[0, 1], [2]]."""
    groups = []
    start = 0
    for length in lengths:
        groups.append(list(range(start, start + length)))
        start += length
    return groups


def find_reassociation(shape: Sequence[int], collapsed: Sequence[int]) -> list[list[int]] | None:
    """The groups that collapse one shape to another with as many elements, if the sizes decide them.

    A unit dimension between two groups joins the later one.
    """
    if len(shape) <= len(collapsed):
        return None
    if not collapsed:
        return [] if all(size in (1, DYNAMIC) for size in shape) else None
    if collapsed.count(DYNAMIC) > 1:
        return None

    @cache
    def lengths_from(start: int, group: int) -> tuple[int, ...] | None:
        if group == len(collapsed):
            return () if start == len(shape) else None
        for end in range(start + 1, len(shape) + 1):
            if size_product(shape[start:end]) == collapsed[group]:
                rest = lengths_from(end, group + 1)
                if rest is not None:
                    return (end - start, *rest)
        return None

    lengths = lengths_from(0, 0)
    return None if lengths is None else consecutive_groups(lengths)


class Reshaping(Op, traits=PURE):
    src = Operand()
    result = Result()
    reassociation = Prop(ArrayOf(I64_LIST, "Array of 64-bit integer array attributes"))

    @property
    def src_type(self) -> ShapedType:
        return shaped_type(self.src)

    @property
    def result_type(self) -> ShapedType:
        return shaped_type(self.result)


class Collapsing(Reshaping):
    syntax = 'src reassociation attr_dict ":" type{src} "into" type{result}'


class Expanding(Reshaping):
    output_shape = Operands(INDEX)
    static_output_shape = Prop(I64_ARRAY)
    mixed = MIXED_LIST
    syntax = """src reassociation "output_shape" mixed{output_shape, static_output_shape}
        attr_dict ":" type{src} "into" type{result}"""

    @property
    def mixed_output_shape(self) -> list[Mixed]:
        return merge_mixed(self.static_output_shape, self.output_shape)

    def check_output_shape(self, noun: str) -> None:
        static, rank = self.static_output_shape, self.result_type.rank
        if len(static) != rank:
            equal = f"to be equal to the output rank ({rank})"
            found = f"but found {len(static)} inputs instead"
            raise self.error(f"expected number of static shape {noun} {equal} {found}")
        if static.count(DYNAMIC) != len(self.output_shape):
            raise self.error(
                "mismatch in dynamic dims in output_shape and static_output_shape: "
                f"static_output_shape has {static.count(DYNAMIC)} dynamic dims "
                f"while output_shape has {len(self.output_shape)} values"
            )
