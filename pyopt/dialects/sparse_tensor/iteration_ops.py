"""Loops over the entries that a sparse tensor stores."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from pyopt.dialects.sparse_tensor.sparse_type import SPARSE_TENSOR, SparseType
from pyopt.dialects.sparse_tensor.storage_ops import LEVEL_ATTR
from pyopt.dialects.sparse_tensor.types import (
    IteratorType,
    IterSpaceType,
    format_level_range,
    parse_level_range,
)
from pyopt.ir import (
    AffineMap,
    Attribute,
    Block,
    IntegerAttr,
    Region,
    Type,
    Use,
    Value,
    element_type,
    i64,
    index,
    traits,
    types_of,
)
from pyopt.spec.constraints import ANY_RANKED_TENSOR, derived_type, instance_of
from pyopt.spec.fields import (
    BlockBodies,
    BlockBody,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProp,
    Prop,
    Result,
    Results,
)
from pyopt.spec.interfaces import Edge, Loop, RegionBranch
from pyopt.spec.kinds import MAP_ATTR, ArrayOf, IntKind
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import Argument, OpState, Parser
    from pyopt.printer.printer import Printer

_SPACE = instance_of(IterSpaceType, "sparse iteration space")
_ITERATOR = instance_of(IteratorType, "sparse iterator")
_BITS = IntKind(i64, "LevelSet attribute")


class Foreach(Op, name="sparse_tensor.foreach", traits=traits.SINGLE_BLOCK):
    """Runs its body on the coordinates and value of each stored entry."""

    tensor = Operand(ANY_RANKED_TENSOR)
    init_args = Operands()
    level_order = OptionalProp[AffineMap](MAP_ATTR, "order")
    outputs = Results()
    region_ = BlockBody()
    implicit_terminator = "sparse_tensor.yield"
    syntax = """"in" tensor ["init" "(" init_args ")"] attr_dict
        ":" type{tensor} ["," type{init_args}] ["->" type{outputs}] "do" region_"""

    @property
    def body(self) -> Block:
        return self.regions[0].entry

    def verify(self) -> None:
        tensor, args, order = SparseType(self.tensor), self.body.args, self.level_order
        if order is not None and order.dim_count != tensor.lvl_rank:
            raise self.plain_error("Level traverse order does not match tensor's level rank")
        if tensor.dim_rank + 1 + len(self.init_args) != len(args):
            raise self.plain_error("Unmatched number of arguments in the block")
        if len(self.results) != len(self.init_args):
            raise self.plain_error("Mismatch in number of init arguments and results")
        if self.result_types != types_of(self.init_args):
            raise self.plain_error("Mismatch in types of init arguments and results")
        if self.body.last_op is None or self.body.last_op.operand_types != self.result_types:
            raise self.plain_error("Mismatch in types of yield values and results")
        for arg in args[: tensor.dim_rank]:
            if arg.type is not index:
                raise self.plain_error(f"Expecting Index type for argument at index {arg.index}")
        value = args[tensor.dim_rank]
        if value.type is not tensor.element:
            raise self.plain_error(
                "Unmatched element type between input tensor and block argument,"
                f" expected:{tensor.element}, got: {value.type}"
            )


class ExtractIterationSpace(Op, name="sparse_tensor.extract_iteration_space", traits=traits.PURE):
    """The entries of some consecutive levels that lie below `parent_iter`."""

    tensor = Operand(SPARSE_TENSOR)
    parent_iter = OptionalOperand(_ITERATOR)
    lo_lvl = Prop(LEVEL_ATTR, "loLvl")
    hi_lvl = Prop(LEVEL_ATTR, "hiLvl")
    extracted = Result(_SPACE)
    level_range = Directive(
        parse_level_range, lambda p, op, low, high: p.write(format_level_range(low, high))
    )
    syntax = """tensor ["at" parent_iter] "lvls" "=" level_range{lo_lvl, hi_lvl} attr_dict
        ":" type{tensor} ["," type{parent_iter}] "->" type{extracted}"""

    @staticmethod
    def infer_types(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
        low, high = (cast("IntegerAttr", attrs[key]).value for key in ("loLvl", "hiLvl"))
        return [IterSpaceType(SparseType(operands[0]).encoding, low, high)]

    def verify_types(self) -> None:
        if self.lo_lvl >= self.hi_lvl:
            raise self.error("expected smaller level low than level high")
        if (self.parent_iter is None) != (self.lo_lvl == 0):
            raise self.error("parent iterator should be specified iff level lower bound equals 0")
        if self.parent_iter is not None:
            parent = cast("IteratorType", self.parent_iter.type)
            if parent.encoding is not cast("IterSpaceType", self.extracted.type).encoding:
                raise self.error(
                    "mismatch in parent iterator encoding and iteration space encoding."
                )
            if parent.high != self.lo_lvl:
                raise self.error(
                    "parent iterator should be used to extract an iteration space from a"
                    " consecutive level."
                )
        if self.hi_lvl > SparseType(self.tensor).lvl_rank:
            raise self.error("requested level is out of bounds")


class ExtractValue(Op, name="sparse_tensor.extract_value", traits=traits.PURE):
    """The value that an iterator over the last level is at."""

    tensor = Operand(SPARSE_TENSOR)
    iterator = Operand(_ITERATOR)
    result = Result()
    type_rules = (
        derived_type(
            "result", "tensor", element_type, "result type matches element type of tensor"
        ),
    )
    syntax = 'tensor "at" iterator attr_dict ":" type{tensor} "," type{iterator}'

    def verify_types(self) -> None:
        tensor, iterator = SparseType(self.tensor), cast("IteratorType", self.iterator.type)
        if tensor.encoding is not iterator.encoding:
            raise self.error("mismatch in tensor encoding and iterator encoding.")
        if tensor.lvl_rank != iterator.high:
            raise self.error("must use last-level iterator to extract values. ")


def _parse_named(p: Parser) -> tuple[int, list[Argument]]:
    """`%a, _, %c`: a bit for each place that has a name, and the names."""
    items = p.separated(lambda: None if p.accept("_") else p.argument(index))
    bits = sum([1 << place for place, item in enumerate(items) if item is not None])
    return bits, [item for item in items if item is not None]


def _format_named(p: Printer, bits: int, places: int, values: Sequence[Value]) -> str:
    names = iter(values)
    return ", ".join([p.name(next(names)) if bits >> place & 1 else "_" for place in range(places)])


class _SpaceLoop(Op, traits=traits.RECURSIVE_EFFECTS | traits.SINGLE_BLOCK):
    """A region's arguments are the carried values, the coordinates in use, then the iterators."""

    crd_used_lvls = Prop(_BITS, "crdUsedLvls")
    outputs = Results()
    implicit_terminator = "sparse_tensor.yield"

    def coordinates(self, region: Region) -> list[Value]:
        return region.args[len(self.results) :][: self.crd_used_lvls.bit_count()]

    def iterators(self, region: Region) -> list[Value]:
        return region.args[len(self.results) + self.crd_used_lvls.bit_count() :]

    @staticmethod
    def _parse_header(
        p: Parser, state: OpState, spaces: list[Value], listed: bool
    ) -> list[Argument]:
        """`at(%i, _) iter_args(%a = %x) : type -> result`. Returns the leading arguments."""
        bits, coordinates = 0, list["Argument"]()
        if p.accept("at"):
            p.expect("(")
            if not p.peek(")"):
                bits, coordinates = _parse_named(p)
            p.expect(")")
        state.set_prop("crd_used_lvls", bits)
        carried, inits = p.assignments() if p.accept("iter_args") else ([], [])
        p.expect(":")
        types = p.delimited("(", p.type, ")") if listed else p.types()
        if len(types) != len(spaces):
            problem = "mismatch in number of iteration space operands and iteration space types"
            raise p.op_error(problem, state.position)
        if not all(isinstance(type, IterSpaceType) for type in types):
            problem = "expected sparse_tensor.iter_space type for iteration space operands"
            raise p.op_error(problem, state.position)
        if carried:
            p.expect("->")
            state.result_types = p.result_types()
        if len(carried) != len(state.result_types):
            problem = "mismatch in number of iteration arguments and return values"
            raise p.op_error(problem, state.position)
        for argument, type in zip(carried, state.result_types, strict=True):
            argument.type = type
        state.operands = p.resolve_all(spaces, types) + p.resolve_all(inits, state.result_types)
        return carried + coordinates

    def _format_header(self, p: Printer, space: Value, inits: list[Value]) -> str:
        region, text = self.regions[0], ""
        if self.crd_used_lvls:
            rank = cast("IterSpaceType", space.type).rank
            text += f" at({_format_named(p, self.crd_used_lvls, rank, self.coordinates(region))})"
        if inits:
            pairs = [f"{p.name(region.args[n])} = {p.name(init)}" for n, init in enumerate(inits)]
            text += f" iter_args({', '.join(pairs)})"
        return text

    def _verify_coordinates(self, space: Value) -> None:
        if self.crd_used_lvls >> cast("IterSpaceType", space.type).rank:
            raise self.error("required out-of-bound coordinates")

    def _verify_arguments(self, region: Region, spaces: list[Value]) -> None:
        expected = self.result_types + [index] * self.crd_used_lvls.bit_count()
        expected += [cast("IterSpaceType", space.type).iterator for space in spaces]
        if types_of(region.args) != expected:
            raise self.error("mismatch in iterator and iteration space type")


