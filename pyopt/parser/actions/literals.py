"""Numbers, strings and elements: literals, which become attributes once their type is known."""

from __future__ import annotations

import struct
from typing import TYPE_CHECKING, Any

from pyopt.ir import types
from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import DenseArrayAttr, FloatAttr, IntegerAttr, StringAttr, wrap_integer
from pyopt.ir.elements import (
    DenseAttr,
    DenseStringsAttr,
    ResourceAttr,
    SparseElementsAttr,
    element_size,
    scalar_type,
    unpack_bits,
)
from pyopt.ir.shaped import ShapedType, TensorType
from pyopt.ir.types import ComplexType, FloatType, IntegerType, bit_width
from pyopt.parser.actions.attributes import bare_or_quoted
from pyopt.parser.scanner import integer_value, unquote

if TYPE_CHECKING:
    from pyopt.parser.attribute_parser import AttributeParser


class Literal:
    def __init__(self, position: int) -> None:
        self.position = position

    def default_type(self) -> Type | None:
        return None

    def typed(self, p: AttributeParser, type: Type, type_position: int) -> Attribute:
        raise NotImplementedError


class Number(Literal):
    """Also `true` and `false`, among elements."""

    def __init__(self, digits: str, negative: bool, position: int) -> None:
        super().__init__(position)
        self.digits = digits
        self.negative = negative
        self.is_float = "." in digits
        self.is_boolean = digits in ("true", "false")

    def default_type(self) -> Type | None:
        return types.f64 if self.is_float else types.i64

    def typed(self, p: AttributeParser, type: Type, type_position: int) -> Attribute:
        if isinstance(type, FloatType):
            return FloatAttr.from_bits(self.float_bits(p, type), type)
        if self.is_float:
            raise p.error("floating point value not valid for specified type")
        if not (isinstance(type, IntegerType) or type is types.index):
            raise p.error("integer literal not valid for specified type", self.position)
        if self.negative and isinstance(type, IntegerType) and type.is_unsigned:
            message = "negative integer literal not valid for unsigned integer type"
            raise p.error(message, self.position)
        return IntegerAttr.get(self.integer(p, type, " for attribute"), type)

    def float_bits(self, p: AttributeParser, type: FloatType) -> int:
        if self.is_float:
            if self.negative and type.semantics.is_scale:
                raise p.error(f"'{type}' has no negative values", self.position)
            value = float(self.digits)
            return type.semantics.encode(-value if self.negative else value)
        if self.is_boolean:
            raise p.error("expected floating point literal", self.position)
        if not self.digits.startswith("0x"):
            message = "unexpected decimal integer literal for a floating point value"
            hint = "add a trailing dot to make the literal a float"
            raise p.error(message, self.position).note(p.source.at(self.position), hint)
        if self.negative:
            raise p.error(
                "hexadecimal float literal should not have a leading minus", self.position
            )
        bits = integer_value(self.digits)
        if bits.bit_length() > type.width:
            raise p.error("hexadecimal float constant out of range for type", self.position)
        return bits

    def integer(self, p: AttributeParser, type: Type, context: str) -> int:
        magnitude = integer_value(self.digits)
        width = bit_width(type)
        signed = not isinstance(type, IntegerType) or type.signedness == types.SIGNED
        if self.negative:
            fits = magnitude > 0 and (magnitude - 1).bit_length() < width
        else:
            fits = magnitude == 0 or magnitude.bit_length() + signed <= width
        if not fits:
            raise p.error("integer constant out of range" + context, self.position)
        return -magnitude if self.negative else magnitude

    def scalar(self, p: AttributeParser, type: Type) -> int:
        """As an element: an integer, or the bits of a float."""
        if isinstance(type, FloatType):
            return self.float_bits(p, type)
        if self.negative and isinstance(type, IntegerType) and type.is_unsigned:
            raise p.error(
                "expected unsigned integer elements, but parsed negative value", self.position
            )
        if self.is_float:
            raise p.error("expected integer elements, but parsed floating-point", self.position)
        if not self.is_boolean:
            return self.integer(p, type, " for type")
        if bit_width(type) != 1:
            raise p.error("expected i1 type for 'true' or 'false' values", self.position)
        return int(self.digits == "true")


class String(Literal):
    def __init__(self, quoted: str, position: int) -> None:
        super().__init__(position)
        self.quoted = quoted

    def default_type(self) -> Type | None:
        return types.none

    def typed(self, p: AttributeParser, type: Type, type_position: int) -> Attribute:
        return StringAttr.get(unquote(self.quoted), type)


def hex_bytes(quoted: str) -> bytes | None:
    """The bytes of a `"0x..."` literal."""
    if not quoted.startswith('"0x'):
        return None
    from binascii import unhexlify  # which loads zlib

    try:
        return unhexlify(quoted[3:-1])
    except ValueError:
        return None


