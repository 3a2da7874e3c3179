"""Attributes, and the regions that initialise globals, as LLVM IR constants."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterator
from itertools import islice

from pyopt.dialects import llvm
from pyopt.dialects._sparse_constants import densified
from pyopt.ir import (
    ArrayAttr,
    Attribute,
    Block,
    DenseAttr,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    ResourceAttr,
    SparseElementsAttr,
    StringAttr,
    SymbolRefAttr,
    Type,
    Value,
    VectorType,
    bit_width,
    i8,
    to_signed,
)
from pyopt.ir.elements import element_size, scalar_type
from pyopt.spec.declaration import Invalid
from pyopt.spec.mixed import constant_of
from pyopt.targets.llvm_ir.spelling import TypeNames, braced, identifier, string

_KEYWORDS: dict[Attribute, str] = {llvm.UndefAttr(): "undef", llvm.PoisonAttr(): "poison"}


def _float(bits: int, type: FloatType) -> str:
    name = type.semantics.name
    if name in ("f16", "bf16", "f80"):
        return f"0x{ {'f16': 'H', 'bf16': 'R', 'f80': 'K'}[name] }{bits:0{type.width // 4}X}"
    if name == "f128":
        return f"0xL{bits % (1 << 64):016X}{bits >> 64:016X}"
    value = type.semantics.decode(bits)
    if math.isfinite(value) and float(f"{value:e}") == value:
        return f"{value:e}"
    if name == "f32":  # written as the double of the same value, or the same NaN payload
        nan = (bits >> 31) << 63 | 0x7FF << 52 | (bits & 0x7FFFFF) << 29
        bits = nan if math.isnan(value) else struct.unpack("<Q", struct.pack("<d", value))[0]
    return f"0x{bits:016X}"


def scalar(number: int, type: Type) -> str:
    """An integer, or the bits of a float."""
    if isinstance(type, FloatType):
        return _float(number, type)
    if not isinstance(type, IntegerType):
        raise Invalid(f"a number cannot have the type '{type}'")
    return ("false", "true")[number & 1] if type.width == 1 else str(to_signed(number, type.width))


def zero(type: Type) -> str:
    if isinstance(type, (IntegerType, FloatType)):
        return scalar(0, type)
    return "null" if isinstance(type, llvm.PointerType) else "zeroinitializer"


def members(type: Type) -> list[Type]:
    if isinstance(type, llvm.StructType):
        return list(type.fields)
    if isinstance(type, (llvm.ArrayType, VectorType)):
        return [type.element] * (type.count if isinstance(type, llvm.ArrayType) else type.shape[0])
    raise Invalid(f"a constant with several elements cannot have the type '{type}'")


def as_dense(attr: ElementsAttr) -> DenseAttr:
    if isinstance(attr, DenseAttr):
        return attr
    size = element_size(attr.shaped.element)
    if isinstance(attr, ResourceAttr):
        if attr.blob.data is None or len(attr.blob.data) != size * attr.shaped.element_count:
            raise Invalid(f"the resource '{attr.blob.name}' is missing, or has the wrong size")
        return DenseAttr.from_bytes(attr.type, attr.blob.data)
    dense = densified(attr) if isinstance(attr, SparseElementsAttr) else None
    if dense is None:
        raise Invalid("LLVM IR has no constant for these elements")
    return dense


def raw_bytes(attr: Attribute, type: Type) -> bytes | None:
    """The memory of an array of plain numbers that are not all zero; None for other constants."""
    element = type
    while isinstance(element, llvm.ArrayType):
        element = element.element
    if not isinstance(attr, ElementsAttr) or bit_width(element) not in (8, 16, 32, 64):
        return None
    dense = as_dense(attr)
    count = math.prod(llvm.flattened(type)[0])
    if dense.shaped.element is not element or dense.shaped.element_count != count:
        return None
    return None if llvm.is_zero(dense) else dense.data * (count if dense.is_splat else 1)


class Constants:
    def __init__(self, types: TypeNames) -> None:
        self.types = types

    def aggregate(self, type: Type, items: list[str]) -> str:
        typed = [f"{self.types(t)} {item}" for t, item in zip(members(type), items, strict=True)]
        if isinstance(type, llvm.StructType):
            return braced(type, typed)
        return f"<{', '.join(typed)}>" if isinstance(type, VectorType) else f"[{', '.join(typed)}]"

    def text(self, attr: Attribute, type: Type) -> str:
        """Without the type in front."""
        if attr in _KEYWORDS:
            return _KEYWORDS[attr]
        if isinstance(attr, SymbolRefAttr):
            return identifier("@", attr.root)
        if isinstance(attr, llvm.DsoLocalAttr):
            return "dso_local_equivalent " + identifier("@", attr.function)
        if isinstance(attr, StringAttr):
            return "c" + string(attr.value)
        if isinstance(attr, ElementsAttr):
            return self._elements(as_dense(attr), type)
        if isinstance(attr, ArrayAttr):
            if len(attr.items) != len(members(type)):
                raise Invalid(f"the constant has the wrong number of elements for '{type}'")
            pairs = zip(attr.items, members(type), strict=True)
            return self.aggregate(type, [self.text(item, member) for item, member in pairs])
        if llvm.is_zero(attr):
            return zero(type)
        return self._splat(type, [self._number(attr, llvm.flattened(type)[1])])

    def _number(self, attr: Attribute, type: Type) -> int:
        if isinstance(attr, IntegerAttr) and isinstance(type, IntegerType):
            return attr.value
        if not isinstance(attr, FloatAttr):
            raise Invalid(f"LLVM IR has no constant of type '{type}' for {attr}")
        other_float = isinstance(type, FloatType) and type is not attr.type
        return FloatAttr.get(attr.value, type).bits if other_float else attr.bits

    def _elements(self, attr: DenseAttr, type: Type) -> str:
        sizes, element = llvm.flattened(type)
        if llvm.is_zero(attr):
            return zero(type)
        given = scalar_type(attr.shaped.element)
        part = members(element)[0] if isinstance(element, llvm.StructType) else element
        if FloatType in (given.__class__, part.__class__) and bit_width(given) != bit_width(part):
            raise Invalid(f"elements of type '{given}' cannot make a constant of type '{type}'")
        if attr.is_splat:
            return self._splat(type, attr.scalars())
        if math.prod(sizes) != attr.shaped.element_count:
            raise Invalid(f"the constant has the wrong number of elements for '{type}'")
        if isinstance(type, llvm.ArrayType) and type.element is i8 and bit_width(given) == 8:
            return "c" + string(attr.data)
        return self._nested(type, iter(attr.scalars()))

    def _splat(self, type: Type, scalars: list[int]) -> str:
        if isinstance(type, VectorType):
            return f"splat ({self.types(type.element)} {self._splat(type.element, scalars)})"
        if isinstance(type, llvm.ArrayType):
            return self.aggregate(type, [self._splat(type.element, scalars)] * type.count)
        return self._nested(type, iter(scalars))

    def _nested(self, type: Type, scalars: Iterator[int]) -> str:
        if not isinstance(type, (llvm.ArrayType, llvm.StructType, VectorType)):
            return scalar(next(scalars), type)
        if isinstance(type, llvm.StructType):
            parts = list(islice(scalars, len(type.fields)))
            return self.aggregate(type, list(map(scalar, parts, type.fields)))
        return self.aggregate(type, [self._nested(member, scalars) for member in members(type)])


Tree = str | list["Tree"]
"""A constant's text, or its members while they are being replaced."""


