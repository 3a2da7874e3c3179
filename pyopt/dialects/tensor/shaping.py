"""Ops that ask for a tensor's shape, or give its elements another shape or type."""

from __future__ import annotations

from pyopt.dialects._reshapes import Collapsing, Expanding, Reshaping, collapsed_shape
from pyopt.dialects._shaped import ShapedDim, check_shape_operand, tensor_type
from pyopt.ir import DYNAMIC, ShapedType, TensorType, Type, bit_width, compatible_types
from pyopt.ir.traits import PURE
from pyopt.spec import interfaces
from pyopt.spec.constraints import (
    ANY_TENSOR,
    FLOAT,
    INDEX,
    INTEGER,
    SIGNLESS_INTEGER_OR_INDEX,
    TENSOR,
    container_of,
)
from pyopt.spec.fields import Operand, Result
from pyopt.spec.op import Op

_BITS_TENSOR = container_of(
    TENSOR,
    (INTEGER | FLOAT).described(
        "signless integer or unsigned integer or signed integer or floating-point"
    ),
)


class Dim(ShapedDim, name="tensor.dim"):
    """The size of one dimension."""

    source = Operand(
        TENSOR.where(lambda type: type.rank or not type.ranked, "non-0-ranked or unranked tensor")
    )


class Rank(Op, name="tensor.rank", traits=PURE):
    """The number of dimensions."""

    tensor = Operand(ANY_TENSOR)
    result = Result(INDEX)
    result_name = "rank"
    syntax = 'tensor attr_dict ":" type{tensor}'


class Cast(interfaces.Cast, name="tensor.cast", traits=PURE):
    """Hides or asserts what the type says of a tensor's rank and sizes."""

    source = Operand(ANY_TENSOR)
    dest = Result(ANY_TENSOR)
    result_name = "cast"
    syntax = 'source attr_dict ":" type{source} "to" type{dest}'

    @staticmethod
    def can_cast(source: Type, target: Type) -> bool:
        if not (isinstance(source, TensorType) and isinstance(target, TensorType)):
            return False
        return source.element is target.element and compatible_types(source, target)


class Bitcast(interfaces.Cast, name="tensor.bitcast", traits=PURE):
    """Reads each element's bits as another type of the same width."""

    source = Operand(_BITS_TENSOR)
    dest = Result(_BITS_TENSOR)
    syntax = 'source attr_dict ":" type{source} "to" type{dest}'

    @staticmethod
    def can_cast(source: Type, target: Type) -> bool:
        if not (isinstance(source, TensorType) and isinstance(target, TensorType)):
            return False
        same_width = bit_width(source.element) == bit_width(target.element)
        return same_width and compatible_types(source, target)


class Reshape(Op, name="tensor.reshape", traits=PURE):
    """The same elements, in the shape that a second tensor holds."""

    source = Operand(ANY_TENSOR)
    shape = Operand(
        TENSOR.where(
            lambda type: type.rank == 1 and SIGNLESS_INTEGER_OR_INDEX.accepts(type.element),
            "1D tensor of signless integer or index values",
        )
    )
    result = Result(ANY_TENSOR)
    result_name = "reshape"
    syntax = 'source "(" shape ")" attr_dict ":" function_type{operands, results}'

    def verify_types(self) -> None:
        source, result = tensor_type(self.source), tensor_type(self.result)
        if source.element is not result.element:
            raise self.error(
                "element types of source and destination tensor types should be the same"
            )
        if source.is_static and result.is_static and source.element_count != result.element_count:
            raise self.error(
                "source and destination tensor should have the same number of elements"
            )
        check_shape_operand(self, self.shape, result, "tensor")


_REGROUPED = ANY_TENSOR.where(lambda type: type.ranked, ANY_TENSOR.description)


class _Regrouping(Reshaping):
    src = Operand(_REGROUPED)
    result = Result(_REGROUPED)

    def check_groups(self, collapsed: ShapedType, expanded: ShapedType) -> None:
        groups = self.reassociation
        if not all(groups):
            raise self.error("reassociation indices must not be empty")
        if expanded.rank < collapsed.rank:
            higher = "to have a higher (or same) rank than the collapsed type"
            raise self.error(f"expected the expanded type, '{expanded}' {higher}, '{collapsed}'.")
        if collapsed.rank != len(groups):
            maps = f"the number of reassociation maps ({len(groups)})"
            raise self.error(f"expected collapsed rank ({collapsed.rank}) to equal {maps}.")
        self._check_coverage(expanded.rank)
        sizes = collapsed_shape(expanded.shape, groups)
        for dim, (size, stated) in enumerate(zip(sizes, collapsed.shape, strict=True)):
            if size != stated:
                wanted = f"static value of {size}"
                if size == DYNAMIC:
                    wanted = (
                        "dynamic since one or more of the corresponding dimensions in the "
                        "expanded type is dynamic"
                    )
                raise self.error(f"expected dimension {dim} of collapsed type to be {wanted}")
        if collapsed.element is not expanded.element:
            expected = TensorType.get(sizes, expanded.element)
            raise self.error(f"expected collapsed type to be '{expected}', but got '{collapsed}'")

    def _check_coverage(self, rank: int) -> None:
        groups = self.reassociation
        reach = max([dim + 1 for group in groups for dim in group], default=rank)
        if reach != rank:
            equal = f"to have size equal to the expanded rank ({rank})"
            raise self.error(f"expected reassociation map #0 {equal}, but it is  {reach}.")
        covered = 0
        for position, group in enumerate(groups):
            if group != list(range(covered, covered + len(group))):
                raise self.error(
                    f"expected reassociation map #{position} to be valid and contiguous."
                )
            covered += len(group)


class ExpandShape(_Regrouping, Expanding, name="tensor.expand_shape"):
    """Splits dimensions into runs of dimensions."""

    result_name = "expanded"

    def verify_types(self) -> None:
        self.check_output_shape("dims")
        self.check_groups(self.src_type, self.result_type)


class CollapseShape(_Regrouping, Collapsing, name="tensor.collapse_shape"):
    """Merges runs of dimensions."""

    result_name = "collapsed"

    def verify_types(self) -> None:
        self.check_groups(self.result_type, self.src_type)
