"""Ops for the body of a linalg.generic that tell stored entries from missing ones."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.ir import Operation, Region, Type, i1, traits
from pyopt.spec.fields import BlockBody, Body, Flag, Operand, Operands, Result
from pyopt.spec.op import Op

_HOSTS = ("binary", "unary", "reduce", "select", "foreach", "iterate", "coiterate")


class Yield(Op, name="sparse_tensor.yield", traits=traits.PURE | traits.TERMINATOR):
    """Ends a region, and hands values to the op that holds it."""

    values = Operands()
    parents = tuple(f"sparse_tensor.{name}" for name in _HOSTS)
    syntax = 'values attr_dict ":" type{values}'


def _verify_formula(
    op: Operation, region: Region, name: str, inputs: Sequence[Type], output: Type
) -> None:
    if len(region.args) != len(inputs):
        raise op.plain_error(f"{name} region must have exactly {len(inputs)} arguments")
    for arg, type in zip(region.args, inputs, strict=True):
        if arg.type is not type:
            raise op.plain_error(f"{name} region argument {arg.index + 1} type mismatch")
    end = region.entry.last_op
    if not isinstance(end, Yield):
        raise op.plain_error(f"{name} region must end with sparse_tensor.yield")
    if end.operand_types != [output]:
        raise op.plain_error(f"{name} region yield type mismatch")


class Binary(Op, name="sparse_tensor.binary", traits=traits.PURE):
    """A formula for entries stored in both operands, in the left only, and in the right only.

    An empty region gives no entry.
    """

    x = Operand()
    y = Operand()
    left_identity = Flag()
    right_identity = Flag()
    output = Result()
    overlap_region = Body()
    left_region = Body()
    right_region = Body()
    syntax = """x "," y ":" attr_dict type{x} "," type{y} "to" type{output}
        newline space "overlap" "=" overlap_region
        newline space "left" "=" ("identity" left_identity | left_region)
        newline space "right" "=" ("identity" right_identity | right_region)"""

    def verify(self) -> None:
        output = self.output.type
        if self.overlap_region.blocks:
            _verify_formula(self, self.overlap_region, "overlap", self.operand_types, output)
        for name, ordinal, region, type, is_identity in (
            ("left", "first", self.left_region, self.x.type, self.left_identity),
            ("right", "second", self.right_region, self.y.type, self.right_identity),
        ):
            if region.blocks:
                _verify_formula(self, region, name, [type], output)
            elif is_identity and type is not output:
                same = "to have the same type as the output"
                raise self.plain_error(f"{name}=identity requires {ordinal} argument {same}")


class Unary(Op, name="sparse_tensor.unary", traits=traits.PURE):
    """A formula for stored entries, and a value for missing ones. An empty region gives no entry."""

    x = Operand()
    output = Result()
    present_region = Body()
    absent_region = Body()
    syntax = """x attr_dict ":" type{x} "to" type{output}
        newline space "present" "=" present_region newline space "absent" "=" absent_region"""

    def verify(self) -> None:
        if self.present_region.blocks:
            _verify_formula(self, self.present_region, "present", [self.x.type], self.output.type)
        if not self.absent_region.blocks:
            return
        _verify_formula(self, self.absent_region, "absent", [], self.output.type)
        value = self.absent_region.entry.terminator.operands[0]
        if value.producer is None:
            if value.block is self.block:
                raise self.plain_error("absent region cannot yield linalg argument")
        elif value.producer.name != "arith.constant":
            if value.block in (self.block, self.absent_region.entry):
                raise self.plain_error("absent region cannot yield locally computed value")


class Reduce(Op, name="sparse_tensor.reduce", traits=traits.PURE | traits.SAME_TYPE):
    """Combines stored entries with a formula, starting from `identity`."""

    x = Operand()
    y = Operand()
    identity = Operand()
    output = Result()
    region_ = BlockBody()
    syntax = 'x "," y "," identity attr_dict ":" type{output} region_'

    def verify(self) -> None:
        _verify_formula(self, self.region_, "reduce", [self.x.type] * 2, self.x.type)


class Select(Op, name="sparse_tensor.select", traits=traits.PURE | traits.SAME_TYPE):
    """Keeps the stored entries for which a test holds."""

    x = Operand()
    output = Result()
    region_ = BlockBody()
    syntax = 'x attr_dict ":" type{x} region_'

    def verify(self) -> None:
        _verify_formula(self, self.region_, "select", [self.x.type], i1)
