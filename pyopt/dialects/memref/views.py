"""Ops that give another view of a buffer, without touching its elements."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects._reshapes import Collapsing, Expanding, Reshaping
from pyopt.dialects._shaped import check_dynamic_sizes, check_shape_operand, memref_type
from pyopt.dialects._slice_lists import rank_reduction
from pyopt.dialects._slices import SLICE_SYNTAX, Slice
from pyopt.dialects.memref import view_types
from pyopt.dialects.memref.constraints import STRIDED_MEMREF
from pyopt.ir import (
    DYNAMIC,
    AffineMap,
    Attribute,
    MemRefType,
    Operation,
    ShapedType,
    Type,
    Value,
    compatible_shapes,
    i8,
    traits,
    types_of,
)
from pyopt.ir.strides import (
    has_identity_layout,
    known_layout,
    layout_map,
    size_product,
    strided_layout,
)
from pyopt.ir.traits import NORMALIZABLE, PURE
from pyopt.spec import interfaces
from pyopt.spec.constraints import ANY_BASE_MEMREF, ANY_MEMREF, INDEX, SIGNLESS_INTEGER_OR_INDEX
from pyopt.spec.effects import READ
from pyopt.spec.fields import Operand, Operands, Prop, Result, Results
from pyopt.spec.kinds import I32_ATTR, MAP_ATTR
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser
    from pyopt.printer.printer import Printer


class AssumeAlignment(
    interfaces.View, name="memref.assume_alignment", traits=PURE | traits.SAME_TYPE
):
    """The same memref, with a promise that its buffer is aligned to this many bytes."""

    memref = Operand(ANY_MEMREF)
    result = Result(ANY_MEMREF)
    alignment = Prop(I32_ATTR.where(lambda n: n > 0, "whose value is positive"))
    result_name = "assume_align"
    syntax = 'memref "," alignment attr_dict ":" type{memref}'

    def verify_types(self) -> None:
        if self.alignment.bit_count() != 1:
            raise self.error("alignment must be power of 2")


class DistinctObjects(Op, name="memref.distinct_objects", traits=PURE):
    """The same memrefs, with a promise that accesses through them never overlap."""

    inputs = Operands(ANY_MEMREF)
    outputs = Results(ANY_MEMREF)
    syntax = 'inputs attr_dict ":" type{inputs}'

    @staticmethod
    def infer_types(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
        return types_of(operands)

    def verify_types(self) -> None:
        if self.operand_types != self.result_types:
            raise self.error("operand types and result types must match")
        if not self.operands:
            raise self.error("expected at least one operand")


class _Conversion(interfaces.Cast, interfaces.View, traits=PURE | NORMALIZABLE):
    source = Operand(ANY_BASE_MEMREF)
    dest = Result(ANY_BASE_MEMREF)
    syntax = 'source attr_dict ":" type{source} "to" type{dest}'


class Cast(_Conversion, name="memref.cast"):
    """Hides or asserts what the type says of a memref's rank, sizes, strides and offset."""

    result_name = "cast"

    @staticmethod
    def can_cast(source: Type, target: Type) -> bool:
        if not (isinstance(source, MemRefType) and isinstance(target, MemRefType)):
            return False
        if source.element is not target.element or source.space is not target.space:
            return False
        if not (source.ranked and target.ranked):
            return source.ranked or target.ranked
        if not compatible_shapes(source.shape, target.shape):
            return False
        if source.layout is target.layout:
            return True
        first, second = strided_layout(source), strided_layout(target)
        if first is None or second is None:
            return False
        return compatible_shapes((first.offset, *first.strides), (second.offset, *second.strides))


class MemorySpaceCast(_Conversion, name="memref.memory_space_cast"):
    """The same buffer, seen from another memory space."""

    result_name = "memspacecast"

    @staticmethod
    def can_cast(source: Type, target: Type) -> bool:
        if not (isinstance(source, MemRefType) and isinstance(target, MemRefType)):
            return False
        return source.with_space(None) is target.with_space(None)


def _spelled(number: int) -> str:
    return "dynamic" if number == DYNAMIC else str(number)


class ReinterpretCast(
    Slice, interfaces.View, name="memref.reinterpret_cast", traits=PURE | NORMALIZABLE
):
    """Views the source's buffer with a new offset, sizes and strides, whatever it had before."""

    source = Operand(ANY_BASE_MEMREF)
    offsets = Operands(INDEX)
    sizes = Operands(INDEX)
    strides = Operands(INDEX)
    result = Result(STRIDED_MEMREF)
    result_name = "reinterpret_cast"
    syntax = """source "to" "offset" nospace ":" mixed{offsets, static_offsets}
        "," "sizes" nospace ":" mixed{sizes, static_sizes}
        "," "strides" nospace ":" mixed{strides, static_strides}
        attr_dict ":" type{source} "to" type{result}"""

    def list_lengths(self) -> tuple[int, int, int]:
        rank = memref_type(self.result).rank
        return 1, rank, rank

    def verify_types(self) -> None:
        source, result = memref_type(self.source), memref_type(self.result)
        both = f"source type '{source}' and result memref type '{result}'"
        if source.space is not result.space:
            raise self.plain_error(f"different memory spaces specified for {both}")
        if source.element is not result.element:
            raise self.plain_error(f"different element types specified for {both}")
        layout = known_layout(result)
        for noun, given, typed in (
            ("size", self.static_sizes, result.shape),
            ("offset", self.static_offsets, (layout.offset,)),
            ("stride", self.static_strides, layout.strides),
        ):
            for dim, (number, stated) in enumerate(zip(given, typed, strict=True)):
                if stated not in (DYNAMIC, number):
                    where = "" if noun == "offset" else f" in dim = {dim}"
                    clash = f"{noun} = {_spelled(number)} instead of {stated}{where}"
                    raise self.plain_error(f"expected result type with {clash}")


