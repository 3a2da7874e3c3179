"""Ops on whole sparse tensors."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects.sparse_tensor.encoding import Encoding
from pyopt.dialects.sparse_tensor.layout import arrays_of
from pyopt.dialects.sparse_tensor.sparse_type import SPARSE_TENSOR, SparseType, encoding_of
from pyopt.dialects.sparse_tensor.types import ENCODING
from pyopt.ir import DYNAMIC, Operation, TensorType, Value, traits
from pyopt.ir.types import index
from pyopt.spec.constraints import (
    ANY_RANKED_TENSOR,
    ANY_TENSOR,
    I1,
    INDEX,
    RANKED_TENSOR,
    SIGNLESS_INTEGER_OR_INDEX,
    Constraint,
    container_of,
)
from pyopt.spec.fields import Flag, Operand, Operands, Prop, Result, Results
from pyopt.spec.kinds import IntKind
from pyopt.spec.mixed import constant_int
from pyopt.spec.op import Op
from pyopt.spec.parametric import EnumAttr, EnumKind

_LEVEL_ARRAY = container_of(RANKED_TENSOR, SIGNLESS_INTEGER_OR_INDEX)
_LENGTH = Constraint(
    "scalar like",
    lambda type: SIGNLESS_INTEGER_OR_INDEX.accepts(
        type.element if isinstance(type, TensorType) and type.ranked and not type.rank else type
    ),
)


class SortAlgorithmAttr(EnumAttr, name="sparse_tensor.SparseTensorSortAlgorithm"):
    cases = ("hybrid_quick_sort", "insertion_sort_stable", "quick_sort", "heap_sort")
    angled = False
    enum_name = "::mlir::sparse_tensor::SparseTensorSortKind"


class DirectionAttr(EnumAttr, name="sparse_tensor.CrdTransDirection"):
    cases = ("dim_to_lvl", "lvl_to_dim")
    angled = False
    enum_name = "::mlir::sparse_tensor::CrdTransDirectionKind"


SORT_ALGORITHM = EnumKind(SortAlgorithmAttr, "sparse tensor sort algorithm")


class New(Op, name="sparse_tensor.new", traits=traits.PURE):
    """Reads a sparse tensor from the file that `source` names."""

    source = Operand()
    result = Result(SPARSE_TENSOR)
    syntax = 'source attr_dict ":" type{source} "to" type{result}'


class Out(Op, name="sparse_tensor.out"):
    """Writes a sparse tensor to the file that `dest` names."""

    tensor = Operand(SPARSE_TENSOR)
    dest = Operand()
    syntax = 'tensor "," dest attr_dict ":" type{tensor} "," type{dest}'


class Print(Op, name="sparse_tensor.print"):
    """Prints a sparse tensor's sizes and arrays."""

    tensor = Operand(SPARSE_TENSOR)
    syntax = 'tensor attr_dict ":" type{tensor}'


class HasRuntimeLibrary(Op, name="sparse_tensor.has_runtime_library"):
    """Whether the program is compiled for MLIR's runtime library."""

    result = Result(I1)
    syntax = "attr_dict"


def _verify_arrays(op: Operation, tensor: SparseType, arrays: Sequence[Value]) -> None:
    if tensor.aos_coo_start < tensor.lvl_rank and len(arrays) > 1:
        shape = SparseType(arrays[-2]).dim_shape
        if len(shape) < 2 or shape[-1] != tensor.lvl_rank - tensor.aos_coo_start:
            raise op.plain_error("input/output trailing COO level-ranks don't match")
    elements = [array.element(tensor) for array in arrays_of(tensor.encoding)]
    if len(elements) != len(arrays):
        raise op.plain_error("inconsistent number of fields between input/output")
    if elements != [SparseType(array).element for array in arrays]:
        raise op.plain_error("input/output element-types don't match")


class Assemble(Op, name="sparse_tensor.assemble", traits=traits.PURE):
    """Makes a sparse tensor out of its arrays."""

    levels = Operands(_LEVEL_ARRAY)
    values = Operand(ANY_RANKED_TENSOR)
    result = Result(SPARSE_TENSOR)
    syntax = """space "(" levels ")" "," values attr_dict ":"
        "(" type{levels} ")" "," type{values} "to" type{result}"""

    def verify_types(self) -> None:
        tensor = SparseType(self.result)
        if not tensor.type.is_static:
            raise self.plain_error("the sparse-tensor must have static shape")
        _verify_arrays(self, tensor, self.operands)


