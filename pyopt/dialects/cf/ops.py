from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.ir import IntegerAttr, IntegerType, element_type
from pyopt.spec.branches import ConditionalJump, Jump, MultiwayJump, format_target, parse_target
from pyopt.spec.branches import Target as Target
from pyopt.spec.branches import switch_fields as switch_fields
from pyopt.spec.constraints import I1
from pyopt.spec.effects import WRITE
from pyopt.spec.fields import Operand, Prop
from pyopt.spec.kinds import STRING_ATTR
from pyopt.spec.op import Op

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer


class Assert(Op, name="cf.assert"):
    """Stops the program with a message unless the condition holds."""

    arg = Operand(I1)
    msg = Prop(STRING_ATTR)
    global_effects = WRITE
    syntax = 'arg "," msg attr_dict'


class Br(Jump, name="cf.br"):
    """Jumps to a block."""


class CondBr(ConditionalJump, name="cf.cond_br"):
    """Jumps to one of two blocks."""


class Switch(MultiwayJump, name="cf.switch"):
    """Jumps to the block whose case equals an integer, or else to the default block."""

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        flag = p.operand()
        start = p.position
        type = p.colon_type()
        if not isinstance(type, IntegerType):
            raise p.op_error("invalid kind of type specified", start)
        for token in ",", "[", "default", ":":
            p.expect(token)
        default = parse_target(p)
        cases = []
        while p.accept(","):
            value = p.integer()
            p.expect(":")
            cases.append((value, parse_target(p)))
        p.expect("]")
        cls.store(state, p.resolve(flag, type), default, cases)
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        type = self.flag.type
        p.write(f" {p.name(self.flag)} : {p.text(type)}, [")
        p.newline(1)
        p.write(f"default: {format_target(p, self.targets[0])}")
        for value, target in self.cases:
            p.write(",")
            p.newline(1)
            shown = min(IntegerAttr.get(value, type).unsigned, (1 << 64) - 1)
            p.write(f"{shown}: {format_target(p, target)}")
        if self.case_values:
            p.newline()
        hidden = ("operandSegmentSizes", "case_values", "case_operand_segments")
        p.write("]" + p.attr_dict(self.attrs, hidden))

    def verify_types(self) -> None:
        values = self.case_values
        count = len(self.case_destinations)
        if values is not None and element_type(values.type) is not self.flag.type:
            match = f"should match case value type ('{element_type(values.type)}')"
            raise self.error(f"'flag' type ('{self.flag.type}') {match}")
        given = 0 if values is None else len(values.elements())
        if given != count:
            match = f"should match number of case destinations ({count})"
            raise self.error(f"number of case values ({given}) {match}")
        self.verify_segments()