class SubView(Slice, interfaces.View, name="memref.subview", traits=PURE):
    """A strided part of a memref. The result may leave out dimensions of size 1."""

    source = Operand(ANY_MEMREF)
    offsets = Operands(INDEX)
    sizes = Operands(INDEX)
    strides = Operands(INDEX)
    result = Result(ANY_MEMREF)
    result_name = "subview"
    syntax = f'source {SLICE_SYNTAX} ":" type{{source}} "to" type{{result}}'

    @property
    def unreduced_type(self) -> MemRefType:
        return view_types.subview_type(memref_type(self.source), *self.mixed_lists)

    @property
    def dropped_dims(self) -> list[int]:
        source, result = memref_type(self.source), memref_type(self.result)
        units = [dim for dim, size in enumerate(self.static_sizes) if size == 1]
        if source.rank - result.rank in (0, len(units)):
            return units[: source.rank - result.rank]
        full = self.unreduced_type
        guess = view_types.dims_dropped_by_stride(source, full, result)
        guessed = view_types.subview_type(source, *self.mixed_lists, guess)
        if guessed.shape == result.shape and known_layout(guessed) is known_layout(result):
            return guess
        dropped = view_types.dims_dropped_from(full, result)
        return super().dropped_dims if dropped is None else dropped

    def verify_types(self) -> None:
        source, result = memref_type(self.source), memref_type(self.result)
        if source.space is not result.space:
            both = f"base memref type '{source}' and subview memref type '{result}'"
            raise self.plain_error(f"different memory spaces specified for {both}")
        if strided_layout(source) is None:
            raise self.plain_error(f"base type '{source}' is not strided")
        full = self.unreduced_type
        layout = strided_layout(result)
        wanted = f"expected result type to be '{full}' or a rank-reduced version."
        if result.rank > full.rank:
            raise self.plain_error(
                f"expected result rank to be smaller or equal to the source rank, but got '{result}'"
            )
        if rank_reduction(full.shape, result.shape) is None:
            raise self.plain_error(f"{wanted} (mismatch of result sizes), but got '{result}'")
        if result.element is not full.element:
            raise self.plain_error(
                f"expected result element type to be '{full.element}', but got '{result}'"
            )
        same_offset = layout is not None and layout.offset == known_layout(full).offset
        if not same_offset or view_types.dims_dropped_from(full, result) is None:
            raise self.plain_error(f"{wanted} (mismatch of result layout), but got '{result}'")
        self.check_bounds(source.shape)


class _Regrouping(Reshaping, interfaces.View):
    src = Operand(STRIDED_MEMREF)
    result = Result(STRIDED_MEMREF)

    def check_groups(self, collapsed: ShapedType, expanded: ShapedType) -> None:
        groups = self.reassociation
        if len(groups) != collapsed.rank:
            counts = f"found {len(groups)}, expected {collapsed.rank}"
            raise self.error(f"invalid number of reassociation groups: {counts}")
        covered = 0
        for position, (group, size) in enumerate(zip(groups, collapsed.shape, strict=True)):
            for dim in group:
                if dim != covered:
                    raise self.error("reassociation indices must be contiguous")
                if dim >= expanded.rank:
                    raise self.error(f"reassociation index {dim} is out of bounds")
                covered += 1
            if not group:
                raise self.error("reassociation indices must not be empty")
            product = size_product([expanded.shape[dim] for dim in group])
            if (size == DYNAMIC) != (product == DYNAMIC):
                when = "if and only if reassociation group is dynamic"
                raise self.error(f"collapsed dim ({position}) must be dynamic {when}")
            if size != product:
                equal = f"must equal reassociation group size ({product})"
                raise self.error(f"collapsed dim size ({size}) {equal}")
        if not groups and any(size != 1 for size in expanded.shape):
            raise self.error("rank 0 memrefs can only be extended/collapsed with/from ones")
        if groups and covered != expanded.rank:
            indices = f"number of reassociation indices ({covered})"
            raise self.error(f"expanded rank ({expanded.rank}) inconsistent with {indices}")

    def direction_error(self, noun: str, relation: str) -> Exception:
        source, result = self.src_type.rank, self.result_type.rank
        ranks = f"has source rank {source} and result rank {result}"
        return self.error(f"{ranks}. This is not {noun} ({source} {relation} {result}).")