class Disassemble(
    Op, name="sparse_tensor.disassemble", traits=traits.PURE | traits.EQUAL_VARIADICS
):
    """Copies a sparse tensor's arrays into the tensors given, and says how long each is."""

    tensor = Operand(SPARSE_TENSOR)
    out_levels = Operands(_LEVEL_ARRAY)
    out_values = Operand(ANY_RANKED_TENSOR)
    ret_levels = Results(_LEVEL_ARRAY)
    ret_values = Result(ANY_RANKED_TENSOR)
    lvl_lens = Results(_LENGTH)
    val_len = Result(_LENGTH)
    syntax = """tensor attr_dict ":" type{tensor}
        "out_lvls" "(" out_levels ":" type{out_levels} ")"
        "out_vals" "(" out_values ":" type{out_values} ")"
        "->" "(" type{ret_levels} ")" "," type{ret_values} "," "(" type{lvl_lens} ")" "," type{val_len}"""

    def result_names(self) -> list[str]:
        rest = [""] * (len(self.ret_levels) - 1)
        groups = ["ret_levels", *rest, "ret_values", "lvl_lens", *rest, "val_len"]
        return groups if self.ret_levels else ["ret_values", "val_len"]

    def verify_types(self) -> None:
        if self.out_values.type is not self.ret_values.type:
            raise self.plain_error("output values and return value type mismatch")
        if [array.type for array in self.out_levels] != [array.type for array in self.ret_levels]:
            raise self.plain_error("output levels and return levels type mismatch")
        _verify_arrays(self, SparseType(self.tensor), self.operands[1:])


class Convert(Op, name="sparse_tensor.convert", traits=traits.PURE):
    """The same elements in another format, dense or sparse."""

    source = Operand(ANY_RANKED_TENSOR)
    dest = Result(ANY_RANKED_TENSOR)
    syntax = 'source attr_dict ":" type{source} "to" type{dest}'

    def verify_types(self) -> None:
        source, dest = SparseType(self.source), SparseType(self.dest)
        if source.dim_rank != dest.dim_rank:
            raise self.plain_error("unexpected conversion mismatch in rank")
        if dest.is_slice:
            raise self.plain_error("cannot convert to a sparse tensor slice")
        for dim, size in enumerate(dest.dim_shape):
            if size not in (DYNAMIC, source.dim_shape[dim]):
                raise self.plain_error(f"unexpected conversion mismatch in dimension {dim}")


class ReinterpretMap(Op, name="sparse_tensor.reinterpret_map", traits=traits.NO_EFFECTS):
    """The same storage under another map from dimensions to levels."""

    source = Operand(SPARSE_TENSOR)
    dest = Result(SPARSE_TENSOR)
    syntax = 'source attr_dict ":" type{source} "to" type{dest}'

    def verify_types(self) -> None:
        source, dest = SparseType(self.source), SparseType(self.dest)
        widths = [(side.encoding.pos_width, side.encoding.crd_width) for side in (source, dest)]
        for what, differs in (
            ("Level rank", source.lvl_rank != dest.lvl_rank),
            ("Level type", source.levels != dest.levels),
            ("Crd/Pos width", widths[0] != widths[1]),
            ("Element type", source.element is not dest.element),
            ("Level size", source.lvl_shape != dest.lvl_shape),
        ):
            if differs:
                raise self.plain_error(f"{what} mismatch between source/dest tensors")


class Concatenate(Op, name="sparse_tensor.concatenate", traits=traits.PURE):
    """Joins tensors, dense or sparse, along one dimension."""

    inputs = Operands(ANY_RANKED_TENSOR)
    dimension = Prop(IntKind(index, "dimension attribute"))
    result = Result(ANY_RANKED_TENSOR)
    syntax = 'inputs attr_dict ":" type{inputs} "to" type{result}'

    def verify_types(self) -> None:
        joined = SparseType(self.result).dim_shape
        shapes = [SparseType(input).dim_shape for input in self.inputs]
        if len(shapes) <= 1:
            raise self.plain_error("Need at least two tensors to concatenate.")
        if not 0 <= self.dimension < len(joined):
            bounds = f"({self.dimension} >= {len(joined)})"
            raise self.plain_error(f"Concat-dimension is out of bounds for dimension-rank {bounds}")
        for number, shape in enumerate(shapes):
            if DYNAMIC in shape:
                raise self.plain_error(f"Input tensor ${number} has dynamic shape")
            if len(shape) != len(joined):
                raise self.plain_error(
                    f"Input tensor ${number} has a different rank (rank={len(shape)}) from the"
                    f" output tensor (rank={len(joined)})."
                )
        for dim, size in enumerate(joined):
            sizes = [shape[dim] for shape in shapes]
            if dim == self.dimension and size not in (DYNAMIC, sum(sizes)):
                raise self.plain_error(
                    "The concatenation dimension of the output tensor should be the sum of all the"
                    " concatenation dimensions of the input tensors."
                )
            if dim != self.dimension and len({size, *sizes} - {DYNAMIC}) > 1:
                raise self.plain_error(
                    "All dimensions (expect for the concatenating one) should be equal."
                )


