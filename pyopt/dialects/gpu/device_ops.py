"""What a thread does: finding its place, and working with the others of its block or subgroup."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING

from pyopt.dialects._shaped import memref_type
from pyopt.dialects.gpu.attributes import (
    WORKGROUP,
    BroadcastKind,
    Dimension,
    Keyword,
    ReductionKind,
    ShuffleMode,
)
from pyopt.ir import (
    FloatType,
    IntegerType,
    Operation,
    Region,
    Type,
    VectorType,
    element_type,
    i8,
    index,
    traits,
)
from pyopt.spec.constraints import (
    FLOAT,
    I1,
    I32,
    INDEX,
    INTEGER,
    MEMREF,
    SIGNLESS_INTEGER,
    VECTOR,
    same_type,
)
from pyopt.spec.effects import WRITE
from pyopt.spec.fields import (
    BlockBody,
    Body,
    Flag,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProp,
    Prop,
    Result,
    Results,
)
from pyopt.spec.interfaces import Edge, RegionBranch
from pyopt.spec.kinds import I32_ATTR, I64_ATTR, INDEX_ATTR, STRING_ATTR
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

SCALAR = (SIGNLESS_INTEGER | FLOAT).described("Integer or Float")
_SCALAR_OR_ROW = SCALAR | VECTOR.where(
    lambda type: type.rank == 1 and not type.is_scalable and SCALAR.accepts(type.element),
    "fixed-length vector of Integer or Float values of ranks 1",
)
_REDUCTION = Keyword(ReductionKind, "built-in reduction operations supported by gpu.allreduce.")


def _is_power_of_two(number: int) -> bool:
    return number > 0 and not number & (number - 1)


class Query(Op, traits=traits.PURE):
    """A thread's place in the launch, or one of its sizes."""

    upper_bound = OptionalProp(INDEX_ATTR)
    result = Result(INDEX)


class AxisQuery(Query):
    dimension = Prop(Keyword(Dimension, "a dimension, either 'x', 'y', or 'z'"))
    syntax = 'dimension ["upper_bound" upper_bound] attr_dict'

    def result_names(self) -> Sequence[str]:
        return (f"{self.info.short_name}_{self.dimension}",)


class ClusterDim(AxisQuery, name="gpu.cluster_dim"):
    """How many clusters the grid has."""


class ClusterDimBlocks(AxisQuery, name="gpu.cluster_dim_blocks"):
    """How many blocks a cluster has."""


class ClusterId(AxisQuery, name="gpu.cluster_id"):
    """The cluster's place in the grid."""


class ClusterBlockId(AxisQuery, name="gpu.cluster_block_id"):
    """The block's place in its cluster."""


class BlockDim(AxisQuery, name="gpu.block_dim"):
    """How many threads a block has."""


class BlockId(AxisQuery, name="gpu.block_id"):
    """The block's place in the grid."""


class GridDim(AxisQuery, name="gpu.grid_dim"):
    """How many blocks the grid has."""


class ThreadId(AxisQuery, name="gpu.thread_id"):
    """The thread's place in its block."""


class GlobalId(AxisQuery, name="gpu.global_id"):
    """The thread's place in the grid."""


class LaneId(Query, name="gpu.lane_id"):
    """The thread's place in its subgroup."""

    syntax = '["upper_bound" upper_bound] attr_dict'


class SubgroupQuery(Query):
    syntax = '["upper_bound" upper_bound] attr_dict ":" type{result}'


class SubgroupId(SubgroupQuery, name="gpu.subgroup_id"):
    """The subgroup's place in its block."""


class NumSubgroups(SubgroupQuery, name="gpu.num_subgroups"):
    """How many subgroups a block has."""


class SubgroupSize(SubgroupQuery, name="gpu.subgroup_size"):
    """How many threads a subgroup has."""


class DynamicSharedMemory(Op, name="gpu.dynamic_shared_memory", traits=traits.PURE):
    """The block's bytes that the launch asked for with `dynamic_shared_memory_size`."""

    result_memref = Result(
        MEMREF.where(
            lambda type: type.rank == 1 and type.element is i8,
            "1D memref of 8-bit signless integer values",
        )
    )
    syntax = 'attr_dict ":" type{result_memref}'

    def verify(self) -> None:
        type = memref_type(self.result_memref)
        if self.enclosing_with(traits.SYMBOL_TABLE) is None:
            raise self.error("must be inside an op with symbol table")
        if type.space is not WORKGROUP:
            raise self.error("address space must be address_space<workgroup>")
        if type.is_static:
            raise self.error(f"result memref type must be memref<?xi8, {WORKGROUP}>")