class NumberRow(Literal):
    """`[1.5, -2.0]`. It stays text for as long as it can, since weights are long."""

    def __init__(self, text: str, position: int) -> None:
        super().__init__(position)
        self.words = text[1:-1].split(", ")
        self.is_float = text.count(".") == len(self.words)

    def numbers(self) -> list[Literal]:
        numbers: list[Literal] = []
        position = self.position + 1
        for word in self.words:
            negative = word.startswith("-")
            numbers.append(Number(word[1:] if negative else word, negative, position + negative))
            position += len(word) + 2
        return numbers


def _packed_floats(rows: list[Literal], element: Type) -> bytes | None:
    """None unless they are rows of floats that the machine can round as `element` would."""
    if element is not types.f32 and element is not types.f64:
        return None
    values: list[object] = []
    for row in rows:
        if not (isinstance(row, NumberRow) and row.is_float):
            return None
        values += [float(word) for word in row.words]
    try:
        return struct.pack(f"<{len(values)}{'f' if element is types.f32 else 'd'}", *values)
    except OverflowError:
        return None


class Elements:
    """A nested list, flattened to scalars and rows of numbers. A lone scalar has an empty shape."""

    def __init__(self, scalars: list[Literal], shape: list[int]) -> None:
        self.scalars = scalars
        self.shape = shape

    def typed(
        self, p: AttributeParser, type: ShapedType, start: int
    ) -> DenseAttr | DenseStringsAttr:
        if self.shape and tuple(self.shape) != type.shape:
            shapes = f"({self.shape}) does not match type ({list(type.shape)})"
            raise p.error(f"inferred shape of elements literal {shapes}", start)
        data = _packed_floats(self.scalars, type.element) if self.scalars else None
        if data is not None:
            return DenseAttr.from_bytes(type, data)
        self.scalars = _without_rows(self.scalars)
        if not self.scalars and type.element_count:
            raise p.error(f"parsed zero elements, but type ('{type}') expected at least 1", start)
        scalar = scalar_type(type.element)
        if not (isinstance(scalar, IntegerType) or bit_width(scalar)):
            return DenseStringsAttr.get(type, [_string_value(p, item) for item in self.scalars])
        if not self.shape and len(self.scalars) == 1 and isinstance(self.scalars[0], String):
            return _from_hex(p, self.scalars[0], type, start)
        parts = 2 if isinstance(type.element, ComplexType) else 1
        wanted = parts * type.element_count
        if len(self.scalars) != wanted and (self.shape or len(self.scalars) != parts):
            shown = type.element if parts > 1 and not self.shape else type
            wanted = wanted if shown is type else parts
            counts = f"{len(self.scalars)} elements, but type ('{shown}') expected {wanted}"
            raise p.error(f"parsed {counts} elements", start)
        values = []
        for item in self.scalars:
            if not isinstance(item, Number):
                noun = "floating point" if isinstance(scalar, FloatType) else "integer"
                raise p.error(f"expected {noun} literal", item.position)
            values.append(item.scalar(p, scalar))
        return DenseAttr.from_scalars(type, values)


def _without_rows(items: list[Literal]) -> list[Literal]:
    scalars: list[Literal] = []
    for item in items:
        if isinstance(item, NumberRow):
            scalars += item.numbers()
        else:
            scalars.append(item)
    return scalars


def _string_value(p: AttributeParser, item: Literal) -> str:
    if isinstance(item, Number):
        raise p.error(f"expected string token, got {item.digits}", item.position)
    assert isinstance(item, String)
    return unquote(item.quoted)


def _from_hex(p: AttributeParser, literal: String, type: ShapedType, start: int) -> DenseAttr:
    data = hex_bytes(literal.quoted)
    if data is None:
        message = "expected string containing hex digits starting with `0x`"
        raise p.error(message, literal.position)
    count, size = type.element_count, element_size(type.element)
    if bit_width(type.element) == 1:
        if data in (b"\0", b"\xff"):
            return DenseAttr.from_scalars(type, [data[0]])
        if len(data) == (count + 7) // 8:
            return DenseAttr.from_bytes(type, unpack_bits(data, count))
    elif len(data) in (size, size * count):
        return DenseAttr.from_bytes(type, data)
    raise p.error(f"elements hex data size is invalid for provided type: '{type}'", start)


def _as_elements(parsed: Any) -> Elements:
    return parsed if isinstance(parsed, Elements) else Elements([parsed], [])


def _static_shape(p: AttributeParser, type: Type, position: int) -> ShapedType:
    if not isinstance(type, ShapedType):
        raise p.error("elements literal must be a shaped type", position)
    if not type.is_static:
        raise p.error("elements literal type must have static shape", position)
    return type


class Dense(Literal):
    def __init__(self, elements: Elements, position: int) -> None:
        super().__init__(position)
        self.elements = elements

    def typed(self, p: AttributeParser, type: Type, type_position: int) -> Attribute:
        return self.elements.typed(p, _static_shape(p, type, self.position), self.position)


