"""A map together with its operands, and where the ops of the dialect keep theirs."""

from __future__ import annotations

from typing import Final

from pyopt.ir.affine_expr import AffineExpr, affine_dim, affine_symbol
from pyopt.ir.affine_map import AffineMap, IntegerSet
from pyopt.ir.attribute import Attribute
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Operation, Value
from pyopt.ir.types import index
from pyopt.spec.declaration import segment_sizes

SYMBOL_IDENTITY: Final = AffineMap.get(0, 1, [affine_symbol(0)])


class Applied:
    """`map` applied to `operands`: its dimensions, then its symbols. Neither is changed in place."""

    def __init__(self, map: AffineMap, operands: list[Value]) -> None:
        self.map = map
        self.operands = operands

    @staticmethod
    def of(item: Applied | Value | int) -> Applied:
        """A constant, or a value as a symbol."""
        if isinstance(item, Applied):
            return item
        if isinstance(item, int):
            return Applied(AffineMap.constant(item), [])
        return Applied(SYMBOL_IDENTITY, [item])

    @staticmethod
    def joined(parts: list[Applied]) -> Applied:
        """All their results in one map, with each dimension and each symbol once."""
        dims: dict[Value, int] = {}
        symbols: dict[Value, int] = {}
        results: list[AffineExpr] = []
        for part in parts:
            new_dims = [affine_dim(dims.setdefault(value, len(dims))) for value in part.dims]
            new_symbols = [affine_symbol(symbols.setdefault(v, len(symbols))) for v in part.symbols]
            results += [result.substitute(new_dims, new_symbols) for result in part.map.results]
        return Applied(AffineMap.get(len(dims), len(symbols), results), list(dims) + list(symbols))

    @property
    def dims(self) -> list[Value]:
        return self.operands[: self.map.dim_count]

    @property
    def symbols(self) -> list[Value]:
        return self.operands[self.map.dim_count :]

    def with_results(self, results: list[AffineExpr]) -> Applied:
        return Applied(self.map.with_results(results), self.operands)

    def is_same(self, other: Applied) -> bool:
        return self.map is other.map and self.operands == other.operands


def map_of(op: Operation, key: str = "map") -> AffineMap:
    map = op.attrs[key]
    assert isinstance(map, AffineMap)
    return map


def condition_of(op: Operation) -> IntegerSet:
    condition = op.attrs["condition"]
    assert isinstance(condition, IntegerSet)
    return condition


def lower_bound_of(loop: Operation) -> Applied:
    """Of an affine.for or affine.parallel, whose operands start with those of the two bounds."""
    map = map_of(loop, "lowerBoundMap" if loop.info.name == "affine.for" else "lowerBoundsMap")
    return Applied(map, loop.operands[: map.input_count])


def upper_bound_of(loop: Operation) -> Applied:
    is_for = loop.info.name == "affine.for"
    start = map_of(loop, "lowerBoundMap" if is_for else "lowerBoundsMap").input_count
    map = map_of(loop, "upperBoundMap" if is_for else "upperBoundsMap")
    return Applied(map, loop.operands[start : start + map.input_count])


def step_of(loop: Operation) -> int:
    step = loop.attrs["step"]
    assert isinstance(step, IntegerAttr)
    return step.value


def inits_of(loop: Operation) -> list[Value]:
    return loop.operands[len(loop.operands) - len(loop.results) :]


_MAP_ATTRS: Final[dict[AffineMap, dict[str, Attribute]]] = {}
_LOOP_ATTRS: Final[dict[object, dict[str, Attribute]]] = {}


def map_attrs(map: AffineMap) -> dict[str, Attribute]:
    """The attributes of an op that has only a `map`, shared by all such ops."""
    attrs = _MAP_ATTRS.get(map)
    if attrs is None:
        attrs = _MAP_ATTRS[map] = {"map": map}
    return attrs


def loop_attrs(lower: AffineMap, upper: AffineMap, step: int, carried: int) -> dict[str, Attribute]:
    """Likewise for an affine.for."""
    key = (lower, upper, step, carried)
    attrs = _LOOP_ATTRS.get(key)
    if attrs is None:
        attrs = _LOOP_ATTRS[key] = {
            "lowerBoundMap": lower,
            "upperBoundMap": upper,
            "step": IntegerAttr.get(step, index),
            "operandSegmentSizes": segment_sizes([lower.input_count, upper.input_count, carried]),
        }
    return attrs


def set_range(loop: Operation, lower: Applied, upper: Applied, step: int) -> None:
    """Of an affine.for."""
    attrs = loop_attrs(lower.map, upper.map, step, len(loop.results))
    loop.attrs = attrs if len(loop.attrs) == len(attrs) else loop.attrs | attrs
    operands = lower.operands + upper.operands + inits_of(loop)
    if operands != loop.operands:
        loop.set_operands(operands)
