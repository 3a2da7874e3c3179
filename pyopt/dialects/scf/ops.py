from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from pyopt.dialects.scf import hooks
from pyopt.dialects.scf.trip_counts import constant_trip_count
from pyopt.ir import (
    Block,
    IntegerAttr,
    Region,
    Use,
    Value,
    traits,
)
from pyopt.spec.constraints import I1, INDEX, SIGNLESS_INTEGER_OR_INDEX, same_type
from pyopt.spec.effects import is_speculatable
from pyopt.spec.fields import (
    BlockBodies,
    BlockBody,
    Body,
    Flag,
    Operand,
    Operands,
    OptionalBlockBody,
    Prop,
    Results,
)
from pyopt.spec.interfaces import Constants, Edge, Loop, RegionBranch, RegionExit
from pyopt.spec.kinds import I64_ARRAY
from pyopt.spec.mixed import constant_int
from pyopt.spec.op import Op

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

_BOUND = SIGNLESS_INTEGER_OR_INDEX


class Yield(Op, name="scf.yield", traits=traits.PURE | traits.TERMINATOR | traits.RETURN_LIKE):
    """Ends a region, and hands values to the op that holds it."""

    values = Operands()
    parents = ("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")
    syntax = 'attr_dict [values ":" type{values}]'


class For(
    Loop, RegionBranch, name="scf.for", traits=traits.RECURSIVE_EFFECTS | traits.ALLOCATION_SCOPE
):
    """Counts from a lower bound to just below an upper one, carrying values between iterations."""

    lower_bound = Operand(_BOUND)
    upper_bound = Operand(_BOUND)
    step = Operand(_BOUND)
    init_args = Operands()
    unsigned_cmp = Flag("unsignedCmp")
    outputs = Results()
    region_ = BlockBody()
    type_rules = (
        same_type(
            "lower_bound",
            "upper_bound",
            "step",
            description="all of {lowerBound, upperBound, step} have same type",
        ),
    )
    implicit_terminator = "scf.yield"
    parse = staticmethod(hooks.parse_for)
    print = hooks.print_for

    @property
    def body(self) -> Block:
        return self.regions[0].blocks[0]

    @property
    def induction_var(self) -> Value:
        return self.body.args[0]

    @property
    def induction_vars(self) -> list[Value]:
        return self.body.args[:1]

    @property
    def init_uses(self) -> list[Use]:
        return self.operand_uses[3:]

    @property
    def iter_args(self) -> list[Value]:
        return self.body.args[1:]

    @property
    def yielded_uses(self) -> list[Use]:
        return self.body.terminator.operand_uses

    @property
    def trip_count(self) -> int | None:
        return constant_trip_count(self.lower_bound, self.upper_bound, self.step, self.unsigned_cmp)

    def edges(self, source: Region | None) -> list[Edge]:
        return [Edge(self.regions[0], self.iter_args), Edge(None, self.results)]

    def entry_uses(self, edge: Edge) -> list[Use]:
        return self.init_uses

    def is_speculatable(self) -> bool:
        """With a larger step, the counter could wrap around and never reach the bound."""
        return constant_int(self.step) == 1 and all(map(is_speculatable, self.body.ops))

    def verify_types(self) -> None:
        if len(self.init_args) != len(self.results):
            raise self.error(hooks.CARRIED_MISMATCH)

    def verify_edges(self) -> None:
        if not self.body.args:
            raise self.error(
                "expected body to have a single block argument for the induction variable"
            )
        self.verify_carried_values()
        super().verify_edges()
        if self.induction_var.type is not self.step.type:
            raise self.error("expected induction variable to be same type as bounds and step")


class If(
    RegionBranch,
    name="scf.if",
    traits=traits.RECURSIVE_EFFECTS | traits.RECURSIVELY_SPECULATABLE | traits.NO_REGION_ARGUMENTS,
):
    """Runs one of two regions."""

    condition = Operand(I1)
    outputs = Results()
    then_region = BlockBody()
    else_region = OptionalBlockBody()
    implicit_terminator = "scf.yield"
    parse = staticmethod(hooks.parse_if)
    print = hooks.print_if
    verify = hooks.verify_if

    @property
    def then_block(self) -> Block:
        return self.regions[0].blocks[0]

    @property
    def else_block(self) -> Block | None:
        blocks = self.regions[1].blocks
        return blocks[0] if blocks else None

    def edges(self, source: Region | None) -> list[Edge]:
        leave = Edge(None, self.results)
        if source is not None:
            return [leave]
        return [Edge(region, []) if region.blocks else leave for region in self.regions]

    def entry_edges(self, constants: Constants) -> list[Edge]:
        then, otherwise = edges = self.edges(None)
        if not isinstance(constants[0], IntegerAttr):
            return edges
        return [then if constants[0].value else otherwise]


