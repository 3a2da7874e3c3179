from __future__ import annotations

from collections.abc import Sequence
from typing import cast

from pyopt.dialects.affine import hooks
from pyopt.dialects.affine.applied import (
    Applied,
    lower_bound_of,
    set_range,
    upper_bound_of,
)
from pyopt.dialects.affine.parallel_syntax import group_attr, parse_parallel, print_parallel
from pyopt.dialects.affine.validity import verify_inputs
from pyopt.dialects.arith.attributes import REDUCTION_KIND
from pyopt.ir import (
    AffineMap,
    Attribute,
    Block,
    DenseAttr,
    FloatType,
    IntegerType,
    Region,
    Type,
    Use,
    Value,
    i32,
    index,
    traits,
)
from pyopt.spec.constraints import INDEX
from pyopt.spec.fields import BlockBody, Body, Operands, Prop, Results
from pyopt.spec.interfaces import Edge, Loop, RegionBranch
from pyopt.spec.kinds import I64_LIST, INDEX_ATTR, MAP_ATTR, SET_ATTR, ArrayOf, Kind
from pyopt.spec.op import Op

_NESTING = traits.RECURSIVE_EFFECTS | traits.RECURSIVELY_SPECULATABLE


class BoundedLoop(Loop, traits=_NESTING | traits.ALLOCATION_SCOPE):
    """An affine.for or an affine.parallel."""

    outputs = Results()
    body = BlockBody()
    implicit_terminator = "affine.yield"

    @property
    def body_block(self) -> Block:
        return self.regions[0].blocks[0]

    @property
    def lower_bound(self) -> Applied:
        return lower_bound_of(self)

    @property
    def upper_bound(self) -> Applied:
        return upper_bound_of(self)


