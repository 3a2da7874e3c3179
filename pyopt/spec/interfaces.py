"""What passes may ask of an op without knowing it. An op has an interface by inheriting from it."""

from collections.abc import Mapping, Sequence
from typing import ClassVar, NamedTuple

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import SymbolRefAttr
from pyopt.ir.core import Block, Operation, Region, Use, Value
from pyopt.ir.traits import RETURN_LIKE, TERMINATOR
from pyopt.spec.invariants import check_branch, check_destinations
from pyopt.spec.op import Op
from pyopt.spec.region_flow import verify_flow

Constants = Sequence[Attribute | None]
"""For each operand, its value if that is a known constant."""


class Branch(Op, traits=TERMINATOR):
    """Passes operands to the arguments of its successors."""

    forwarded: ClassVar[Sequence[str]] = ()
    """The operand field that each successor gets. Without it, override the two methods."""
    verify = check_branch

    def successor_operands(self, position: int) -> list[Value]:
        values: list[Value] = getattr(self, self.forwarded[position])
        return values

    def set_successor_operands(self, position: int, values: Sequence[Value]) -> None:
        self.update(**{self.forwarded[position]: list(values)})

    def change_successor_operands(self, changes: Mapping[int, Sequence[Value]]) -> None:
        """For several positions. An op that may have many does them at once."""
        for position, values in changes.items():
            self.set_successor_operands(position, values)

    def taken_successor(self, constants: Constants) -> Block | None:
        """Where it goes, if the constants decide that."""
        return None


class Edge(NamedTuple):
    """Control enters `region`, or leaves the op if that is None, and values arrive in `inputs`."""

    region: Region | None
    inputs: list[Value]


class Transfer(NamedTuple):
    """`source`, which is the op itself or a terminator, sends `uses` along `edge`."""

    source: Operation
    uses: list[Use]
    edge: Edge


class RegionBranch(Op):
    """Control flows from it into its regions, between them, and back out."""

    def edges(self, source: Region | None) -> list[Edge]:
        """Where control may go at the end of `source`, or on reaching the op if that is None."""
        raise NotImplementedError

    def entry_edges(self, constants: Constants) -> list[Edge]:
        """`edges(None)`, less those that the constants rule out."""
        return self.edges(None)

    def entry_uses(self, edge: Edge) -> list[Use]:
        """The operands that arrive in `edge.inputs` on reaching the op."""
        return []

    def transfers(self) -> list[Transfer]:
        """Every edge, with the operands that are sent along it."""
        found = [Transfer(self, self.entry_uses(edge), edge) for edge in self.edges(None)]
        for region in self.regions:
            for block in region.blocks:
                uses = None if block.last_op is None else forwarded_uses(block.last_op)
                if uses is not None:
                    found += [Transfer(block.terminator, uses, edge) for edge in self.edges(region)]
        return found

    def can_transfer(self, sent: Type, received: Type) -> bool:
        """Whether a value of one type may arrive along an edge as the other."""
        return sent is received

    verify_regions = verify_flow

    def verify_edges(self) -> None:
        """Run once for each combination of the types of its values and its terminators' operands."""
        for source, uses, (region, inputs) in self.transfers():
            problem = _transfer_mismatch(self, uses, inputs)
            if problem:
                start = "parent" if source is self else f"Operation {source.name}"
                end = "parent" if region is None else f"Region #{region.index}"
                error = self.error(f"along control flow edge from {start} to {end}: {problem}")
                raise error.note(source.loc, "region branch point")


def _transfer_mismatch(op: RegionBranch, uses: list[Use], inputs: list[Value]) -> str:
    if len(uses) != len(inputs):
        needs = f"region successor needs {len(inputs)} inputs"
        return f"region branch point has {len(uses)} operands, but {needs}"
    for number, (use, input) in enumerate(zip(uses, inputs, strict=True)):
        if not op.can_transfer(use.value.type, input.type):
            match = f"should match successor input type #{number} '{input.type}'"
            return f"successor operand type #{number} '{use.value.type}' {match}"
    return ""


class RegionExit(Op, traits=TERMINATOR):
    """Ends a region of a RegionBranch without forwarding all its operands, as RETURN_LIKE ops do."""

    def forwarded_uses(self) -> list[Use]:
        raise NotImplementedError

    def exit_edges(self, constants: Constants) -> list[Edge]:
        parent = self.parent
        assert isinstance(parent, RegionBranch)
        return parent.edges(self.region)


def is_exit(op: Operation) -> bool:
    """Whether it ends a block by leaving its region."""
    return op.next_op is None and (op.has(RETURN_LIKE) or isinstance(op, RegionExit))


def forwarded_uses(terminator: Operation) -> list[Use] | None:
    """The operands that a terminator sends along its parent's edges; None if it is not an exit."""
    if isinstance(terminator, RegionExit):
        return terminator.forwarded_uses()
    return terminator.operand_uses if terminator.has(RETURN_LIKE) else None


class Loop(Op):
    """Runs its regions repeatedly. `init_uses`, `iter_args` and `yielded_uses` correspond."""

    @property
    def loop_regions(self) -> Sequence[Region]:
        return self.regions[:1]

    @property
    def induction_vars(self) -> list[Value]:
        return []

    @property
    def init_uses(self) -> list[Use]:
        return []

    @property
    def iter_args(self) -> list[Value]:
        return []

    @property
    def yielded_uses(self) -> list[Use]:
        return []

    @property
    def trip_count(self) -> int | None:
        """None unless it is a known constant. An empty range gives 0."""
        return None

    def verify_carried_values(self) -> None:
        """For a loop whose results are its final `iter_args`: call it first in `verify_edges`."""
        inits = ("init", [use.value for use in self.init_uses])
        args = ("region iter_arg", self.iter_args)
        yielded = ("yielded value", [use.value for use in self.yielded_uses])
        results = ("loop result", self.results)
        for (left, these), (right, those) in (inits, args), (args, yielded), (results, args):
            if len(these) != len(those) and (those or right != yielded[0]):
                counts = f"{len(these)} != {len(those)}"
                raise self.error(f"different number of {left}s and {right}s: {counts}")
        for (left, these), (right, those) in (inits, args), (args, yielded), (args, results):
            for number, (this, that) in enumerate(zip(these, those, strict=False)):
                if this.type is not that.type:
                    which = f"{number}-th {left} and {number}-th {right}"
                    raise self.error(f"{which} have different type: '{this.type}' != '{that.type}'")


class Call(Op):
    @property
    def call_target(self) -> SymbolRefAttr | Value:
        raise NotImplementedError

    @property
    def call_operands(self) -> list[Value]:
        return list(self.operands)


class View(Op):
    """Its first result is another view of the buffer `view_source`."""

    @property
    def view_source(self) -> Value:
        return self.operands[0]


class DestinationStyle(Op):
    """Writes into its init operands. On tensors, each result is the new value of one init."""

    @property
    def destination_uses(self) -> list[Use]:
        raise NotImplementedError

    @property
    def input_uses(self) -> list[Use]:
        written = self.destination_uses
        return [use for use in self.operand_uses if use not in written]

    def tied_use(self, result: Value) -> Use:
        return self.destination_uses[result.index]

    verify_types_last = check_destinations


class Cast(Op):
    """Converts one value to another type. It folds away when the two types are the same."""

    @staticmethod
    def can_cast(source: Type, target: Type) -> bool:
        raise NotImplementedError

    def verify_types(self) -> None:
        source, target = self.operands[0].type, self.results[0].type
        if not self.can_cast(source, target):
            types = f"operand type '{source}' and result type '{target}'"
            raise self.error(f"{types} are cast incompatible")
