"""Builtin types."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyopt.ir import types
from pyopt.ir.affine_map import AffineMap
from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import DictAttr, IntegerAttr, StringAttr
from pyopt.ir.limits import MAX_INTEGER_WIDTH
from pyopt.ir.shaped import (
    DYNAMIC,
    MemRefType,
    StridedLayout,
    TensorType,
    VectorType,
    is_vector_element,
)
from pyopt.ir.types import ComplexType, FunctionType, IntegerType, OpaqueType, TupleType, bit_width
from pyopt.parser.driver import Token
from pyopt.parser.scanner import integer_value

if TYPE_CHECKING:
    from pyopt.parser.attribute_parser import AttributeParser


def function_type(p: AttributeParser, parts: list[Any], start: int) -> Type:
    inputs, results = parts
    return FunctionType.get(inputs, [results] if isinstance(results, Type) else results)


def index_type(p: AttributeParser, parts: list[Any], start: int) -> Type:
    return types.index


def none_type(p: AttributeParser, parts: list[Any], start: int) -> Type:
    return types.none


def integer_type(p: AttributeParser, parts: list[Any], start: int) -> Type:
    signedness, _, digits = parts[0].text.partition("i")
    width = integer_value(digits)
    if width.bit_length() > 32:
        raise p.error("invalid integer width", start)
    if width > MAX_INTEGER_WIDTH:
        raise p.error(f"integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits", start)
    return IntegerType.get(width, signedness + "i")


def float_type(p: AttributeParser, parts: list[Any], start: int) -> Type:
    return types.FLOAT_TYPES[parts[0].text]


def element(p: AttributeParser, parts: list[Any], start: int) -> tuple[Type, int]:
    """A type, with its position for errors about it."""
    return parts[0], start


def complex_type(p: AttributeParser, parts: list[Any], start: int) -> Type:
    type, position = parts[0]
    if type is types.index or not _is_scalar(type):
        raise p.error("invalid element type for complex", position)
    return ComplexType.get(type)


def tuple_type(p: AttributeParser, parts: list[Any], start: int) -> Type:
    return TupleType.get(parts)


def _is_scalar(type: Type) -> bool:
    return isinstance(type, IntegerType) or bit_width(type) > 0


def _size(p: AttributeParser, token: Token) -> int:
    if token.text == "?":
        return DYNAMIC
    size = integer_value(token.text)
    if size.bit_length() > 63:
        raise p.error("invalid dimension", token.position)
    return size


def shape(p: AttributeParser, parts: list[Any], start: int) -> list[int]:
    return [_size(p, token) for token in parts]


def unranked_shape(p: AttributeParser, parts: list[Any], start: int) -> None:
    return None


def vector_type(p: AttributeParser, parts: list[Any], start: int) -> Type:
    dimensions, (type, _) = parts
    sizes = [_size(p, size if isinstance(size, Token) else size[0]) for size in dimensions]
    if not is_vector_element(type):
        raise p.error("failed to verify 'elementType': VectorElementTypeInterface instance", start)
    if 0 in sizes:
        listed = ", ".join([str(size) for size in sizes])
        raise p.error(f"vector types must have positive constant sizes but got {listed}", start)
    return VectorType.get(sizes, type, [not isinstance(size, Token) for size in dimensions])


def tensor_type(p: AttributeParser, parts: list[Any], start: int) -> Type:
    sizes, (type, position) = parts[:2]
    encoding = parts[2] if len(parts) > 2 else None
    of_dialect = isinstance(type, OpaqueType) or hasattr(type, "mnemonic")
    if not (_is_scalar(type) or isinstance(type, (ComplexType, VectorType)) or of_dialect):
        raise p.error("invalid tensor element type", position)
    if sizes is None and encoding is not None:
        raise p.error("cannot apply encoding to unranked tensor")
    if hasattr(encoding, "verify_encoding"):
        p.checked(start, lambda: encoding.verify_encoding(sizes, type))  # type: ignore[union-attr]
    return TensorType.get(sizes, type, encoding)


def memref_type(p: AttributeParser, parts: list[Any], start: int) -> Type:
    sizes, (type, position) = parts[:2]
    builtin = _is_scalar(type) or isinstance(type, (ComplexType, VectorType, MemRefType))
    if not (builtin or getattr(type, "is_memref_element", False)):
        raise p.error("invalid memref element type", position)
    layout: AffineMap | StridedLayout | None = None
    space: Attribute | None = None
    for attr in parts[2:]:
        if not isinstance(attr, (AffineMap, StridedLayout)):
            if space is not None:
                raise p.error("multiple memory spaces specified in memref type", start)
            space = attr
        elif sizes is None:
            raise p.error("cannot have affine map for unranked memref type", start)
        elif space is not None:
            raise p.error("expected memory space to be last in memref type", start)
        else:
            layout = attr
    if isinstance(layout, AffineMap) and layout.dim_count != len(sizes):
        ranks = f"{len(sizes)} != {layout.dim_count}"
        raise p.error(f"memref layout mismatch between rank and affine map: {ranks}", start)
    if isinstance(layout, StridedLayout) and len(layout.strides) != len(sizes):
        raise p.error("expected the number of strides to match the rank", start)
    plain = space is None or isinstance(space, (IntegerAttr, StringAttr, DictAttr))
    if not (plain or hasattr(space, "mnemonic") or hasattr(space, "dialect")):
        raise p.error("unsupported memory space Attribute", start)
    return MemRefType.get(sizes, type, layout, space)
