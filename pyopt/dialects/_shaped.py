"""What ops on memrefs and on tensors share: their types, dynamic sizes and `dim`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from math import prod

from pyopt.ir import DYNAMIC, MemRefType, Operation, ShapedType, TensorType, Type, Value
from pyopt.ir.limits import MAX_LISTED_ELEMENTS
from pyopt.ir.traits import NO_EFFECTS
from pyopt.spec.constraints import INDEX
from pyopt.spec.declaration import Invalid
from pyopt.spec.fields import Operand, Result
from pyopt.spec.mixed import constant_int
from pyopt.spec.op import Op


def shaped_type(value: Value) -> ShapedType:
    assert isinstance(value.type, ShapedType)
    return value.type


def listable(count: int) -> int:
    if count > MAX_LISTED_ELEMENTS:
        raise Invalid(
            f"cannot list {count} elements one by one; the limit is {MAX_LISTED_ELEMENTS}"
        )
    return count


def element_types(type: ShapedType) -> list[Type]:
    """One for each element, for the ops that list them all."""
    return [type.element] * listable(type.element_count)


def positions(shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """Every index into the shape, in row-major order."""
    listable(prod(shape))
    return product(*map(range, shape))


def memref_type(value: Value) -> MemRefType:
    assert isinstance(value.type, MemRefType)
    return value.type


def tensor_type(value: Value) -> TensorType:
    assert isinstance(value.type, TensorType)
    return value.type


def is_sparse(type: Type) -> bool:
    """Without loading that dialect."""
    encoding = type.encoding if isinstance(type, TensorType) else None
    return getattr(encoding, "dialect_name", "") == "sparse_tensor"


def check_dynamic_sizes(op: Operation, type: ShapedType, sizes: Sequence[Value]) -> None:
    if len(sizes) != type.dynamic_count:
        counts = f"has {len(sizes)}, expected {type.dynamic_count}"
        raise op.error(f"incorrect number of dynamic sizes, {counts}")


def check_shape_operand(op: Operation, shape: Value, result: ShapedType, noun: str) -> None:
    """For a reshape whose operand `shape` holds the sizes."""
    length = shaped_type(shape).shape[0]
    if result.ranked and length == DYNAMIC:
        target = f"statically-ranked {noun} type"
        raise op.error(f"cannot use shape operand with dynamic length to reshape to {target}")
    if result.ranked and length != result.rank:
        raise op.error(f"length of shape operand differs from the result's {noun} rank")


def knows_as_much(sizes: Sequence[int], other: Sequence[int]) -> bool:
    """Whether `sizes` is static wherever `other` is."""
    return len(sizes) == len(other) and all(
        size != DYNAMIC or known == DYNAMIC for size, known in zip(sizes, other, strict=True)
    )


def format_shape(shape: Sequence[int]) -> str:
    return ", ".join(map(str, shape))


class ShapedDim(Op, traits=NO_EFFECTS):
    """The base of memref.dim and tensor.dim."""

    source = Operand()
    index = Operand(INDEX)
    result = Result(INDEX)
    result_name = "dim"
    syntax = 'attr_dict source "," index ":" type{source}'

    @property
    def constant_index(self) -> int | None:
        """The dimension asked for, if it is a constant that the source is known to have."""
        dim = constant_int(self.index)
        return dim if dim is not None and 0 <= dim < shaped_type(self.source).rank else None

    def is_speculatable(self) -> bool:
        return self.constant_index is not None
