"""The loops whose iterations may run in any order, or at once."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, cast

from pyopt.dialects.scf import forall_hooks
from pyopt.dialects.scf.trip_counts import constant_trip_count
from pyopt.ir import Block, Operation, Region, Use, Value, index, traits
from pyopt.spec.constraints import ANY_RANKED_TENSOR, INDEX
from pyopt.spec.fields import (
    BlockBodies,
    BlockBody,
    Operand,
    Operands,
    OptionalProp,
    Prop,
    Results,
)
from pyopt.spec.interfaces import DestinationStyle, Edge, Loop, RegionBranch, RegionExit
from pyopt.spec.kinds import I64_ARRAY, ArrayOf, AttrOf
from pyopt.spec.mixed import (
    Mixed,
    constant_int,
)
from pyopt.spec.op import Op
from pyopt.spec.parametric import DialectAttr

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

_LOOP_TRAITS = traits.RECURSIVE_EFFECTS | traits.ALLOCATION_SCOPE


class DeviceMapping(DialectAttr):
    """The base of attributes that assign a dimension of an scf.forall to a device's processors."""

    @property
    def is_linear(self) -> bool:
        return False


class DeviceMask(DeviceMapping):
    """The base of attributes that say which of the processors take part."""


class ParallelLoop(Loop, RegionBranch):
    """What scf.parallel and scf.forall share. Their results do not come along any edge."""

    @property
    def ranges(self) -> list[tuple[Mixed, Mixed, Mixed]]:
        """The lower bound, upper bound and step of each dimension."""
        raise NotImplementedError

    @property
    def body(self) -> Block:
        return self.regions[0].blocks[0]

    @property
    def induction_vars(self) -> list[Value]:
        return self.body.args[: len(self.ranges)]

    @property
    def trip_count(self) -> int | None:
        counts = [constant_trip_count(*bounds) for bounds in self.ranges]
        known = [count for count in counts if count is not None]
        return prod(known) if len(known) == len(counts) or 0 in known else None

    def edges(self, source: Region | None) -> list[Edge]:
        return [Edge(self.regions[0], []), Edge(None, [])]


def _parse_bounds(p: Parser, count: int) -> list[Value]:
    start = p.position
    values = p.operands_in("(", ")")
    if len(values) != count:
        raise p.op_error(f"expected {count} operands", start)
    return p.resolve_all(values, index)


class ReduceReturn(Op, name="scf.reduce.return", traits=traits.PURE | traits.TERMINATOR):
    """Gives the result of combining two values."""

    result = Operand()
    parents = ("scf.reduce",)
    syntax = 'result attr_dict ":" type{result}'

    def verify(self) -> None:
        assert self.block is not None
        wanted = self.block.args[0].type if self.block.args else self.result.type
        if self.result.type is not wanted:
            raise self.error(f"must have type '{wanted}' (the type of the reduction inputs)")


class Reduce(RegionExit, name="scf.reduce", traits=traits.RECURSIVE_EFFECTS):
    """Ends an scf.parallel. Each region combines one operand with the results of other iterations."""

    values = Operands()
    reductions = BlockBodies()
    parents = ("scf.parallel",)
    syntax = '["(" values ":" type{values} ")"] reductions attr_dict'

    def forwarded_uses(self) -> list[Use]:
        return []

    def verify_regions(self) -> None:
        if len(self.regions) != len(self.operands):
            same = f"to be the same as number of reduction operands: {len(self.operands)}"
            raise self.error(f"expects number of reduction regions: {len(self.regions)} {same}")
        for number, (value, region) in enumerate(zip(self.operands, self.regions, strict=True)):
            if region.entry.arg_types != [value.type] * 2:
                where = f"with type '{value.type}' in the {number}-th reduction region"
                raise self.error(f"expected two block arguments {where}")
            if not isinstance(region.entry.last_op, ReduceReturn):
                raise self.error(
                    "reduction bodies must be terminated with an 'scf.reduce.return' op"
                )