class ReorderCoo(Op, name="sparse_tensor.reorder_coo", traits=traits.PURE):
    """Sorts a list of coordinates."""

    input_coo = Operand(SPARSE_TENSOR)
    algorithm = Prop(SORT_ALGORITHM)
    result_coo = Result(SPARSE_TENSOR)
    syntax = 'space algorithm input_coo attr_dict ":" type{input_coo} "to" type{result_coo}'

    def verify_types(self) -> None:
        sides = SparseType(self.input_coo), SparseType(self.result_coo)
        if not all(side.is_coo() for side in sides):
            raise self.plain_error("Expected COO sparse tensors only")
        if sides[0].dim_to_lvl is not sides[1].dim_to_lvl:
            raise self.plain_error("Unmatched dim2lvl map between input and result COO")
        if len({(s.encoding.pos_type, s.encoding.crd_type, s.element) for s in sides}) > 1:
            raise self.plain_error("Unmatched storage format between input and result COO")


class Load(Op, name="sparse_tensor.load", traits=traits.SAME_TYPE):
    """A tensor whose arrays were written; with `hasInserts`, it also ends a run of insertions."""

    tensor = Operand(SPARSE_TENSOR)
    has_inserts = Flag("hasInserts")
    result = Result(ANY_TENSOR)
    syntax = 'tensor ["hasInserts" has_inserts] attr_dict ":" type{tensor}'


class NumberOfEntries(Op, name="sparse_tensor.number_of_entries", traits=traits.PURE):
    """How many values are stored."""

    tensor = Operand(SPARSE_TENSOR)
    result = Result(INDEX)
    syntax = 'tensor attr_dict ":" type{tensor}'


class Lvl(Op, name="sparse_tensor.lvl", traits=traits.NO_EFFECTS):
    """The size of a level."""

    source = Operand(SPARSE_TENSOR)
    index = Operand(INDEX)
    result = Result(INDEX)
    syntax = 'attr_dict source "," index ":" type{source}'

    def verify(self) -> None:
        level = constant_int(self.index)
        if level is not None and not 0 <= level < SparseType(self.source).lvl_rank:
            raise self.plain_error("Level index exceeds the rank of the input sparse tensor")

    def is_speculatable(self) -> bool:
        return constant_int(self.index) is not None


class CrdTranslate(Op, name="sparse_tensor.crd_translate", traits=traits.PURE):
    """Turns the coordinates of dimensions into those of levels, or back."""

    in_crds = Operands(INDEX)
    direction = Prop(EnumKind(DirectionAttr, "sparse tensor coordinate translation direction"))
    encoder = Prop[Encoding](ENCODING)
    out_crds = Results(INDEX)
    syntax = 'space direction "[" in_crds "]" "as" encoder attr_dict ":" type{out_crds}'

    def verify_types(self) -> None:
        ranks = [self.encoder.dim_to_lvl.dim_count, len(self.encoder.levels)]
        if self.direction == "lvl_to_dim":
            ranks.reverse()
        if ranks != [len(self.operands), len(self.results)]:
            raise self.plain_error("Coordinate rank mismatch with encoding")


class _SliceQuery(Op, traits=traits.PURE):
    slice = Operand(
        SPARSE_TENSOR.where(
            lambda type: (encoding := encoding_of(type)) and encoding.slices,
            "sparse tensor slice of any type values",
        )
    )
    dim = Prop(IntKind(index, "index attribute"))
    result = Result(INDEX)
    syntax = 'slice "at" dim attr_dict ":" type{slice}'

    def verify_types(self) -> None:
        if not 0 <= self.dim < SparseType(self.slice).dim_rank:
            raise self.plain_error("requested dimension out of bound")


class SliceOffset(_SliceQuery, name="sparse_tensor.slice.offset"):
    """Where a slice starts in one dimension."""


class SliceStride(_SliceQuery, name="sparse_tensor.slice.stride"):
    """The step of a slice in one dimension."""
