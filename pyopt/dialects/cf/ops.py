from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from pyopt.ir import Block, DenseAttr, IntegerAttr, IntegerType, Type, Value, VectorType, traits
from pyopt.spec.constraints import I1, INTEGER
from pyopt.spec.effects import WRITE
from pyopt.spec.fields import Operand, Operands, OptionalProp, Prop, Successor, Successors
from pyopt.spec.interfaces import Branch, Constants
from pyopt.spec.kinds import I32_ARRAY, STRING_ATTR, AttrOf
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


class Br(Branch, name="cf.br", traits=traits.PURE):
    """Jumps to a block."""

    dest_operands = Operands()
    dest = Successor()
    syntax = 'dest ["(" dest_operands ":" type{dest_operands} ")"] attr_dict'

    def successor_operands(self, position: int) -> list[Value]:
        return list(self.operands)

    def set_successor_operands(self, position: int, values: Sequence[Value]) -> None:
        self.set_operands(values)

    def taken_successor(self, constants: Constants) -> Block | None:
        return self.dest


class CondBr(Branch, name="cf.cond_br", traits=traits.PURE):
    """Jumps to one of two blocks."""

    condition = Operand(I1)
    true_dest_operands = Operands()
    false_dest_operands = Operands()
    branch_weights = OptionalProp(I32_ARRAY)
    true_dest = Successor()
    false_dest = Successor()
    syntax = """condition ["weights" "(" branch_weights ")"] ","
        true_dest ["(" true_dest_operands ":" type{true_dest_operands} ")"] ","
        false_dest ["(" false_dest_operands ":" type{false_dest_operands} ")"] attr_dict"""

    def successor_operands(self, position: int) -> list[Value]:
        return self.false_dest_operands if position else self.true_dest_operands

    def set_successor_operands(self, position: int, values: Sequence[Value]) -> None:
        self.update(**{"false_dest_operands" if position else "true_dest_operands": list(values)})

    def taken_successor(self, constants: Constants) -> Block | None:
        if not isinstance(constants[0], IntegerAttr):
            return None
        return self.true_dest if constants[0].value else self.false_dest

    def verify_types(self) -> None:
        weights = self.branch_weights
        if weights and len(weights) != 2:
            expects = "expects number of branch weights to match number of successors"
            raise self.plain_error(f"{expects}: {len(weights)} vs 2")
        if weights and not any(weights):
            raise self.plain_error("branch weights cannot all be zero")


class Target(NamedTuple):
    """A successor and the values that it is passed."""

    block: Block
    operands: list[Value]


def _parse_target(p: Parser) -> Target:
    p.expect(":")
    block = p.successor()
    if not p.accept("("):
        return Target(block, [])
    operands = p.operands()
    p.expect(":")
    p.resolve_all(operands, p.types())
    p.expect(")")
    return Target(block, operands)


def _format_target(p: Printer, target: Target) -> str:
    block, operands = target
    passed = f"({p.names(operands)} : {p.types_of(operands)})" if operands else ""
    return p.successor(block) + passed


def switch_fields(
    type: Type, default: Target, cases: Sequence[tuple[int, Target]]
) -> dict[str, object]:
    """The fields of a cf.switch on a flag of `type`: `b.op(Switch, flag, **switch_fields(...))`."""
    values = [IntegerAttr.get(value, type) for value, _ in cases]
    return {
        "default_destination": default.block,
        "default_operands": default.operands,
        "case_destinations": [target.block for _, target in cases],
        "case_operands": [value for _, target in cases for value in target.operands],
        "case_operand_segments": [len(target.operands) for _, target in cases],
        "case_values": DenseAttr.get(VectorType.get([len(cases)], type), values) if cases else None,
    }