class Parallel(ParallelLoop, name="scf.parallel", traits=_LOOP_TRAITS):
    """A nest of parallel loops, with reductions."""

    lower_bound = Operands(INDEX)
    upper_bound = Operands(INDEX)
    step = Operands(INDEX)
    init_vals = Operands()
    outputs = Results()
    region_ = BlockBody()
    implicit_terminator = "scf.reduce"

    @property
    def ranges(self) -> list[tuple[Mixed, Mixed, Mixed]]:
        return list(zip(self.lower_bound, self.upper_bound, self.step, strict=True))

    @property
    def reduce_op(self) -> Reduce:
        return cast("Reduce", self.body.terminator)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        variables = forall_hooks.parse_variables(p)
        for word in "=", "to", "step":
            p.expect(word)
            state.operands += _parse_bounds(p, len(variables))
        inits = p.operands_in("(", ")") if p.accept("init") else []
        state.result_types = p.optional_arrow_types()
        state.add_region(p.terminated_region(state, variables))
        state.set_segments([len(variables)] * 3 + [len(inits)])
        state.add_attrs(p.attr_dict())
        state.operands += p.resolve_all(inits, state.result_types)

    def print(self, p: Printer) -> None:
        p.write(f" ({p.names(self.body.args)}) = ({p.names(self.lower_bound)})")
        p.write(f" to ({p.names(self.upper_bound)}) step ({p.names(self.step)})")
        if self.init_vals:
            p.write(f" init ({p.names(self.init_vals)})")
        p.write(p.optional_arrow_types(self.result_types) + " ")
        p.region(self.regions[0], entry_args=False)
        p.write(p.attr_dict(self.attrs, ("operandSegmentSizes",)))

    def verify(self) -> None:
        steps, args = self.step, self.body.args
        if not steps:
            raise self.error("needs at least one tuple element for lowerBound, upperBound and step")
        if not len(steps) == len(self.lower_bound) == len(self.upper_bound):
            raise self.error("expects the same number of lower bounds, upper bounds and steps")
        if any(step is not None and step <= 0 for step in map(constant_int, steps)):
            raise self.error("constant step operand must be positive")
        if len(args) != len(steps):
            same = f"the same number of induction variables: {len(args)}"
            raise self.error(f"expects {same} as bound and step values: {len(steps)}")
        if any(arg.type is not index for arg in args):
            raise self.error("expects arguments for the induction variable to be of index type")
        last = self.body.terminator
        if not isinstance(last, Reduce):
            error = self.error("expects body to terminate with 'scf.reduce'")
            raise error.note(last.loc, "terminator here")
        self._verify_reductions(last)

    def _verify_reductions(self, reduce: Reduce) -> None:
        results = len(self.results)
        for noun, count in (
            ("reductions", len(reduce.regions)),
            ("initial values", len(self.init_vals)),
        ):
            if results != count:
                same = f"to be the same as number of {noun}: {count}"
                raise self.error(f"expects number of results: {results} {same}")
        for result, value in zip(self.results, reduce.operands, strict=False):
            if result.type is not value.type:
                operand = f"{result.index}-th reduction operand: '{value.type}'"
                same = f"the same as the {result.index}-th result type: '{result.type}'"
                raise reduce.error(f"expects type of {operand} to be {same}")


class InParallel(
    Op,
    name="scf.forall.in_parallel",
    traits=traits.PURE
    | traits.TERMINATOR
    | traits.GRAPH_REGIONS
    | traits.NO_TERMINATOR
    | traits.SINGLE_BLOCK,
):
    """Ends an scf.forall, and holds the ops that write each iteration's part of the results."""

    region_ = BlockBody()
    parents = ("scf.forall",)
    syntax = "region_ attr_dict"
    verify = forall_hooks.verify_in_parallel

    @property
    def body(self) -> Block:
        return self.regions[0].blocks[0]


class Forall(ParallelLoop, DestinationStyle, name="scf.forall", traits=_LOOP_TRAITS):
    """A nest of parallel loops, whose iterations write disjoint slices of shared tensors."""

    dynamic_lower_bound = Operands(INDEX)
    dynamic_upper_bound = Operands(INDEX)
    dynamic_step = Operands(INDEX)
    static_lower_bound = Prop(I64_ARRAY, "staticLowerBound")
    static_upper_bound = Prop(I64_ARRAY, "staticUpperBound")
    static_step = Prop(I64_ARRAY, "staticStep")
    outputs = Operands(ANY_RANKED_TENSOR)
    mapping = OptionalProp(
        ArrayOf(AttrOf(DeviceMapping, "device mapping"), "Device Mapping array attribute")
    )
    final_outputs = Results()
    region_ = BlockBody()
    implicit_terminator = "scf.forall.in_parallel"
    parse = staticmethod(forall_hooks.parse_forall)
    print = forall_hooks.print_forall

    @property
    def lower_bounds(self) -> list[Mixed]:
        return forall_hooks.bounds(self, forall_hooks.LOWER)

    @property
    def upper_bounds(self) -> list[Mixed]:
        return forall_hooks.bounds(self, forall_hooks.UPPER)

    @property
    def steps(self) -> list[Mixed]:
        return forall_hooks.bounds(self, forall_hooks.STEP)

    @property
    def ranges(self) -> list[tuple[Mixed, Mixed, Mixed]]:
        return list(zip(self.lower_bounds, self.upper_bounds, self.steps, strict=True))

    @property
    def rank(self) -> int:
        return forall_hooks.rank_of(self)

    @property
    def induction_vars(self) -> list[Value]:
        return self.body.args[: self.rank]

    @property
    def is_normalized(self) -> bool:
        """Whether each dimension counts from 0 by 1."""
        return forall_hooks.is_normalized(self)

    @property
    def in_parallel(self) -> InParallel:
        return cast("InParallel", self.body.terminator)

    @property
    def iter_args(self) -> list[Value]:
        return self.body.args[self.rank :]

    @property
    def init_uses(self) -> list[Use]:
        return self.uses_of("outputs")

    @property
    def destination_uses(self) -> list[Use]:
        return self.uses_of("outputs")

    def combining_ops(self, shared: Value) -> list[Operation]:
        """The ops of the terminator that write into this one of `iter_args`."""
        body = self.in_parallel.body
        return [use.op for use in shared.uses if use.op.block is body and use.index == 1]

    def verify(self) -> None:
        forall_hooks.verify_arguments(self)
        if self.mapping:
            self._verify_mapping(self.mapping)
        forall_hooks.verify_bounds(self)

    def _verify_mapping(self, mapping: Sequence[DeviceMapping]) -> None:
        masks = [attr for attr in mapping if isinstance(attr, DeviceMask)]
        if len(mapping) - len(masks) != self.rank:
            raise self.error("mapping attribute size must match op rank")
        if len(masks) > 1:
            raise self.error('"mapping" supports at most one device masking attribute')
