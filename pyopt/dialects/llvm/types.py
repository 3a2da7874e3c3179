"""The types of the dialect, and which builtin types it takes as they are."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from pyopt.ir import (
    Attribute,
    DenseAttr,
    FloatType,
    Formatter,
    Type,
    VectorType,
    i64,
    is_signless_integer,
    quote,
)
from pyopt.spec.declaration import Invalid
from pyopt.spec.parametric import DialectType
from pyopt.spec.registry import SYMBOLS

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser

_NATIVE_FLOATS = frozenset(["bf16", "f16", "f32", "f64", "f80", "f128"])


class VoidType(DialectType, name="llvm.void"):
    """What a function without a result returns."""


class TokenType(DialectType, name="llvm.token"):
    """A value that cannot be inspected or merged."""


class LabelType(DialectType, name="llvm.label"):
    """The type of a block."""


class MetadataType(DialectType, name="llvm.metadata"):
    """The type of metadata that is passed to an intrinsic."""


class X86AmxType(DialectType, name="llvm.x86_amx"):
    """An AMX tile register."""


class PpcFp128Type(DialectType, name="llvm.ppc_fp128"):
    """PowerPC's pair of doubles."""

    is_vector_element = True


class PointerType(DialectType, name="llvm.ptr"):
    """An opaque pointer: `!llvm.ptr`, or `!llvm.ptr<3>` in another address space."""

    space: int = 0
    is_vector_element = True

    @classmethod
    def parse(cls, p: Parser) -> Self:
        if not p.accept("<"):
            return cls(0)
        space = p.integer()
        p.expect(">")
        if not 0 <= space < 1 << 32:
            raise Invalid("integer value too large")
        return cls(space)

    def format_body(self, f: Formatter) -> str:
        return f"<{self.space}>" if self.space else ""

    def layout_problem(self, value: Attribute) -> str:
        """What is wrong with a data layout's [size, ABI alignment, preferred one, index width]."""
        return _layout_problem(self, value, 3, "3 or 4")


class ArrayType(DialectType, name="llvm.array"):
    """`!llvm.array<4 x f32>`"""

    count: int
    element: Type

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start = p.position
        while "0" <= p.text[p.position : p.position + 1] <= "9":
            p.position += 1
        if start == p.position:
            raise p.error("expected integer value", start)
        count = int(p.text[start : p.position])
        p.advance(p.position)
        if p.char != ord("x"):
            raise p.expected("expected 'x'")
        p.advance(p.position + 1)
        element = _parse_nested(p)
        p.expect(">")
        if isinstance(element, (*_NO_STORAGE, TokenType)):
            raise Invalid(f"invalid array element type: '{element}'")
        return cls(count, element)

    def format_body(self, f: Formatter) -> str:
        return f"<{self.count} x {_format_nested(f, self.element)}>"


class StructType(DialectType, name="llvm.struct"):
    """`!llvm.struct<(i32, f32)>`. It may have a name, be packed, or, if named, be opaque.

    Inside a named struct, its bare name is a `reference` to the struct itself.
    """

    fields: tuple[Type, ...]
    packed: bool = False
    identifier: str | None = None
    opaque: bool = False
    reference: bool = False

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start = p.position
        identifier = p.string() if p.peek('"') else None
        if identifier is not None:
            if p.accept(">"):
                if not _is_inside(p, identifier, start):
                    raise p.error("struct without a body only allowed in a recursive struct", start)
                return cls((), identifier=identifier, reference=True)
            p.expect(",")
        if p.accept("opaque"):
            if identifier is None:
                raise p.error("only identified structs can be opaque", start)
            p.expect(">")
            return cls((), False, identifier, True)
        packed = p.accept("packed")
        fields = p.delimited("(", lambda: _parse_nested(p), ")")
        p.expect(">")
        for field in fields:
            if isinstance(field, (*_NO_STORAGE, TokenType)):
                raise Invalid(f"invalid LLVM structure element type: '{field}'")
        return cls(tuple(fields), packed, identifier)

    def format_body(self, f: Formatter) -> str:
        if self.reference:
            return f"<{quote(self.identifier or '')}>"
        named = "" if self.identifier is None else quote(self.identifier) + ", "
        itself = self.replace(fields=(), packed=False, reference=True)
        fields = [
            f.text(field)
            if field is itself and not is_compatible(self)
            else _format_nested(f, field)
            for field in self.fields
        ]
        body = "opaque" if self.opaque else f"{'packed ' * self.packed}({', '.join(fields)})"
        return f"<{named}{body}>"

    def layout_problem(self, value: Attribute) -> str:
        """What is wrong with a data layout's [ABI alignment, preferred one] for all structs."""
        problem = _layout_problem(self, value, 1, "1 or 2")
        return problem or (
            f"unexpected layout attribute for struct '{self}'" if self.fields else ""
        )


class FuncType(DialectType, name="llvm.func"):
    """`!llvm.func<i32 (ptr, ...)>`"""

    result: Type
    params: tuple[Type, ...]
    variadic: bool = False

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        result = _parse_nested(p)
        p.expect("(")
        params: list[Type] = []
        variadic = False
        while not variadic and not p.peek(")") and (not params or p.accept(",")):
            variadic = p.accept("...")
            if not variadic:
                params.append(_parse_nested(p))
        p.expect(")")
        p.expect(">")
        if isinstance(result, (FuncType, MetadataType, LabelType)):
            raise Invalid(f"invalid function result type: '{result}'")
        for param in params:
            if isinstance(param, (VoidType, FuncType)):
                raise Invalid(f"invalid function argument type: '{param}'")
        return cls(result, tuple(params), variadic)

    @property
    def results(self) -> list[Type]:
        return [] if isinstance(self.result, VoidType) else [self.result]

    def format_body(self, f: Formatter) -> str:
        params = [_format_nested(f, param) for param in self.params] + ["..."] * self.variadic
        return f"<{_format_nested(f, self.result)} ({', '.join(params)})>"


