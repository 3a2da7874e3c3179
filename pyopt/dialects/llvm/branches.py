"""The terminators that stay inside a function."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects.llvm.metadata import LOOP_ANNOTATION
from pyopt.ir import IntegerAttr
from pyopt.ir.traits import TERMINATOR
from pyopt.spec.branches import (
    ConditionalJump,
    Jump,
    MultiwayJump,
    Target,
    format_target,
    parse_target,
)
from pyopt.spec.constraints import SIGNLESS_INTEGER
from pyopt.spec.fields import Operand, OptionalProp
from pyopt.spec.kinds import I32_ARRAY
from pyopt.spec.op import Op

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer


class Br(Jump, name="llvm.br"):
    """Jumps to a block."""

    loop_annotation = OptionalProp(LOOP_ANNOTATION)


class CondBr(ConditionalJump, name="llvm.cond_br"):
    """Jumps to one of two blocks."""

    loop_annotation = OptionalProp(LOOP_ANNOTATION)


def _parse_case(p: Parser) -> tuple[int, Target]:
    value = p.integer()
    p.expect(":")
    return value, parse_target(p)


class Switch(MultiwayJump, name="llvm.switch"):
    """Jumps to the block whose case equals an integer, or else to the default block."""

    flag = Operand(SIGNLESS_INTEGER)
    branch_weights = OptionalProp(I32_ARRAY)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        flag = p.resolve(p.operand(), p.colon_type())
        if not SIGNLESS_INTEGER.accepts(flag.type):
            raise p.op_error("invalid kind of type specified", state.position)
        p.expect(",")
        default = parse_target(p)
        cls.store(state, flag, default, p.delimited("[", lambda: _parse_case(p), "]"))
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        default = format_target(p, self.targets[0])
        p.write(f" {p.name(self.flag)} : {p.text(self.flag.type)}, {default} [")
        for number, (value, target) in enumerate(self.cases):
            p.write("," if number else "")
            p.newline(1)
            p.write(f"{IntegerAttr.get(value, self.flag.type).signed}: {format_target(p, target)}")
        p.newline()
        hidden = ("operandSegmentSizes", "case_values", "case_operand_segments")
        p.write("]" + p.attr_dict(self.attrs, hidden))

    def verify_types(self) -> None:
        values, weights = self.case_values, self.branch_weights
        if (values.shaped.element_count if values else 0) != len(self.case_destinations):
            raise self.error("expects number of case values to match number of case destinations")
        if weights is not None and len(weights) != len(self.successors):
            counts = f"{len(weights)} vs {len(self.successors)}"
            expects = "expects number of branch weights to match number of successors"
            raise self.plain_error(f"{expects}: {counts}")
        if values is not None and values.shaped.element is not self.flag.type:
            raise self.plain_error("expects case value type to match condition value type")
        self.verify_segments()


class Unreachable(Op, name="llvm.unreachable", traits=TERMINATOR):
    """Control never gets here."""

    syntax = "attr_dict"