class For(BoundedLoop, RegionBranch, name="affine.for"):
    """Counts from the greatest lower bound to below the least upper bound, by a constant step."""

    lower_bound_operands = Operands(INDEX)
    upper_bound_operands = Operands(INDEX)
    inits = Operands()
    lower_bound_map = Prop(MAP_ATTR, "lowerBoundMap")
    upper_bound_map = Prop(MAP_ATTR, "upperBoundMap")
    step = Prop(INDEX_ATTR)
    parse = staticmethod(hooks.parse_for)
    print = hooks.print_for
    verify_regions = hooks.verify_bounds

    @property
    def induction_var(self) -> Value:
        return self.body_block.args[0]

    @property
    def induction_vars(self) -> list[Value]:
        return self.body_block.args[:1]

    @property
    def iter_args(self) -> list[Value]:
        return self.body_block.args[1:]

    @property
    def init_uses(self) -> list[Use]:
        return self.uses_of("inits")

    @property
    def yielded_uses(self) -> list[Use]:
        return self.body_block.terminator.operand_uses

    @property
    def constant_range(self) -> range | None:
        """The values of the induction variable, if both bounds are written as constants."""
        lower, upper = self.lower_bound_map.single_constant, self.upper_bound_map.single_constant
        return None if lower is None or upper is None else range(lower, upper, self.step)

    @property
    def trip_count(self) -> int | None:
        values = self.constant_range
        return None if values is None else max(0, -((values.start - values.stop) // values.step))

    def set_range(
        self, lower: Applied | None = None, upper: Applied | None = None, step: int = 0
    ) -> None:
        """What is left out stays."""
        set_range(self, lower or self.lower_bound, upper or self.upper_bound, step or self.step)

    def edges(self, source: Region | None) -> list[Edge]:
        enter, leave = Edge(self.body, self.iter_args), Edge(None, self.results)
        trips = self.trip_count
        if trips is None:
            return [enter, leave]
        if source is None:
            return [enter if trips else leave]
        return [enter, leave] if trips > 1 else [leave]

    def entry_uses(self, edge: Edge) -> list[Use]:
        return self.init_uses

    def is_speculatable(self) -> bool:
        """A larger step could overflow past the upper bound, and never stop."""
        return self.step == 1

    def verify_types(self) -> None:
        for side, map, operands in (
            ("lower", self.lower_bound_map, self.lower_bound_operands),
            ("upper", self.upper_bound_map, self.upper_bound_operands),
        ):
            if not map.results:
                raise self.error(f"expected {side} bound map to have at least one result")
            if map.input_count != len(operands):
                raise self.error(f"expected an operand for each input of the {side} bound map")
        if self.step <= 0:
            raise self.error(f"expected step to be a positive integer, got {self.step}")

    def verify_edges(self) -> None:
        if self.body_block.arg_types[:1] != [index]:
            single = "a single index argument for the induction variable"
            raise self.error(f"expected body to have {single}")
        self.verify_carried_values()


class If(RegionBranch, name="affine.if", traits=_NESTING | traits.NO_REGION_ARGUMENTS):
    """Runs its first region where the operands are in an integer set, and else its second."""

    inputs = Operands()
    condition = Prop(SET_ATTR)
    outputs = Results()
    then_region = BlockBody()
    else_region = Body()
    implicit_terminator = "affine.yield"
    parse = staticmethod(hooks.parse_if)
    print = hooks.print_if
    verify = hooks.verify_if

    @property
    def constraints(self) -> Applied:
        """The left-hand sides of the condition."""
        return Applied(self.condition.map, list(self.operands))

    def edges(self, source: Region | None) -> list[Edge]:
        leave = Edge(None, self.results)
        if source is not None:
            return [leave]
        return [Edge(region, []) if region.blocks else leave for region in self.regions]

    def verify_types(self) -> None:
        if len(self.operands) != self.condition.map.input_count:
            counts = "operand count and condition integer set dimension and symbol count"
            raise self.error(f"{counts} must match")


class _Groups(Kind[list[int]]):
    def accepts(self, attr: Attribute) -> bool:
        return isinstance(attr, DenseAttr) and attr.shaped.element is i32

    def unwrap(self, attr: Attribute) -> list[int]:
        return cast(DenseAttr, attr).integers()

    def wrap(self, value: Sequence[int]) -> Attribute:
        return group_attr(value)


_GROUPS = _Groups("32-bit signless integer elements attribute")


def can_reduce(kind: str, type: Type) -> bool:
    """Whether an affine.parallel may combine values of `type` in this way."""
    if kind in ("assign", "maxnumf", "minnumf", "xori"):
        return kind == "assign"
    if kind.endswith("f"):
        return isinstance(type, FloatType)
    if not isinstance(type, IntegerType):
        return False
    if kind.endswith("i"):
        return True
    return type.is_unsigned if kind.endswith("u") else not (type.is_signless or type.is_unsigned)


class Parallel(BoundedLoop, name="affine.parallel", traits=traits.NORMALIZABLE):
    """A band of loops whose iterations may run in any order. Each result reduces what they yield."""

    reductions = Prop(ArrayOf(REDUCTION_KIND, "Reduction ops"))
    lower_bounds_map = Prop(MAP_ATTR, "lowerBoundsMap")
    lower_bounds_groups = Prop(_GROUPS, "lowerBoundsGroups")
    upper_bounds_map = Prop(MAP_ATTR, "upperBoundsMap")
    upper_bounds_groups = Prop(_GROUPS, "upperBoundsGroups")
    steps = Prop(I64_LIST)
    map_operands = Operands(INDEX)
    parse = staticmethod(parse_parallel)
    print = print_parallel

    @property
    def induction_vars(self) -> list[Value]:
        return self.body_block.args

    @property
    def lower_bounds(self) -> list[Applied]:
        """One for each induction variable."""
        return _split(self.lower_bound, self.lower_bounds_groups)

    @property
    def upper_bounds(self) -> list[Applied]:
        return _split(self.upper_bound, self.upper_bounds_groups)

    def set_bounds(self, lower: Applied, upper: Applied) -> None:
        """With the results in the same groups as before."""
        operands = lower.operands + upper.operands
        self.update(lower_bounds_map=lower.map, upper_bounds_map=upper.map, map_operands=operands)

    def verify(self) -> None:
        lower, upper = self.lower_bounds_groups, self.upper_bounds_groups
        rank = len(self.induction_vars)
        if not rank == len(lower) == len(upper) == len(self.steps):
            raise self.error(
                f"the number of region arguments ({rank}) and the number of map groups for lower"
                f" ({len(lower)}) and upper bound ({len(upper)}), and the number of steps"
                f" ({len(self.steps)}) must all match"
            )
        lower_map, upper_map = self.lower_bounds_map, self.upper_bounds_map
        self._check_groups("lower", lower, lower_map)
        self._check_groups("upper", upper, upper_map)
        if len(self.reductions) != len(self.results):
            raise self.error("a reduction must be specified for each output")
        if not all(map(can_reduce, self.reductions, self.result_types)):
            raise self.error("result type cannot match reduction attribute")
        if len(self.operands) != lower_map.input_count + upper_map.input_count:
            raise self.error("expected an operand for each input of the bound maps")
        if any(step <= 0 for step in self.steps):
            raise self.error("expected each step to be a positive integer")
        verify_inputs(self, 0, lower_map.dim_count, lower_map.input_count)
        verify_inputs(self, lower_map.input_count, upper_map.dim_count, upper_map.input_count)

    def _check_groups(self, side: str, groups: list[int], map: AffineMap) -> None:
        if any(size <= 0 for size in groups):
            raise self.error(f"expected {side} bound map to have at least one result")
        if sum(groups) != len(map.results):
            raise self.error(f"expected {side} bounds map to have {sum(groups)} results")


def _split(bound: Applied, groups: list[int]) -> list[Applied]:
    results = iter(bound.map.results)
    return [bound.with_results([next(results) for _ in range(size)]) for size in groups]


class Yield(
    Op,
    name="affine.yield",
    traits=traits.PURE | traits.TERMINATOR | traits.RETURN_LIKE | traits.NORMALIZABLE,
):
    """Ends a region of an affine.for, affine.if or affine.parallel, and hands it values."""

    values = Operands()
    syntax = 'attr_dict [values ":" type{values}]'
    verify = hooks.verify_yield