class TargetType(DialectType, name="llvm.target"):
    """A type that only one target understands: `!llvm.target<"spirv.Image", i32, 1>`."""

    identifier: str
    types: tuple[Type, ...] = ()
    numbers: tuple[int, ...] = ()

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        identifier = p.string()
        types: list[Type] = []
        numbers: list[int] = []
        while p.accept(","):
            number = p.integer() if numbers else p.optional_integer()
            if number is None:
                types.append(_parse_nested(p))
            else:
                numbers.append(number)
        p.expect(">")
        return cls(identifier, tuple(types), tuple(numbers))

    @property
    def is_spirv(self) -> bool:
        """Only these can be globals, or have a zero."""
        return self.identifier.startswith("spirv.")

    def format_body(self, f: Formatter) -> str:
        parts = [quote(self.identifier), *map(f.text, self.types), *map(str, self.numbers)]
        return f"<{', '.join(parts)}>"


_NO_STORAGE = (VoidType, LabelType, MetadataType, FuncType)

ptr = PointerType(0)
void = VoidType()


def _layout_problem(type: Type, value: Attribute, least: int, counts: str) -> str:
    if not isinstance(value, DenseAttr) or value.shaped.element_count - least not in (0, 1):
        wanted = f"a dense integer elements attribute with {counts} elements"
        return f"expected layout attribute for '{type}' to be {wanted}"
    if value.shaped.element is not i64:
        return f"expected i64 {'parameters' if least > 1 else 'entries'} for '{type}'"
    alignments = value.integers()[least // 2 :][:2]
    if alignments[-1] < alignments[0]:
        return "preferred alignment is expected to be at least as large as ABI alignment"
    return ""


def _is_inside(p: Parser, identifier: str, position: int) -> bool:
    """Whether `position` is in the body of the struct of that name."""
    start = p.text.rfind(quote(identifier) + ",", 0, position)
    return start >= 0 and p.text.count("(", start, position) > p.text.count(")", start, position)


def _parse_nested(p: Parser) -> Type:
    """Inside one of the dialect's types, the others need no `!llvm.`"""
    cls = SYMBOLS.get("!llvm." + p.peek_keyword())
    if cls is None:
        return p.type()
    p.keyword()
    p.descend()
    nested: Type = cls.parse(p)
    p.depth -= 1
    return nested


def _format_nested(f: Formatter, type: Type) -> str:
    if isinstance(type, DialectType) and type.dialect_name == "llvm":
        if is_compatible(type) and not isinstance(type, PpcFp128Type):
            return type.mnemonic + type.format_body(f)
    return f.text(type)


def is_float(type: Type) -> bool:
    if isinstance(type, FloatType):
        return type.semantics.name in _NATIVE_FLOATS
    return isinstance(type, PpcFp128Type)


def is_vector(type: Type) -> bool:
    if not isinstance(type, VectorType) or type.rank != 1:
        return False
    element = type.element
    return is_signless_integer(element) or is_float(element) or isinstance(element, PointerType)


def is_outwardly_compatible(type: Type) -> bool:
    """Whether LLVM has this kind of type, whatever is nested in it."""
    if isinstance(type, DialectType):
        return type.dialect_name == "llvm"
    one_dimensional = isinstance(type, VectorType) and type.rank == 1
    return one_dimensional or is_signless_integer(type) or is_float(type)


def is_global_type(type: Type) -> bool:
    unsized = isinstance(type, (VoidType, TokenType, MetadataType, LabelType))
    return not unsized and is_outwardly_compatible(type)


def nested_types(type: Type) -> Sequence[Type]:
    if isinstance(type, StructType):
        return type.fields
    if isinstance(type, FuncType):
        return (type.result, *type.params)
    if isinstance(type, TargetType):
        return type.types
    return (type.element,) if isinstance(type, (ArrayType, VectorType)) else ()


def innermost(type: Type) -> tuple[list[int], Type]:
    """The sizes of nested arrays, and the type inside them."""
    sizes: list[int] = []
    while isinstance(type, ArrayType):
        sizes.append(type.count)
        type = type.element
    return sizes, type


def flattened(type: Type) -> tuple[list[int], Type]:
    """As `innermost`, but through a vector too."""
    sizes, row = innermost(type)
    return ([*sizes, *row.shape], row.element) if isinstance(row, VectorType) else (sizes, row)


_compatible: dict[Type, bool] = {}


def is_compatible(type: Type) -> bool:
    """Whether the type translates to LLVM IR as it is."""
    known = _compatible.get(type)
    if known is None:
        known = is_outwardly_compatible(type) and all(map(is_compatible, nested_types(type)))
        _compatible[type] = known
    return known


def member_type(type: Type, position: Sequence[int]) -> Type:
    """The type at `position` in nested structs and arrays."""
    for number in position:
        if not isinstance(type, (StructType, ArrayType)):
            raise Invalid(f"expected LLVM IR structure/array type, got: '{type}'")
        if not 0 <= number < (len(type.fields) if isinstance(type, StructType) else type.count):
            raise Invalid(f"position out of bounds: {number}")
        type = type.fields[number] if isinstance(type, StructType) else type.element
    return type