class Iterate(
    _SpaceLoop,
    Loop,
    RegionBranch,
    name="sparse_tensor.iterate",
    traits=traits.RECURSIVELY_SPECULATABLE,
):
    """Runs its body at each entry of an iteration space."""

    iter_space = Operand(_SPACE)
    init_args = Operands()
    region_ = BlockBody()

    @property
    def body(self) -> Block:
        return self.regions[0].entry

    @property
    def init_uses(self) -> list[Use]:
        return self.operand_uses[1:]

    @property
    def iter_args(self) -> list[Value]:
        return self.body.args[: -1 - self.crd_used_lvls.bit_count()]

    @property
    def yielded_uses(self) -> list[Use]:
        return self.body.terminator.operand_uses

    def edges(self, source: Region | None) -> list[Edge]:
        return [Edge(self.regions[0], self.iter_args), Edge(None, self.results)]

    def entry_uses(self, edge: Edge) -> list[Use]:
        return self.init_uses

    def verify_edges(self) -> None:
        self.verify_carried_values()
        if len(self.yielded_uses) != len(self.results):
            raise self.error("number mismatch between iter args and results.")
        self._verify_arguments(self.regions[0], [self.iter_space])

    def verify(self) -> None:
        if len(self.init_args) != len(self.results):
            raise self.error("mismatch in number of loop-carried values and defined values")
        self._verify_coordinates(self.iter_space)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        iterator, *others = p.separated(lambda: p.argument(index))
        p.expect("in")
        spaces = p.separated(p.operand)
        if len(spaces) != len(others) + 1:
            problem = "mismatch in number of sparse iterators and sparse spaces"
            raise p.op_error(problem, state.position)
        if others:
            raise p.op_error("expected only one iterator/iteration space", state.position)
        arguments = cls._parse_header(p, state, spaces, False)
        iterator.type = cast("IterSpaceType", state.operands[0].type).iterator
        state.add_region(p.terminated_region(state, [*arguments, iterator]))
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        p.write(f" {p.name(self.body.args[-1])} in {p.name(self.iter_space)}")
        p.write(self._format_header(p, self.iter_space, self.init_args))
        p.write(f" : {p.text(self.iter_space.type)} {p.optional_arrow_types(self.result_types)} ")
        p.region(self.regions[0], False, bool(self.results))
        p.write(p.attr_dict(self.discardable_attrs))