class ExpandShape(_Regrouping, Expanding, name="memref.expand_shape"):
    """Splits dimensions into runs of dimensions."""

    result_name = "expand_shape"

    def verify_types(self) -> None:
        source, result = memref_type(self.src), memref_type(self.result)
        if source.rank > result.rank:
            raise self.direction_error("an expansion", ">")
        self.check_groups(source, result)
        expected = view_types.expanded_type(source, result.shape, self.reassociation)
        if expected is not result:
            raise self.error(f"expected expanded type to be '{expected}' but found '{result}'")
        self.check_output_shape("bounds")
        for dim, size in enumerate(result.shape):
            if size not in (DYNAMIC, self.static_output_shape[dim]):
                raise self.error(f"invalid output shape provided at pos {dim}")


class CollapseShape(_Regrouping, Collapsing, name="memref.collapse_shape"):
    """Merges runs of dimensions, each of which must be contiguous."""

    result_name = "collapse_shape"

    def verify_types(self) -> None:
        source, result = memref_type(self.src), memref_type(self.result)
        if source.rank < result.rank:
            raise self.direction_error("a collapse", "<")
        self.check_groups(result, source)
        expected = view_types.collapsed_type(source, self.reassociation)
        if expected is None:
            raise self.error("invalid source layout map or collapsing non-contiguous dims")
        if expected is not result:
            raise self.error(f"expected collapsed type to be '{expected}' but found '{result}'")


class Reshape(interfaces.View, name="memref.reshape", traits=traits.SPECULATABLE):
    """Views a contiguous memref in the shape that a second memref holds."""

    source = Operand(ANY_BASE_MEMREF)
    shape = Operand(
        ANY_MEMREF.where(
            lambda type: type.rank == 1 and SIGNLESS_INTEGER_OR_INDEX.accepts(type.element),
            "1D memref of signless integer or index values",
        ),
        effects=READ,
    )
    result = Result(ANY_BASE_MEMREF)
    result_name = "reshape"
    syntax = 'source "(" shape ")" attr_dict ":" function_type{operands, results}'

    def verify_types(self) -> None:
        source, result = memref_type(self.source), memref_type(self.result)
        if source.element is not result.element:
            raise self.error(
                "element types of source and destination memref types should be the same"
            )
        for role, type in ("source", source), ("result", result):
            if not has_identity_layout(type):
                raise self.error(f"{role} memref type should have identity affine map")
        check_shape_operand(self, self.shape, result, "memref")


def _parse_bare_map(p: Parser) -> tuple[AffineMap]:
    return (p.rule("bare_affine_map"),)


def _print_bare_map(p: Printer, op: Operation, map: AffineMap) -> None:
    p.write(map.format_bare())


class Transpose(Op, name="memref.transpose", traits=PURE):
    """Permutes the dimensions, by permuting the sizes and strides."""

    source = Operand(STRIDED_MEMREF)
    result = Result(STRIDED_MEMREF)
    permutation = Prop(MAP_ATTR)
    bare_map = Directive(_parse_bare_map, _print_bare_map)
    result_name = "transpose"
    syntax = 'source bare_map{permutation} attr_dict ":" type{source} "to" type{result}'

    def verify_types(self) -> None:
        source, result = memref_type(self.source), memref_type(self.result)
        if not self.permutation.is_permutation:
            raise self.error("expected a permutation map")
        if self.permutation.dim_count != source.rank:
            raise self.error("expected a permutation map of same rank as the input")
        expected = view_types.transposed_type(source, self.permutation)
        if expected is not result.with_layout(known_layout(result)):
            canonical = expected.with_layout(layout_map(expected))
            wanted = f"the canonical transposed input type '{canonical}'"
            raise self.error(f"result type '{result}' is not equivalent to {wanted}")


class View(interfaces.View, name="memref.view", traits=PURE):
    """Views a buffer of bytes, from a byte offset on, as a contiguous memref of any element type."""

    source = Operand(
        ANY_MEMREF.where(
            lambda type: type.rank == 1 and type.element is i8,
            "1D memref of 8-bit signless integer values",
        )
    )
    byte_shift = Operand(INDEX)
    sizes = Operands(INDEX)
    result = Result(ANY_MEMREF)
    result_name = "view"
    syntax = """source "[" byte_shift "]" nospace "[" sizes "]" attr_dict
        ":" type{source} "to" type{result}"""

    def verify_types(self) -> None:
        source, result = memref_type(self.source), memref_type(self.result)
        for role, type in ("base", source), ("result", result):
            if not has_identity_layout(type):
                raise self.plain_error(f"unsupported map for {role} memref type '{type}'")
        if source.space is not result.space:
            both = f"base memref type '{source}' and view memref type '{result}'"
            raise self.plain_error(f"different memory spaces specified for {both}")
        check_dynamic_sizes(self, result, self.sizes)