class Sparse(Literal):
    def __init__(self, indices: Elements, values: Elements, position: int) -> None:
        super().__init__(position)
        self.indices = indices
        self.values = values

    def typed(self, p: AttributeParser, type: Type, type_position: int) -> Attribute:
        shaped = _static_shape(p, type, self.position)
        index_shape = self.indices.shape or [len(self.indices.scalars), shaped.rank]
        value_shape = self.values.shape or index_shape[:1]
        indices = self.indices.typed(p, TensorType.get(index_shape, types.i64), self.position)
        values = self.values.typed(p, TensorType.get(value_shape, shaped.element), self.position)
        assert isinstance(indices, DenseAttr)
        if len(value_shape) != 1:
            raise p.error("expected 1-d tensor for sparse element values", self.position)
        one_dimensional = shaped.rank == 1 and index_shape == value_shape
        if index_shape != [value_shape[0], shaped.rank] and not one_dimensional:
            inferred = (
                f"indices literal ({index_shape}); inferred shape of values literal ({value_shape})"
            )
            message = f"expected shape ({list(shaped.shape)}); inferred shape of {inferred}"
            raise p.error(message, self.position)
        coordinates = indices.integers()
        for number in range(value_shape[0]):
            point = coordinates[number * shaped.rank : (number + 1) * shaped.rank]
            if any(not 0 <= point[axis] < shaped.shape[axis] for axis in range(shaped.rank)):
                where = f"with index={point}, and type='{shaped}'"
                message = f"sparse index #{number} is not contained within the value shape, {where}"
                raise p.error(message, self.position)
        return SparseElementsAttr.get(shaped, indices, values)


class Resource(Literal):
    def __init__(self, name: str, position: int) -> None:
        super().__init__(position)
        self.name = name

    def typed(self, p: AttributeParser, type: Type, type_position: int) -> Attribute:
        if not isinstance(type, ShapedType):
            raise p.error("`dense_resource` expected a shaped type", type_position)
        return ResourceAttr.get(type, p.blob(self.name))


def typed_literal(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    literal: Literal = parts[0]
    type, position = parts[1] or (literal.default_type(), start)
    if type is None:
        raise p.expected("expected ':'")
    return literal.typed(p, type, position)


def number(p: AttributeParser, parts: list[Any], start: int) -> Literal:
    return Number(parts[1].text, parts[0] is not None, parts[1].position)


def boolean(p: AttributeParser, parts: list[Any], start: int) -> Literal:
    return Number(parts[0].text, False, start)


def string(p: AttributeParser, parts: list[Any], start: int) -> Literal:
    return String(parts[0].text, start)


def complex_scalar(p: AttributeParser, parts: list[Any], start: int) -> Elements:
    return Elements(_as_elements(parts[0]).scalars + _as_elements(parts[1]).scalars, [])


def row(p: AttributeParser, parts: list[Any], start: int) -> Elements:
    scalars: list[Literal] = []
    inner = _as_elements(parts[0]).shape if parts else []
    for part in parts:
        if isinstance(part, Literal) and not inner:
            scalars.append(part)
        elif isinstance(part, Elements) and part.shape == inner:
            scalars += part.scalars
        else:
            message = "tensor literal is invalid; ranks are not consistent between elements"
            raise p.error(message, p.token_end - 1)
    return Elements(scalars, [len(parts), *inner])


def number_row(p: AttributeParser, parts: list[Any], start: int) -> Elements:
    numbers = NumberRow(parts[0].text, start)
    return Elements([numbers], [len(numbers.words)])


def dense(p: AttributeParser, parts: list[Any], start: int) -> Literal:
    return Dense(Elements([], []) if parts[0] is None else _as_elements(parts[0]), start)


def sparse(p: AttributeParser, parts: list[Any], start: int) -> Literal:
    indices, values = parts or [Elements([], [])] * 2
    return Sparse(_as_elements(indices), _as_elements(values), start)


def dense_resource(p: AttributeParser, parts: list[Any], start: int) -> Literal:
    return Resource(bare_or_quoted(parts[0].text), start)


def array_element(p: AttributeParser, parts: list[Any], start: int) -> Type:
    type: Type = parts[0]
    if not isinstance(type, (IntegerType, FloatType)):
        raise p.error(f"expected integer or float type, got: '{type}'", start)
    if type.width != 1 and type.width % 8:
        raise p.error("element type bitwidth must be a multiple of 8", start)
    return type


def dense_array(p: AttributeParser, parts: list[Any], start: int) -> Attribute:
    type: Type = parts[0]
    values = []
    for item in parts[1:]:
        if bit_width(type) == 1 and not item.is_boolean:
            raise p.error("expected 'true' or 'false' values for i1 type", item.position)
        if isinstance(type, FloatType) or item.is_boolean:
            value = item.scalar(p, type)
        elif item.is_float:
            raise p.error("expected integer literal", item.position)
        else:
            value = item.integer(p, type, "")
        values.append(value if isinstance(type, FloatType) else wrap_integer(value, type))
    return DenseArrayAttr.get(values, type)
