"""The shapes of vectors, and constraints on them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final, TypeVar

from pyopt.ir import Operation, Type, Value, VectorType, bit_width, element_type
from pyopt.spec.constraints import ANY, I1, VECTOR, Constraint, container_of

T = TypeVar("T")

Dim = tuple[int, bool]
"""A size, and whether it is multiplied by vscale."""

UNIT_DIM: Final = (1, False)
POISON_INDEX: Final = -1
"""As a position or a shuffle index, it selects a poison value."""

RANKED = VECTOR.where(lambda type: type.rank > 0, "vector")
FIXED = VECTOR.where(lambda type: not type.is_scalable, "fixed-length vector")
RANKED_VECTOR = container_of(RANKED, ANY)
FIXED_VECTOR = container_of(FIXED, ANY)
ANY_MASK = container_of(VECTOR, I1)
MASK = container_of(RANKED, I1)
FIXED_MASK = container_of(FIXED.where(RANKED.accepts, FIXED.description), I1)
FLAT_VECTOR: Constraint = VECTOR.where(lambda type: type.rank == 1, " of ranks 1")
FLAT_SCALABLE_VECTOR = FLAT_VECTOR.where(lambda type: type.is_scalable, " of ranks 1")


def vector_type(value: Value) -> VectorType:
    assert isinstance(value.type, VectorType)
    return value.type


def dims_of(type: Type) -> list[Dim]:
    """A scalar has none."""
    return list(zip(type.shape, type.scalable, strict=True)) if isinstance(type, VectorType) else []


def shape_of(type: Type) -> tuple[int, ...]:
    return type.shape if isinstance(type, VectorType) else ()


def rank_of(type: Type) -> int:
    return type.rank if isinstance(type, VectorType) else 0


def element_count(type: Type) -> int:
    return type.element_count if isinstance(type, VectorType) else 1


def vector_of(dims: Iterable[Dim], element: Type) -> VectorType:
    listed = list(dims)
    return VectorType.get([size for size, _ in listed], element, [flag for _, flag in listed])


def vector_or_scalar(dims: Sequence[Dim], element: Type) -> Type:
    return vector_of(dims, element) if dims else element


def drop_leading(type: VectorType, count: int = 1) -> VectorType:
    return VectorType.get(type.shape[count:], type.element, type.scalable[count:])


def with_last_size(type: VectorType, size: int) -> VectorType:
    return type.with_shape((*type.shape[:-1], size))


def is_stored_as_array(type: VectorType, alone: bool) -> bool:
    """Whether, in memory, it is an array of its elements; with `alone`, padding may follow it.

    LLVM packs the bits of odd element types, and pads each innermost row to a power of two.
    """
    bits, length = bit_width(type.element), type.shape[-1] if type.rank else 1
    is_whole_bytes = bits >= 8 and bits.bit_count() == 1
    return length == 1 or (is_whole_bytes and (alone or length.bit_count() == 1))


def permuted(items: Sequence[T], permutation: Iterable[int]) -> list[T]:
    return [items[position] for position in permutation]


def inverse_permutation(permutation: Sequence[int]) -> list[int]:
    return sorted(range(len(permutation)), key=permutation.__getitem__)


def linearize(position: Sequence[int], shape: Sequence[int]) -> int:
    """The row-major number of the first element at `position`, which may be a prefix."""
    number = 0
    for dim, size in enumerate(shape):
        number = number * size + (position[dim] if dim < len(position) else 0)
    return number


def delinearize(number: int, shape: Sequence[int]) -> list[int]:
    position = []
    for size in reversed(shape):
        number, remainder = divmod(number, size)
        position.append(remainder)
    return position[::-1]


def broadcast_mismatch(source: Type, target: VectorType) -> str:
    """Why `source` cannot be broadcast to `target`, or ""."""
    if source is target.element:
        return ""
    if not isinstance(source, VectorType):
        return "source type is not a vector"
    if source.rank > target.rank:
        return "source rank higher than destination rank"
    for have, want in zip(
        dims_of(source), dims_of(target)[target.rank - source.rank :], strict=True
    ):
        if have not in (want, UNIT_DIM):
            first, second = [f"[{size}]" if flag else size for size, flag in (have, want)]
            return f"dimension mismatch ({first} vs. {second})"
    return ""


def can_broadcast(source: Type, target: Type) -> bool:
    return isinstance(target, VectorType) and not broadcast_mismatch(source, target)


def check_result_element(op: Operation, value: Value, subject: str) -> None:
    if element_type(value.type) is not element_type(op.results[0].type):
        raise op.error(f"failed to verify that {subject} and result have same element type")
