"""Ops that stand for what LLVM IR writes as constants."""

from math import prod

from pyopt.dialects.llvm.attributes import PoisonAttr, UndefAttr, ZeroAttr
from pyopt.dialects.llvm.constraints import LLVM_TYPE
from pyopt.dialects.llvm.types import (
    ArrayType,
    StructType,
    TargetType,
    TokenType,
    flattened,
    innermost,
)
from pyopt.ir import (
    ArrayAttr,
    Attribute,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    StringAttr,
    Type,
    VectorType,
    bit_width,
    element_type,
    i8,
)
from pyopt.ir.attribute import to_bytes
from pyopt.ir.elements import DenseAttr
from pyopt.ir.traits import CONSTANT_LIKE, PURE
from pyopt.spec.constraints import exactly
from pyopt.spec.fields import Prop, Result
from pyopt.spec.kinds import ANY_ATTR
from pyopt.spec.op import Op


class Constant(Op, name="llvm.mlir.constant", traits=PURE | CONSTANT_LIKE):
    """A number, a string, or the elements of a vector, array or struct."""

    value = Prop(ANY_ATTR)
    res = Result(LLVM_TYPE)
    syntax = '"(" value ")" attr_dict ":" type{res}'

    def verify_types(self) -> None:
        value, type = self.value, self.res.type
        if isinstance(value, StringAttr):
            length = len(to_bytes(value.value))
            if type is not ArrayType(length, i8):
                wanted = f"array type of {length} i8 elements for the string constant"
                raise self.error(f"expected {wanted}")
        elif isinstance(type, StructType):
            self._verify_struct(value, type)
        elif isinstance(type, TargetType):
            raise self.error("does not support target extension type.")
        elif isinstance(value, IntegerAttr):
            if not isinstance(type, IntegerType):
                raise self.error("expected integer type")
        elif isinstance(value, FloatAttr):
            self._verify_float(value.type)
        elif isinstance(value, ElementsAttr):
            self._verify_elements(value)
        elif not isinstance(value, ArrayAttr):
            raise self.error("only supports integer, float, string or elements attributes")
        elif not isinstance(type, ArrayType):
            raise self.error("expected array or struct type for array attribute")
        elif len(value.items) != type.count:
            sizes = f"{len(value.items)} vs. {type.count}"
            raise self.error(f"array attribute size does not match array type size: {sizes}")

    def _verify_struct(self, value: Attribute, type: StructType) -> None:
        if not isinstance(value, ArrayAttr):
            raise self.error("expected array attribute for struct type")
        if len(value.items) != len(type.fields):
            raise self.error(f"expected array attribute of size {len(type.fields)}")
        for number, (item, field) in enumerate(zip(value.items, type.fields, strict=True)):
            if not isinstance(field, (IntegerType, FloatType)):
                wanted = "struct element types to be floating point type or integer type"
                raise self.error(f"expected {wanted}")
            if not isinstance(item, (IntegerAttr, FloatAttr)):
                wanted = "element of array attribute to be floating point or integer"
                raise self.error(f"expected {wanted}")
            if item.type is not field:
                raise self.error(f"struct element at index {number} is of wrong type")

    def _verify_float(self, given: Type) -> None:
        element = flattened(self.res.type)[1]
        if isinstance(element, FloatType) and element is not given:
            raise self.error("attribute and type have different float semantics")
        if isinstance(element, IntegerType) and element.width != bit_width(given):
            raise self.error(f"expected integer type of width {bit_width(given)}")

    def _verify_elements(self, value: ElementsAttr) -> None:
        sizes, element = flattened(self.res.type)
        if not sizes:
            raise self.error("expected vector or array type")
        row = innermost(self.res.type)[1]
        if isinstance(row, VectorType) and row.is_scalable:
            if not (isinstance(value, DenseAttr) and value.is_splat):
                raise self.error("scalable vector type requires a splat attribute")
        elif prod(sizes) != value.shaped.element_count:
            counts = f"{prod(sizes)} vs. {value.shaped.element_count}"
            raise self.error(f"type and attribute have a different number of elements: {counts}")
        given = element_type(value.type)
        if isinstance(given, FloatType):
            self._verify_float(given)
        elif isinstance(given, IntegerType) and not isinstance(element, IntegerType):
            raise self.error("expected integer element type for integer elements attribute")


class Placeholder(Op, traits=PURE | CONSTANT_LIKE):
    res = Result(LLVM_TYPE)
    syntax = 'attr_dict ":" type{res}'


class Undef(Placeholder, name="llvm.mlir.undef"):
    """An unspecified value."""

    def constant_value(self) -> Attribute:
        return UndefAttr()


class Poison(Placeholder, name="llvm.mlir.poison"):
    """A value that makes whatever depends on it poison too."""

    def constant_value(self) -> Attribute:
        return PoisonAttr()


class Zero(Placeholder, name="llvm.mlir.zero"):
    """Zero in any type, such as the null pointer."""

    def constant_value(self) -> Attribute:
        return ZeroAttr()

    def verify_types(self) -> None:
        if isinstance(self.res.type, TargetType) and not self.res.type.is_spirv:
            raise self.error("target extension type does not support zero-initializer")


class NoneToken(Op, name="llvm.mlir.none", traits=PURE):
    """The empty token."""

    res = Result(exactly(TokenType(), "LLVM token type"))
    syntax = 'attr_dict ":" type{res}'
