"""`#sparse_tensor.encoding`: the map from a tensor's dimensions to its levels, and their formats."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, Self

from pyopt.dialects.sparse_tensor.levels import (
    SINGLETON,
    STRUCTURED,
    LevelType,
    parse_level_type,
    verify_levels,
)
from pyopt.ir import (
    DYNAMIC,
    AffineExpr,
    AffineMap,
    Attribute,
    FloatAttr,
    Formatter,
    IntegerAttr,
    IntegerType,
    Type,
    affine_dim,
    affine_symbol,
    index,
)
from pyopt.ir.affine_expr import CONSTANT, DIM, FLOORDIV, MOD
from pyopt.ir.shaped import format_size
from pyopt.parser.actions.affine import AffineScope
from pyopt.spec.declaration import Invalid
from pyopt.spec.parametric import DialectAttr

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser

_WIDTHS = (0, 8, 16, 32, 64)
_WIDTH_KEYS = {"posWidth": ("pos_width", "position"), "crdWidth": ("crd_width", "index")}
_VALUE_KEYS = {"explicitVal": "explicit_value", "implicitVal": "implicit_value"}


class DimSlice(DialectAttr, name="sparse_tensor.slice"):
    """The part of a dimension that a slice shows. Each number may be DYNAMIC."""

    offset: int
    size: int
    stride: int

    @classmethod
    def parse(cls, p: Parser) -> Self:
        numbers = []
        for separator in "(,,":
            p.expect(separator)
            start = p.position
            number = p.optional_integer()
            if number is None:
                p.expect("?")
            elif number < 0:
                raise p.error("expect positive value or ? for slice offset/size/stride", start)
            numbers.append(DYNAMIC if number is None else number)
        p.expect(")")
        for name, number in ("size", numbers[1]), ("stride", numbers[2]):
            if number == 0:
                raise Invalid(f"expect positive value or ? for slice {name}")
        return cls(*numbers)

    def format_body(self, f: Formatter) -> str:
        return f"({', '.join(map(format_size, (self.offset, self.size, self.stride)))})"


@cache
def invert_dim_to_lvl(map: AffineMap) -> AffineMap | None:
    """(i, j) -> (i floordiv 2, j, i mod 2) gives (a, b, c) -> (a * 2 + c, b).

    None unless each dimension is one level, or is cut into a block and a place within it.
    """
    if map.symbol_count:
        return None
    dims: list[AffineExpr] = []
    for dim in range(map.dim_count):
        levels = [level for level, expr in enumerate(map.results) if expr.dims >> dim & 1]
        exprs = [map.results[level] for level in levels]
        if exprs == [affine_dim(dim)]:
            dims.append(affine_dim(levels[0]))
            continue
        if [expr.kind for expr in exprs] != [FLOORDIV, MOD]:
            return None
        size = exprs[0].rhs
        if any(expr.lhs.kind != DIM or expr.rhs is not size for expr in exprs):
            return None
        if size.kind != CONSTANT or size.value <= 0:
            return None
        dims.append(affine_dim(levels[0]) * size + affine_dim(levels[1]))
    if not all(expr.dims for expr in map.results):
        return None
    return AffineMap.get(len(map.results), 0, dims)


class Encoding(DialectAttr, name="sparse_tensor.encoding"):
    """Marks a tensor type as sparse. A width of 0 stands for `index`."""

    levels: tuple[LevelType, ...]
    dim_to_lvl: AffineMap
    pos_width: int = 0
    crd_width: int = 0
    explicit_value: Attribute | None = None
    implicit_value: Attribute | None = None
    slices: tuple[DimSlice, ...] = ()
    of_specifier: bool = False  # reads the same, but mlir-opt gives it an alias of its own

    @property
    def lvl_to_dim(self) -> AffineMap | None:
        """None if the map has symbols."""
        return invert_dim_to_lvl(self.dim_to_lvl)

    @property
    def pos_type(self) -> Type:
        return IntegerType.get(self.pos_width) if self.pos_width else index

    @property
    def crd_type(self) -> Type:
        return IntegerType.get(self.crd_width) if self.crd_width else index

    @property
    def aos_coo_start(self) -> int:
        """The level from which coordinates are interleaved in one array; the level rank if none."""
        for start, level in enumerate(self.levels[:-1]):
            below = self.levels[start + 1]
            if level.has_positions and below.format == SINGLETON and not below.soa:
                return start
        return len(self.levels)

    def lvl_shape(self, dim_shape: Sequence[int]) -> tuple[int, ...]:
        """The level sizes that are known from these dimension sizes."""
        sizes = []
        for expr in self.dim_to_lvl.results:
            size = dim_shape[expr.dims.bit_length() - 1] if expr.dims else DYNAMIC
            if expr.kind == MOD and expr.rhs.kind == CONSTANT:
                size = expr.rhs.value
            elif expr.kind == FLOORDIV and expr.rhs.kind == CONSTANT and size != DYNAMIC:
                size = -(-size // expr.rhs.value)
            elif expr.kind != DIM:
                size = DYNAMIC
            sizes.append(size)
        return tuple(sizes)

    def dim_shape(self, lvl_shape: Sequence[int]) -> tuple[int, ...]:
        sizes = [1] * self.dim_to_lvl.dim_count
        for expr, size in zip(self.dim_to_lvl.results, lvl_shape, strict=True):
            dim = expr.dims.bit_length() - 1
            sizes[dim] = DYNAMIC if DYNAMIC in (size, sizes[dim]) else sizes[dim] * size
        return tuple(sizes)

    def demapped(self) -> Encoding:
        """The same storage, with a dimension for each level."""
        slices = [self.slices[dim.value] for dim in self.dim_to_lvl.results if self.slices]
        return self.replace(dim_to_lvl=AffineMap.identity(len(self.levels)), slices=tuple(slices))

    def alias_prefix(self) -> str:
        return "sparse"

    def unprinted(self) -> str:
        return f"{self.of_specifier}{self.dim_to_lvl.unprinted()}"

    def format_body(self, f: Formatter) -> str:
        map = self.dim_to_lvl
        symbols = ", ".join([f"s{number}" for number in range(map.symbol_count)])
        dims = [f"d{number}" for number in range(map.dim_count)]
        if self.slices:
            dims = [f"{dim} : {f.text(part)}" for dim, part in zip(dims, self.slices, strict=True)]
        levels = [f"{e.format()} : {t}" for e, t in zip(map.results, self.levels, strict=True)]
        text = f"map = {symbols and f'[{symbols}]'}({', '.join(dims)}) -> ({', '.join(levels)})"
        for key, (field, _) in _WIDTH_KEYS.items():
            text += f", {key} = {getattr(self, field)}" if getattr(self, field) else ""
        for key, field in _VALUE_KEYS.items():
            text += f", {key} = {f.text(getattr(self, field))}" if getattr(self, field) else ""
        return f"<{{ {text} }}>"

    @classmethod
    def parse(cls, p: Parser) -> Self:
        fields: dict[str, Any] = {"levels": (), "dim_to_lvl": AffineMap.identity(0)}
        inverse = None
        p.expect("<")
        p.expect("{")
        while p.peek_keyword():
            key = p.keyword()
            if key != "map" and key not in _WIDTH_KEYS and key not in _VALUE_KEYS:
                raise Invalid(f"unexpected key: {key}")
            p.expect("=")
            if key == "map":
                reader = _MapReader(p)
                fields |= reader.read()
                inverse = reader.inverse
            else:
                fields |= _parse_setting(p, key)
            if not p.accept(","):
                break
        p.expect("}")
        p.expect(">")
        encoding = cls(**fields)
        encoding._verify(inverse)
        return encoding

    def _verify(self, stated_inverse: AffineMap | None) -> None:
        for width, noun in (self.pos_width, "position"), (self.crd_width, "coordinate"):
            if width not in _WIDTHS:
                raise Invalid(f"unexpected {noun} bitwidth: {width}")
        verify_levels(self.levels)
        map = self.dim_to_lvl
        if (
            self.levels
            and self.levels[-1].format == STRUCTURED
            and map.dim_count < len(self.levels)
        ):
            self._verify_structured_block()
        if not self.levels:
            raise Invalid("expected a non-empty array for lvlTypes")
        if self.lvl_to_dim is None and not map.symbol_count:
            raise Invalid("failed to infer lvlToDim from dimToLvl")
        if stated_inverse is not None and stated_inverse is not self.lvl_to_dim:
            raise Invalid("expected lvlToDim to be an inverse of dimToLvl")
        if map.dim_count > len(self.levels):
            raise Invalid(f"unexpected dimToLvl mapping from {map.dim_count} to {len(self.levels)}")
        if self.slices and len(self.slices) != map.dim_count:
            counts = f"{len(self.slices)} != {map.dim_count}"
            raise Invalid(f"dimension-rank mismatch between dimSlices and dimToLvl: {counts}")
        if self.slices and map.dim_count != len(self.levels):
            counts = f"{map.dim_count} != {len(self.levels)}"
            raise Invalid(f"dimSlices expected dimension-rank to match level-rank: {counts}")

    def _verify_structured_block(self) -> None:
        if self.lvl_to_dim is None:
            raise Invalid("expected 1xm block structure for n_out_of_m level")
        sizes = {expr.rhs.value for expr in self.dim_to_lvl.results if expr.kind == MOD}
        if len(sizes) > 1:
            raise Invalid("expected only one blocked level with the same coefficients")
        if sizes != {self.levels[-1].m}:
            raise Invalid(
                "expected coeffiencts of Affine expressions to be equal to m of n_out_of_m level"
            )

    def verify_encoding(self, shape: Sequence[int], element: Type) -> None:
        if not shape:
            raise Invalid("expected non-scalar sparse tensor")
        if self.dim_to_lvl.dim_count != len(shape):
            counts = f"{self.dim_to_lvl.dim_count} != {len(shape)}"
            raise Invalid(f"dimension-rank mismatch between encoding and tensor shape: {counts}")
        for noun, value in ("explicit", self.explicit_value), ("implicit", self.implicit_value):
            type = getattr(value, "type", element)
            if type is not element:
                between = "between encoding and tensor element type"
                raise Invalid(f"{noun} value type mismatch {between}: '{type}' != '{element}'")
        if self.implicit_value is not None and any(_number_parts(self.implicit_value)):
            raise Invalid("implicit value must be zero")


def _number_parts(attr: Attribute) -> list[float]:
    """The real numbers that make up a numeric attribute; none for another attribute."""
    if isinstance(attr, IntegerAttr | FloatAttr):
        return [attr.value]
    from pyopt.dialects.complex import Number

    return [attr.real.value, attr.imaginary.value] if isinstance(attr, Number) else []


def _parse_setting(p: Parser, key: str) -> dict[str, Any]:
    attr = p.attribute()
    if key in _VALUE_KEYS:
        if not _number_parts(attr):
            raise Invalid(f"expected a numeric value for {key}")
        return {_VALUE_KEYS[key]: attr}
    field, noun = _WIDTH_KEYS[key]
    if not isinstance(attr, IntegerAttr):
        raise Invalid(f"expected an integral {noun} bitwidth")
    return {field: attr.value}


class _MapReader:
    """`[s] {l0, l1} (i = l0 : slice, j = l1) -> (l0 = i : dense, l1 = j : compressed)`"""

    def __init__(self, p: Parser) -> None:
        self.p = p
        self.symbols: dict[str, AffineExpr] = {}
        self.dims: dict[str, AffineExpr] = {}
        self.declared_levels: dict[str, AffineExpr] = {}
        self.inverse_results: list[AffineExpr] = []
        self.slices: list[DimSlice] = []
        self.results: list[AffineExpr] = []
        self.inverse: AffineMap | None = None

    def read(self) -> dict[str, Any]:
        p = self.p
        if p.peek("["):
            p.delimited("[", lambda: self._declare(self.symbols), "]", "in symbol binding list")
        if p.peek("{"):
            levels = self.declared_levels
            p.delimited("{", lambda: self._declare(levels), "}", "in level declaration list")
        p.delimited("(", self._dimension, ")", "in dimension-specifier list")
        p.expect("->")
        types = p.delimited("(", self._level, ")", "in level-specifier list")
        if self.declared_levels and len(self.declared_levels) != len(types):
            raise p.error(
                "Level-rank mismatch between forward-declarations and specifiers. Declared"
                f" {len(self.declared_levels)} level-variables; but got {len(types)} level-specifiers."
            )
        if self.inverse_results:
            self.inverse = AffineMap.get(len(types), len(self.symbols), self.inverse_results)
        map = AffineMap.get(len(self.dims), len(self.symbols), self.results)
        return {"levels": tuple(types), "dim_to_lvl": map, "slices": tuple(self.slices)}

    def _name(self) -> str:
        if not self.p.peek_keyword():
            raise self.p.error("expected bare identifier")
        return self.p.keyword()

    def _declare(self, names: dict[str, AffineExpr]) -> None:
        start = self.p.position
        name = self._name()
        if name in self.symbols | self.dims | self.declared_levels:
            raise self.p.error(f"redefinition of identifier '{name}'", start)
        names[name] = (affine_symbol if names is self.symbols else affine_dim)(len(names))

    def _expression(self, names: dict[str, AffineExpr]) -> AffineExpr:
        self.p.affine_scope = AffineScope(False)
        self.p.affine_scope.names = self.symbols | names
        expr: AffineExpr = self.p.rule("affine_sum")
        return expr

    def _dimension(self) -> None:
        p = self.p
        self._declare(self.dims)
        if p.accept("="):
            self.inverse_results.append(self._expression(self.declared_levels))
        if p.accept(":"):
            start = p.position
            part = p.attribute()
            if not isinstance(part, DimSlice):
                raise p.error("expected SparseTensorDimSliceAttr", start)
            missing = len(self.dims) - 1 - len(self.slices)
            self.slices += [DimSlice(0, DYNAMIC, 1)] * missing + [part]
        elif self.slices:
            self.slices.append(DimSlice(0, DYNAMIC, 1))

    def _level(self) -> LevelType:
        p = self.p
        if self.declared_levels:
            start = p.position
            name = self._name()
            if name not in self.declared_levels:
                raise p.error(f"use of undeclared identifier '{name}'", start)
            p.expect("=")
            declared, bound = self.declared_levels[name].value, len(self.results)
            if declared != bound:
                raise p.error(
                    f"Level-variable ordering mismatch. The variable '{name}' was forward-declared as"
                    f" the {_ordinal(declared)} level; but is bound by the {_ordinal(bound)}"
                    " specification.",
                    start,
                )
        self.results.append(self._expression(self.dims))
        p.expect(":")
        return parse_level_type(p)


def _ordinal(number: int) -> str:
    return str(number) + {1: "st", 2: "nd"}.get(number, "th")