class Switch(Branch, name="cf.switch", traits=traits.PURE):
    """Jumps to the block whose case equals an integer, or else to the default block."""

    flag = Operand(INTEGER)
    default_operands = Operands()
    case_operands = Operands()
    case_values = OptionalProp(AttrOf(DenseAttr, "integer elements attribute"))
    case_operand_segments = Prop(I32_ARRAY)
    default_destination = Successor()
    case_destinations = Successors()

    @property
    def targets(self) -> list[Target]:
        """The default first."""
        operands = iter(self.operands[1:])
        sizes = (len(self.default_operands), *self.case_operand_segments)
        pairs = zip(self.successors, sizes, strict=True)
        return [Target(block, list(islice(operands, size))) for block, size in pairs]

    @property
    def cases(self) -> list[tuple[int, Target]]:
        """Each value is as an IntegerAttr holds it."""
        values = self.case_values.elements() if self.case_values else []
        numbers = [value.value for value in values if isinstance(value, IntegerAttr)]
        return list(zip(numbers, self.targets[1:], strict=True))

    def target_for(self, value: int) -> Target:
        return next((target for case, target in self.cases if case == value), self.targets[0])

    def successor_operands(self, position: int) -> list[Value]:
        if not position:
            return self.default_operands
        if not self.case_operands:
            return []
        sizes = self.case_operand_segments
        start = sum(sizes[: position - 1])
        return self.case_operands[start : start + sizes[position - 1]]

    def set_successor_operands(self, position: int, values: Sequence[Value]) -> None:
        groups = [target.operands for target in self.targets]
        groups[position] = list(values)
        self.update(
            default_operands=groups[0],
            case_operands=[value for group in groups[1:] for value in group],
            case_operand_segments=[len(group) for group in groups[1:]],
        )

    def taken_successor(self, constants: Constants) -> Block | None:
        if isinstance(constants[0], IntegerAttr):
            return self.target_for(constants[0].value).block
        return None if self.case_values else self.default_destination

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        flag = p.operand()
        start = p.position
        type = p.colon_type()
        if not isinstance(type, IntegerType):
            raise p.op_error("invalid kind of type specified", start)
        for token in ",", "[", "default":
            p.expect(token)
        default = _parse_target(p)
        cases = []
        while p.accept(","):
            cases.append((p.integer(), _parse_target(p)))
        p.expect("]")
        targets = [default, *[target for _, target in cases]]
        passed = [value for target in targets for value in target.operands]
        state.operands = [p.resolve(flag, type), *passed]
        state.successors = tuple(target.block for target in targets)
        state.set_segments([1, len(default.operands), len(passed) - len(default.operands)])
        fields = switch_fields(type, default, cases)
        for name in "case_values", "case_operand_segments":
            state.set_prop(name, fields[name])
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        type = self.flag.type
        p.write(f" {p.name(self.flag)} : {p.text(type)}, [")
        p.newline(1)
        p.write(f"default: {_format_target(p, self.targets[0])}")
        for value, target in self.cases:
            p.write(",")
            p.newline(1)
            shown = min(IntegerAttr.get(value, type).unsigned, (1 << 64) - 1)
            p.write(f"{shown}: {_format_target(p, target)}")
        if self.case_values:
            p.newline()
        hidden = ("operandSegmentSizes", "case_values", "case_operand_segments")
        p.write("]" + p.attr_dict(self.attrs, hidden))

    def verify_types(self) -> None:
        values, sizes = self.case_values, self.case_operand_segments
        count = len(self.case_destinations)
        if values is not None and values.type.element is not self.flag.type:
            match = f"should match case value type ('{values.type.element}')"
            raise self.error(f"'flag' type ('{self.flag.type}') {match}")
        given = 0 if values is None else len(values.elements())
        if given != count:
            match = f"should match number of case destinations ({count})"
            raise self.error(f"number of case values ({given}) {match}")
        if (
            len(sizes) != count
            or sum(sizes) != len(self.case_operands)
            or min(sizes, default=0) < 0
        ):
            raise self.error("'case_operand_segments' must divide the operands among the cases")