class Printf(Op, name="gpu.printf"):
    """Prints as C's printf does."""

    format = Prop(STRING_ATTR)
    args = Operands(INTEGER | INDEX | FLOAT)
    global_effects = WRITE
    syntax = 'format attr_dict ["," args ":" type{args}]'


class Barrier(Op, name="gpu.barrier"):
    """Waits for every thread of the block, and makes their writes visible to each other."""

    syntax = "attr_dict"


class Yield(Op, name="gpu.yield", traits=traits.PURE | traits.TERMINATOR | traits.RETURN_LIKE):
    """Gives values to the enclosing op."""

    values = Operands()
    syntax = 'attr_dict [values ":" type{values}]'


def _parse_reduction(p: Parser) -> tuple[str | None]:
    kind = p.optional_keyword()
    if kind and kind not in ReductionKind.cases:
        raise p.op_error("invalid op kind")
    return (kind or None,)


def _print_reduction(p: Printer, op: Operation, kind: str | None) -> None:
    p.write(" " + kind if kind else "")


class Reduction(Op, traits=traits.SAME_TYPE):
    """`uniform` promises that all the threads get here, or none."""

    uniform = Flag()
    reduction = Directive(_parse_reduction, _print_reduction)

    def verify_kind(self, kind: str) -> None:
        element = element_type(self.operands[0].type)
        family = FloatType if kind.endswith("f") else IntegerType
        if kind not in ("add", "mul") and not isinstance(element, family):
            type = self.operands[0].type
            raise self.plain_error(
                f"`{kind}` reduction operation is not compatible with type '{type}'"
            )


class AllReduce(Reduction, name="gpu.all_reduce", traits=traits.ISOLATED):
    """Combines a value from each thread of the block, by `op` or by its region."""

    value = Operand(SCALAR)
    op = OptionalProp(_REDUCTION)
    result = Result(SCALAR)
    body = Body()
    syntax = """reduction{op} value ["uniform" uniform] body attr_dict
        ":" function_type{operands, results}"""

    def verify_regions(self) -> None:
        if bool(self.body.blocks) == (self.op is not None):
            raise self.plain_error("expected either an op attribute or a non-empty body")
        if self.op is not None:
            self.verify_kind(self.op)
            return
        if len(self.body.args) != 2:
            raise self.plain_error("expected two region arguments")
        if any(arg.type is not self.result.type for arg in self.body.args):
            raise self.plain_error("incorrect region argument type")
        exits = [b.terminator for b in self.body.blocks if isinstance(b.last_op, Yield)]
        for exit in exits:
            if len(exit.operands) != 1:
                raise self.plain_error("expected one gpu.yield operand")
            if exit.operands[0].type is not self.result.type:
                raise self.plain_error("incorrect gpu.yield type")
        if not exits:
            raise self.plain_error("expected gpu.yield op in region")


class SubgroupReduce(Reduction, name="gpu.subgroup_reduce"):
    """Combines a value from each thread of the subgroup, or of each cluster of its lanes."""

    value = Operand(_SCALAR_OR_ROW)
    op = Prop(_REDUCTION)
    cluster_size = OptionalProp(I32_ATTR)
    cluster_stride = Prop(I32_ATTR, default=1)
    result = Result(_SCALAR_OR_ROW)
    syntax = """reduction{op} value ["uniform" uniform]
        ["cluster" "(" "size" "=" anchor{cluster_size} ["," "stride" "=" cluster_stride] ")"]
        attr_dict ":" function_type{operands, results}"""

    def verify_types(self) -> None:
        self.verify_kind(self.op)
        size, stride = self.cluster_size, self.cluster_stride
        if size is not None and not _is_power_of_two(size):
            raise self.error(f"cluster size {size} is not a power of two")
        if size is None and stride != 1:
            raise self.error("cluster stride can only be specified if cluster size is specified")
        if not _is_power_of_two(stride):
            raise self.error(f"cluster stride {stride} is not a power of two")


class Shuffle(Op, name="gpu.shuffle", traits=traits.PURE):
    """The value that another lane passed, and whether that lane is among the first `width`."""

    value = Operand(_SCALAR_OR_ROW)
    offset_ = Operand(I32)
    width = Operand(I32)
    mode = Prop(Keyword(ShuffleMode, "Indexing modes supported by gpu.shuffle."))
    shuffle_result = Result(_SCALAR_OR_ROW)
    valid = Result(I1)
    type_rules = (
        same_type(
            "value", "shuffle_result", description="all of {value, shuffleResult} have same type"
        ),
    )
    syntax = 'mode value "," offset_ "," width attr_dict ":" type{value}'

    def result_names(self) -> Sequence[str]:
        return "shuffleResult", "valid"