class Initializer:
    """Evaluates the region of a global to one constant expression."""

    def __init__(self, constants: Constants) -> None:
        self.constants = constants
        self.types = constants.types
        self.values: dict[Value, Tree] = {}

    def evaluate(self, block: Block) -> str:
        for op in block.body_ops:
            self.values[op.results[0]] = self._evaluate(op)
        result = block.terminator.operands[0]
        return self._text(self.values[result], result.type)

    def _text(self, tree: Tree, type: Type) -> str:
        if isinstance(tree, str):
            return tree
        return self.constants.aggregate(type, list(map(self._text, tree, members(type))))

    def _typed(self, value: Value) -> str:
        return f"{self.types(value.type)} {self._text(self.values[value], value.type)}"

    def _evaluate(self, op: Operation) -> Tree:
        type, attr = op.results[0].type, constant_of(op.results[0])
        if attr is not None:
            return self.constants.text(attr, type)
        if isinstance(op, llvm.InsertValue):
            container = self.values[op.container]
            shared = not op.container.has_one_use
            return self._insert(container, type, op.position, self.values[op.value], shared)
        if isinstance(op, llvm.GetElementPtr):
            indices = [self._typed(i) if isinstance(i, Value) else f"i32 {i}" for i in op.indices]
            parts = [self.types(op.elem_type), self._typed(op.base), *indices]
            return f"getelementptr ({', '.join(parts)})"
        opcode = op.info.short_name
        if opcode in ("ptrtoint", "inttoptr", "bitcast", "addrspacecast", "trunc"):
            return f"{opcode} ({self._typed(op.operands[0])} to {self.types(type)})"
        if opcode in ("add", "sub", "xor"):
            return f"{opcode} ({', '.join(map(self._typed, op.operands))})"
        raise op.error("cannot be part of a constant in LLVM IR")

    def _insert(
        self, tree: Tree, type: Type, position: tuple[int, ...], item: Tree, shared: bool
    ) -> Tree:
        """A chain of insertions fills in one list, so that a long array takes linear time."""
        if not position:
            return item
        if isinstance(tree, list):
            items = tree.copy() if shared else tree
        elif tree in ("undef", "poison", "zeroinitializer"):
            items = [zero(member) if tree[0] == "z" else tree for member in members(type)]
        else:
            raise Invalid("an initializer can only insert into an undef, poison or zero value")
        inner = llvm.member_type(type, position[:1])
        items[position[0]] = self._insert(items[position[0]], inner, position[1:], item, True)
        return items
