"""What the type of an operand or result must be. Descriptions are those in mlir-opt's messages."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Final

from pyopt.ir import types
from pyopt.ir.attribute import Type
from pyopt.ir.shaped import MemRefType, ShapedType, TensorType, VectorType
from pyopt.ir.types import ComplexType, FloatType, IntegerType


class Constraint:
    def __init__(
        self, description: str, accepts: Callable[[Type], bool], only: Type | None = None
    ) -> None:
        self.description = description
        self.accepts = accepts
        self.only = only  # the one type accepted, which the syntax then need not spell
        self.family: Constraint | None = None  # checked already when a custom form is parsed

    def __or__(self, other: Constraint) -> Constraint:
        description = f"{self.description} or {other.description}"
        return Constraint(description, lambda type: self.accepts(type) or other.accepts(type))

    def described(self, description: str) -> Constraint:
        return Constraint(description, self.accepts, self.only).within(self.family)

    def where(self, holds: Callable[[Any], object], description: str) -> Constraint:
        narrowed = Constraint(description, lambda type: self.accepts(type) and bool(holds(type)))
        return narrowed.within(self.family)

    def within(self, family: Constraint | None) -> Constraint:
        self.family = family
        return self

    def as_family(self, name: str) -> Constraint:
        """Has the parser refuse other types, as not being `name`, for this and what narrows it."""
        return self.within(Constraint(name, self.accepts))


def exactly(only: Type, description: str) -> Constraint:
    return Constraint(description, lambda type: type is only, only)


def instance_of(cls: type[Type], description: str) -> Constraint:
    return Constraint(description, lambda type: isinstance(type, cls))


def container_of(container: Constraint, element: Constraint) -> Constraint:
    """`container_of(VECTOR, FLOAT)` reads "vector of floating-point values"."""
    description = f"{container.description} of {element.description} values"
    return container.where(lambda type: element.accepts(type.element), description)


def like(element: Constraint, description: str) -> Constraint:
    """The element itself, or a vector or tensor of it."""
    return Constraint(
        description,
        lambda type: element.accepts(
            type.element if isinstance(type, (VectorType, TensorType)) else type
        ),
    )


ANY: Final = Constraint("any type", lambda type: True)
INDEX: Final = exactly(types.index, "index").as_family("builtin.index")
I1: Final = exactly(types.i1, "1-bit signless integer")
I8: Final = exactly(types.i8, "8-bit signless integer")
I16: Final = exactly(types.i16, "16-bit signless integer")
I32: Final = exactly(types.i32, "32-bit signless integer")
I64: Final = exactly(types.i64, "64-bit signless integer")
F16: Final = exactly(types.f16, "16-bit float")
F32: Final = exactly(types.f32, "32-bit float")
F64: Final = exactly(types.f64, "64-bit float")
INTEGER: Final = instance_of(IntegerType, "integer")
SIGNLESS_INTEGER: Final = Constraint("signless integer", types.is_signless_integer)
SIGNLESS_INTEGER_OR_INDEX: Final = SIGNLESS_INTEGER | INDEX
FLOAT: Final = instance_of(FloatType, "floating-point")
COMPLEX: Final = instance_of(ComplexType, "complex-type").as_family("builtin.complex")

BOOL_LIKE: Final = like(I1, "bool-like")
FLOAT_LIKE: Final = like(FLOAT, "floating-point-like")
INTEGER_LIKE: Final = like(SIGNLESS_INTEGER_OR_INDEX, "signless-integer-like")
FIXED_WIDTH_INTEGER_LIKE: Final = like(SIGNLESS_INTEGER, "signless-fixed-width-integer-like")

# Bare containers, for `container_of`.
SHAPED: Final = instance_of(ShapedType, "shaped").as_family("")
VECTOR: Final = instance_of(VectorType, "vector").as_family("builtin.vector")
TENSOR: Final = instance_of(TensorType, "tensor").as_family("")
RANKED_TENSOR: Final = TENSOR.where(lambda type: type.ranked, "ranked tensor").as_family(
    "builtin.tensor"
)
BASE_MEMREF: Final = instance_of(MemRefType, "ranked or unranked memref").as_family("")
MEMREF: Final = BASE_MEMREF.where(lambda type: type.ranked, "memref").as_family("builtin.memref")
UNRANKED_MEMREF: Final = BASE_MEMREF.where(lambda type: not type.ranked, "unranked.memref")

ANY_SHAPED: Final = container_of(SHAPED, ANY)
ANY_VECTOR: Final = container_of(VECTOR, ANY)
ANY_TENSOR: Final = container_of(TENSOR, ANY)
ANY_RANKED_TENSOR: Final = container_of(RANKED_TENSOR, ANY)
ANY_BASE_MEMREF: Final = container_of(BASE_MEMREF, ANY)
ANY_MEMREF: Final = container_of(MEMREF, ANY)


class TypeRule:
    """Ties the types of fields together. It is verified, and the parser and builder infer by it."""

    def __init__(
        self, fields: tuple[str, ...], derive: Callable[[Any], Any] | None, description: str
    ) -> None:
        self.fields = fields
        self.derive = derive
        self.description = description


def same_type(*fields: str, description: str = "") -> TypeRule:
    return TypeRule(fields, None, description or f"all of {{{', '.join(fields)}}} have same type")


def derived_type(
    target: str, source: str, derive: Callable[[Any], Any], description: str = ""
) -> TypeRule:
    """type(target) is derive(type(source)). A variadic field gives and takes a list.

    Without a description it only infers, and the op's own verifier must check it.
    """
    return TypeRule((source, target), derive, description)


class TypeCondition(TypeRule):
    """`holds(*types of the fields)`. Nothing is inferred by it."""

    def __init__(
        self, fields: tuple[str, ...], holds: Callable[..., bool], description: str
    ) -> None:
        super().__init__((), None, description)
        self.tested = fields
        self.holds = holds


def bool_like(type: Type) -> Type:
    """i1 in the shape of `type`."""
    return type.with_element(types.i1) if isinstance(type, ShapedType) else types.i1