class Condition(RegionExit, name="scf.condition", traits=traits.PURE):
    """Ends the first region of an scf.while: on to the second if true, and out of the loop if not."""

    condition = Operand(I1)
    args = Operands()
    parents = ("scf.while",)
    syntax = '"(" condition ")" attr_dict [args ":" type{args}]'

    def forwarded_uses(self) -> list[Use]:
        return self.operand_uses[1:]

    def exit_edges(self, constants: Constants) -> list[Edge]:
        leave, repeat = super().exit_edges(constants)
        if not isinstance(constants[0], IntegerAttr):
            return [repeat, leave]
        return [repeat if constants[0].value else leave]


class While(
    Loop, RegionBranch, name="scf.while", traits=traits.RECURSIVE_EFFECTS | traits.SINGLE_BLOCK
):
    """Runs its first region, then, for as long as that says so, the second and the first again."""

    inits = Operands()
    outputs = Results()
    before = BlockBody()
    after = BlockBody()
    parse = staticmethod(hooks.parse_while)
    print = hooks.print_while

    @property
    def condition_op(self) -> Condition:
        return cast("Condition", self.before.entry.terminator)

    @property
    def yield_op(self) -> Yield:
        return cast("Yield", self.after.entry.terminator)

    @property
    def loop_regions(self) -> Sequence[Region]:
        return self.regions

    @property
    def init_uses(self) -> list[Use]:
        return self.operand_uses

    @property
    def iter_args(self) -> list[Value]:
        return self.before.args

    @property
    def yielded_uses(self) -> list[Use]:
        return self.yield_op.operand_uses

    def edges(self, source: Region | None) -> list[Edge]:
        if source is self.before:
            return [Edge(None, self.results), Edge(self.after, self.after.args)]
        return [Edge(self.before, self.before.args)]

    def entry_uses(self, edge: Edge) -> list[Use]:
        return self.operand_uses

    def verify(self) -> None:
        for name, region, cls in ("before", self.before, Condition), ("after", self.after, Yield):
            last = region.entry.terminator
            if not isinstance(last, cls):
                message = f"expects the '{name}' region to terminate with '{cls.op_info.name}'"
                raise self.error(message).note(last.loc, "terminator here")


class ExecuteRegion(RegionBranch, name="scf.execute_region", traits=traits.RECURSIVE_EFFECTS):
    """Runs a region once. The region may have several blocks, even where its parent may not."""

    no_inline = Flag()
    outputs = Results()
    region_ = Body()

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        state.result_types = p.optional_arrow_types()
        state.set_prop("no_inline", p.accept("no_inline"))
        state.add_region(p.region())
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        p.write(p.optional_arrow_types(self.result_types))
        p.write(" no_inline " if self.no_inline else " ")
        p.region(self.regions[0], entry_args=False)
        p.write(p.attr_dict(self.attrs, ("no_inline",)))

    def edges(self, source: Region | None) -> list[Edge]:
        return [Edge(self.regions[0], []) if source is None else Edge(None, self.results)]

    def verify(self) -> None:
        if not self.regions[0].blocks:
            raise self.error("region needs to have at least one block")
        if self.regions[0].args:
            raise self.error("region cannot have any arguments")


class IndexSwitch(
    RegionBranch,
    name="scf.index_switch",
    traits=traits.RECURSIVE_EFFECTS | traits.NO_REGION_ARGUMENTS,
):
    """Runs the region whose case equals an index, or else the default region."""

    arg = Operand(INDEX)
    cases = Prop(I64_ARRAY)
    outputs = Results()
    default_region = BlockBody()
    case_regions = BlockBodies()
    implicit_terminator = "scf.yield"
    parse = staticmethod(hooks.parse_switch)
    print = hooks.print_switch
    verify = hooks.verify_switch

    def region_for(self, case: int) -> Region:
        return self.regions[self.cases.index(case) + 1 if case in self.cases else 0]

    def edges(self, source: Region | None) -> list[Edge]:
        if source is not None:
            return [Edge(None, self.results)]
        return [Edge(region, []) for region in self.regions]

    def entry_edges(self, constants: Constants) -> list[Edge]:
        if not isinstance(constants[0], IntegerAttr):
            return self.edges(None)
        return [Edge(self.region_for(constants[0].value), [])]
