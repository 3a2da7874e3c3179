"""Affine maps and integer sets."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Final

from pyopt.ir.affine_expr import (
    CONSTANT,
    DIM,
    AffineExpr,
    affine_constant,
    affine_dim,
    affine_symbol,
)
from pyopt.ir.attribute import Attribute, Formatter


def affine_dims(count: int, start: int = 0) -> list[AffineExpr]:
    return [affine_dim(start + position) for position in range(count)]


def affine_symbols(count: int, start: int = 0) -> list[AffineExpr]:
    return [affine_symbol(start + position) for position in range(count)]


def _format_inputs(dim_count: int, symbol_count: int) -> str:
    dims = ", ".join([f"d{position}" for position in range(dim_count)])
    symbols = ", ".join([f"s{position}" for position in range(symbol_count)])
    return f"({dims})[{symbols}]" if symbols else f"({dims})"


def _operators(expr: AffineExpr) -> str:
    """The shape of its tree: `(a + b) + c` and `a + (b + c)` are printed alike."""
    return f"{expr.kind}{_operators(expr.lhs)}{_operators(expr.rhs)}" if expr.is_binary else "."


class AffineMap(Attribute):
    def __init__(self, dim_count: int, symbol_count: int, results: tuple[AffineExpr, ...]) -> None:
        self.dim_count = dim_count
        self.symbol_count = symbol_count
        self.input_count = dim_count + symbol_count
        self.results = results
        self.is_identity = len(results) == dim_count and list(results) == affine_dims(dim_count)

    @staticmethod
    def get(dim_count: int, symbol_count: int, results: Iterable[AffineExpr]) -> AffineMap:
        key = (dim_count, symbol_count, tuple(results))
        return _MAPS.get(key) or _MAPS.setdefault(key, AffineMap(dim_count, symbol_count, key[2]))

    @staticmethod
    def identity(rank: int) -> AffineMap:
        known = _IDENTITIES.get(rank)
        return known or _IDENTITIES.setdefault(rank, AffineMap.get(rank, 0, affine_dims(rank)))

    @staticmethod
    def constant(*values: int) -> AffineMap:
        return AffineMap.get(0, 0, [affine_constant(value) for value in values])

    @staticmethod
    def selecting(dim_count: int, positions: Iterable[int]) -> AffineMap:
        """selecting(3, [2, 0]) is (d0, d1, d2) -> (d2, d0)."""
        return AffineMap.get(dim_count, 0, [affine_dim(position) for position in positions])

    @staticmethod
    def minor_identity(dim_count: int, result_count: int) -> AffineMap:
        """The last `result_count` dimensions."""
        return AffineMap.selecting(dim_count, range(dim_count - result_count, dim_count))

    @property
    def single_constant(self) -> int | None:
        if len(self.results) == 1 and self.results[0].kind == CONSTANT:
            return self.results[0].value
        return None

    @property
    def is_permutation(self) -> bool:
        return len(self.results) == self.dim_count and self.is_projected_permutation()

    def is_projected_permutation(self, allow_zeros: bool = False) -> bool:
        """Whether each result is a different dimension (or, if allowed, the constant 0)."""
        if self.symbol_count or len(self.results) > self.dim_count:
            return False
        seen = 0
        for result in self.results:
            if result.kind == DIM and not seen >> result.value & 1:
                seen |= 1 << result.value
            elif not (allow_zeros and result is affine_constant(0)):
                return False
        return True

    def with_results(self, results: Iterable[AffineExpr]) -> AffineMap:
        return AffineMap.get(self.dim_count, self.symbol_count, results)

    def substitute(
        self,
        dims: Sequence[AffineExpr],
        symbols: Sequence[AffineExpr],
        dim_count: int,
        symbol_count: int,
    ) -> AffineMap:
        results = [result.substitute(dims, symbols) for result in self.results]
        return AffineMap.get(dim_count, symbol_count, results)

    def compose(self, inner: AffineMap) -> AffineMap:
        """self(inner(dims)), with the symbols of `self` first."""
        shifted = affine_symbols(inner.symbol_count, self.symbol_count)
        dims = [result.substitute((), shifted) for result in inner.results]
        return self.substitute(dims, (), inner.dim_count, self.symbol_count + inner.symbol_count)

    def inverse(self) -> AffineMap | None:
        """Maps the results back to each dimension's first plain occurrence, if all have one."""
        dims = affine_dims(self.dim_count)
        if any(dim not in self.results for dim in dims):
            return None
        return AffineMap.selecting(len(self.results), [self.results.index(dim) for dim in dims])

    def evaluate(self, inputs: Sequence[int]) -> list[int] | None:
        """The results for these dimensions and symbols; None if one is undefined or overflows."""
        if all(result.kind == DIM for result in self.results):
            return [inputs[result.value] for result in self.results]
        leaves = [affine_constant(value) for value in inputs]
        dims, symbols = leaves[: self.dim_count], leaves[self.dim_count :]
        results = [result.substitute(dims, symbols) for result in self.results]
        if any(result.kind != CONSTANT for result in results):
            return None
        return [result.value for result in results]

    def format_bare(self) -> str:
        results = ", ".join([result.format() for result in self.results])
        return f"{_format_inputs(self.dim_count, self.symbol_count)} -> ({results})"

    def format(self, f: Formatter) -> str:
        return f"affine_map<{self.format_bare()}>"

    def alias_prefix(self) -> str:
        return "map"

    def unprinted(self) -> str:
        return "".join([_operators(result) for result in self.results])


class IntegerSet(Attribute):
    """The points where each result of `map` is >= 0, or == 0 where `equalities` says so."""

    def __init__(self, map: AffineMap, equalities: tuple[bool, ...]) -> None:
        self.map = map
        self.equalities = equalities

    @staticmethod
    def get(map: AffineMap, equalities: Iterable[bool]) -> IntegerSet:
        key = (map, tuple(equalities))
        return _SETS.get(key) or _SETS.setdefault(key, IntegerSet(map, key[1]))

    def format(self, f: Formatter) -> str:
        constraints = [
            f"{result.format()} {'==' if self.equalities[i] else '>='} 0"
            for i, result in enumerate(self.map.results)
        ]
        inputs = _format_inputs(self.map.dim_count, self.map.symbol_count)
        return f"affine_set<{inputs} : ({', '.join(constraints)})>"

    def alias_prefix(self) -> str:
        return "set"

    def unprinted(self) -> str:
        return self.map.unprinted()


_IDENTITIES: Final[dict[int, AffineMap]] = {}
_MAPS: Final[dict[object, AffineMap]] = {}
_SETS: Final[dict[object, IntegerSet]] = {}