class Coiterate(_SpaceLoop, name="sparse_tensor.coiterate"):
    """Walks several iteration spaces together.

    Each case is a set of spaces. At each coordinate, the first case whose spaces all have an entry runs.
    """

    iter_spaces = Operands(_SPACE)
    init_args = Operands()
    cases = Prop(ArrayOf(_BITS, "I64BitSet array attribute"))
    case_regions = BlockBodies()

    def spaces_of(self, case: int) -> list[Value]:
        return [space for place, space in enumerate(self.iter_spaces) if case >> place & 1]

    def verify(self) -> None:
        if len(self.init_args) != len(self.results):
            raise self.error("mismatch in number of loop-carried values and defined values")
        if len(self.cases) != len(self.regions) or not self.regions or not self.iter_spaces:
            raise self.error("needs an iteration space, and a region for each case")
        self._verify_coordinates(self.iter_spaces[0])

    def verify_regions(self) -> None:
        for number, region in enumerate(self.regions):
            yielded = region.entry.terminator.operand_types
            if len(yielded) != len(self.results):
                raise self.error("mismatch in number of basic block args and defined values")
            for place, result in enumerate(self.results):
                for what, type in (
                    ("iter operand", self.init_args[place].type),
                    ("yield value", yielded[place]),
                ):
                    if type is not result.type:
                        which = f"{place}th {what} and defined value on {number}th region"
                        raise self.error(f"types mismatch between {which}")
            self._verify_arguments(region, self.spaces_of(self.cases[number]))
        if len(set(self.cases)) != len(self.cases):
            raise self.error("contains duplicated cases.")

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        spaces = p.operands_in("(", ")")
        arguments = cls._parse_header(p, state, spaces, True)
        state.set_segments([len(spaces), len(state.result_types)])
        cases = []
        while p.accept("case"):
            start = p.position
            bits, iterators = _parse_named(p)
            if bits >> len(spaces):
                raise p.op_error("more iterators than iteration spaces", start)
            chosen = [space for n, space in enumerate(state.operands) if bits >> n & 1]
            for iterator, space in zip(iterators, chosen, strict=True):
                iterator.type = cast("IterSpaceType", space.type).iterator
            cases.append(bits)
            state.add_region(p.terminated_region(state, arguments + iterators))
        state.set_prop("cases", cases)
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        spaces = self.iter_spaces
        p.write(f" ({p.names(spaces)}){self._format_header(p, spaces[0], self.init_args)}")
        p.write(f" : ({p.types_of(spaces)}){p.optional_arrow_types(self.result_types)}")
        for case, region in zip(self.cases, self.regions, strict=True):
            p.newline()
            p.write(f"case {_format_named(p, case, len(spaces), self.iterators(region))} ")
            p.region(region, False, bool(self.results))
        p.write(p.attr_dict(self.discardable_attrs))
