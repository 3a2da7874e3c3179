"""The fields and behaviour that the branches of cf and llvm share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, islice
from typing import TYPE_CHECKING, NamedTuple

from pyopt.ir import Block, DenseArrayAttr, DenseAttr, IntegerAttr, Type, Value, VectorType, traits
from pyopt.spec.constraints import I1, INTEGER
from pyopt.spec.fields import Operand, Operands, OptionalProp, Prop, Successor, Successors
from pyopt.spec.interfaces import Branch, Constants
from pyopt.spec.kinds import I32_ARRAY, AttrOf

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer


class Jump(Branch, traits=traits.PURE):
    """Jumps to a block."""

    dest_operands = Operands()
    dest = Successor()
    syntax = 'dest ["(" dest_operands ":" type{dest_operands} ")"] attr_dict'
    forwarded = ("dest_operands",)

    def taken_successor(self, constants: Constants) -> Block | None:
        return self.dest


class ConditionalJump(Branch, traits=traits.PURE):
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
    forwarded = ("true_dest_operands", "false_dest_operands")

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


def parse_target(p: Parser) -> Target:
    block = p.successor()
    if not p.accept("("):
        return Target(block, [])
    return Target(block, p.closed_operands())


def format_target(p: Printer, target: Target) -> str:
    block, operands = target
    passed = f"({p.names(operands)} : {p.types_of(operands)})" if operands else ""
    return p.successor(block) + passed


def switch_fields(
    type: Type, default: Target, cases: Sequence[tuple[int, Target]]
) -> dict[str, object]:
    """The fields of a switch on a flag of `type`: `b.op(Switch, flag, **switch_fields(...))`."""
    values = [IntegerAttr.get(value, type) for value, _ in cases]
    return {
        "default_destination": default.block,
        "default_operands": default.operands,
        "case_destinations": [target.block for _, target in cases],
        "case_operands": [value for _, target in cases for value in target.operands],
        "case_operand_segments": [len(target.operands) for _, target in cases],
        "case_values": DenseAttr.get(VectorType.get([len(cases)], type), values) if cases else None,
    }


@lru_cache(maxsize=8)
def _running_sums(sizes: DenseArrayAttr) -> list[int]:
    return list(accumulate(sizes.values, initial=0))


class MultiwayJump(Branch, traits=traits.PURE):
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
        starts = _running_sums(self.attrs["case_operand_segments"])
        first = len(self.operands) - starts[-1]
        return self.operands[first + starts[position - 1] : first + starts[position]]

    def set_successor_operands(self, position: int, values: Sequence[Value]) -> None:
        self.change_successor_operands({position: values})

    def change_successor_operands(self, changes: Mapping[int, Sequence[Value]]) -> None:
        groups = [list(changes.get(n, target.operands)) for n, target in enumerate(self.targets)]
        self.update(
            default_operands=groups[0],
            case_operands=[value for group in groups[1:] for value in group],
            case_operand_segments=[len(group) for group in groups[1:]],
        )

    def taken_successor(self, constants: Constants) -> Block | None:
        if isinstance(constants[0], IntegerAttr):
            return self.target_for(constants[0].value).block
        return None if self.case_values else self.default_destination

    def verify_segments(self) -> None:
        sizes = self.case_operand_segments
        covered = len(sizes) == len(self.case_destinations) and sum(sizes) == len(
            self.case_operands
        )
        if not covered or min(sizes, default=0) < 0:
            raise self.error("'case_operand_segments' must divide the operands among the cases")

    @staticmethod
    def store(
        state: OpState, flag: Value, default: Target, cases: list[tuple[int, Target]]
    ) -> None:
        """Fill in an op that is being parsed."""
        targets = [default, *[target for _, target in cases]]
        passed = [value for target in targets for value in target.operands]
        state.operands = [flag, *passed]
        state.successors = tuple(target.block for target in targets)
        state.set_segments([1, len(default.operands), len(passed) - len(default.operands)])
        fields = switch_fields(flag.type, default, cases)
        for name in "case_values", "case_operand_segments":
            state.set_prop(name, fields[name])