class Rotate(Op, name="gpu.rotate", traits=traits.PURE):
    """The value of the lane `offset` further on, wrapping around at `width`."""

    value = Operand(_SCALAR_OR_ROW)
    offset_ = Prop(I32_ATTR.where(lambda n: n >= 0, "whose minimum value is 0"), "offset")
    width = Prop(I32_ATTR.where(_is_power_of_two, "whose value is a power of two > 0"))
    rotate_result = Result(_SCALAR_OR_ROW)
    valid = Result(I1)
    type_rules = (
        same_type(
            "value", "rotate_result", description="all of {value, rotateResult} have same type"
        ),
    )
    syntax = 'value "," offset_ "," width attr_dict ":" type{value}'

    def result_names(self) -> Sequence[str]:
        return "rotateResult", "valid"

    def verify_types(self) -> None:
        if self.offset_ >= self.width:
            raise self.error(f"offset must be in the range [0, {self.width})")


class SubgroupBroadcast(
    Op, name="gpu.subgroup_broadcast", traits=traits.NO_EFFECTS | traits.ELEMENTWISE
):
    """One lane's value, in every lane."""

    src = Operand()
    lane = OptionalOperand(I32)
    broadcast_type = Prop(Keyword(BroadcastKind, "a lane to broadcast from"))
    result = Result()
    type_rules = (same_type("result", "src"),)
    syntax = 'src "," broadcast_type [lane] attr_dict ":" type{result}'

    def is_speculatable(self) -> bool:
        return self.lane is not None

    def verify_types(self) -> None:
        if (self.lane is not None) != (self.broadcast_type == "specific_lane"):
            rule = "must" if self.lane is None else "can only"
            raise self.error(f"lane {rule} be specified for `specific_lane` broadcast")


class WarpExecuteOnLane0(
    RegionBranch,
    name="gpu.warp_execute_on_lane_0",
    traits=traits.RECURSIVE_EFFECTS | traits.SINGLE_BLOCK,
):
    """Runs its region in lane 0 alone. Vectors that go in or out are spread over the lanes."""

    laneid = Operand(INDEX)
    warp_size = Prop(I64_ATTR)
    args = Operands()
    outputs = Results()
    warp_region = BlockBody()
    implicit_terminator = "gpu.yield"

    def edges(self, source: Region | None) -> list[Edge]:
        return [Edge(self.warp_region, []) if source is None else Edge(None, self.results)]

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        p.expect("(")
        state.operands = [p.resolve(p.operand(), index)]
        p.expect(")")
        p.expect("[")
        state.set_prop("warp_size", p.integer())
        p.expect("]")
        if p.accept("args"):
            p.expect("(")
            state.operands += p.closed_operands()
        state.result_types = p.optional_arrow_types()
        state.add_region(p.terminated_region(state))
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        p.write(f"({p.name(self.laneid)})[{self.warp_size}]")
        if self.args:
            p.write(f" args({p.names(self.args)} : {p.types_of(self.args)})")
        p.write(f" -> ({p.types_of(self.results)}) " if self.results else " ")
        p.region(self.warp_region, terminator=bool(self.results))
        p.write(p.attr_dict(self.attrs, ("warp_size",)))

    def verify_edges(self) -> None:
        """`verify_regions` checks the counts too, and how the types may differ."""

    def verify_regions(self) -> None:
        body = self.warp_region.entry
        if len(self.args) != len(body.args):
            raise self.error("expected same number op arguments and block arguments.")
        if len(body.terminator.operands) != len(self.results):
            raise self.error("expected same number of yield operands and return values.")
        inside, outside = body.args + body.terminator.operands, self.args + self.results
        for whole, part in zip(inside, outside, strict=True):
            if whole.type is not part.type:
                self._verify_spread(whole.type, part.type)

    def _verify_spread(self, whole: Type, part: Type) -> None:
        if not (isinstance(whole, VectorType) and isinstance(part, VectorType)):
            raise self.error("expected vector type for distributed operands.")
        if whole.rank != part.rank or whole.element is not part.element:
            raise self.error("expected distributed vectors to have same rank and element type.")
        for axis, (size, share) in enumerate(zip(whole.shape, part.shape, strict=True)):
            if size % share:
                multiple = f"to be a multipler of the distributed vector dimension ({share})"
                raise self.error(f"expected expanded vector dimension #{axis} ({size}) {multiple}")
        if prod(whole.shape) != prod(part.shape) * self.warp_size:
            types = f"from '{whole}' to '{part}' with warp size = {self.warp_size}"
            raise self.error(f"incompatible distribution dimensions {types}")
