"""Affine expressions, maps and sets."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyopt.ir.affine_expr import (
    OPERATOR_NAMES,
    AffineExpr,
    affine_binary,
    affine_constant,
    affine_dim,
    affine_symbol,
)
from pyopt.ir.affine_map import AffineMap, IntegerSet
from pyopt.ir.limits import MAX_NESTING
from pyopt.parser.driver import Token
from pyopt.parser.scanner import integer_value

if TYPE_CHECKING:
    from pyopt.parser.attribute_parser import AttributeParser


class AffineScope:
    """The names that an expression may use. In subscripts they are SSA values, declared by use."""

    def __init__(self, takes_values: bool) -> None:
        self.takes_values = takes_values
        self.names: dict[str, AffineExpr] = {}
        self.dims: list[Token] = []
        self.symbols: list[Token] = []

    def declare(self, name: Token, is_symbol: bool) -> AffineExpr:
        declared = self.symbols if is_symbol else self.dims
        expr = affine_symbol(len(declared)) if is_symbol else affine_dim(len(declared))
        declared.append(name)
        self.names[name.text] = expr
        return expr

    def map(self, results: list[AffineExpr]) -> AffineMap:
        return AffineMap.get(len(self.dims), len(self.symbols), results)


def affine_inputs(p: AttributeParser, parts: list[Any], start: int) -> AffineScope:
    scope = p.affine_scope = AffineScope(False)
    for is_symbol, names in ((False, parts[0]), (True, parts[1] or [])):
        for name in names:
            if name.text in scope.names:
                raise p.error(f"redefinition of identifier '{name.text}'", name.position)
            scope.declare(name, is_symbol)
    return scope


def affine_map(p: AttributeParser, parts: list[Any], start: int) -> AffineMap:
    scope: AffineScope = parts[0]
    return scope.map(parts[1])


def affine_set(p: AttributeParser, parts: list[Any], start: int) -> IntegerSet:
    scope: AffineScope = parts[0]
    constraints = parts[1] or [(affine_constant(0), True)]
    map = scope.map([expr for expr, _ in constraints])
    return IntegerSet.get(map, [is_equality for _, is_equality in constraints])


def affine_constraint(p: AttributeParser, parts: list[Any], start: int) -> tuple[AffineExpr, bool]:
    left, comparison, right = parts
    return right - left if comparison.text[0] == "<" else left - right, comparison.text[0] == "="


def affine_sum(p: AttributeParser, parts: list[Any], start: int) -> AffineExpr:
    total: AffineExpr = parts[0]
    for index in range(1, len(parts), 2):
        operator: Token = parts[index]
        term: AffineExpr = parts[index + 1]
        if operator.text == "*":
            if total.dims and term.dims:
                raise _not_affine(p, "at least one of the multiply operands", operator)
        elif term.dims and operator.text.isalpha():
            raise _not_affine(p, f"right operand of {operator.text}", operator)
        if operator.text == "-":
            total = total - term
        else:
            total = affine_binary(OPERATOR_NAMES.index(operator.text), total, term)
        if total.depth > MAX_NESTING:
            raise p.too_deep(operator.position)
    return total


def affine_product(p: AttributeParser, parts: list[Any], start: int) -> AffineExpr:
    return affine_sum(p, parts, start)


def _not_affine(p: AttributeParser, subject: str, operator: Token) -> Exception:
    message = f"non-affine expression: {subject} has to be either a constant or symbolic"
    return p.error(message, operator.position)


def affine_negation(p: AttributeParser, parts: list[Any], start: int) -> AffineExpr:
    operand: AffineExpr = parts[0]
    return -operand


def affine_integer(p: AttributeParser, parts: list[Any], start: int) -> AffineExpr:
    value = integer_value(parts[0].text)
    is_lowest = value == 1 << 63 and p.text[start - 1] == "-"  # as the printer writes -2^63
    if value.bit_length() > 63 and not is_lowest:
        raise p.error("constant too large for index", start)
    return affine_constant(value)


def affine_name(p: AttributeParser, parts: list[Any], start: int) -> AffineExpr:
    expr = p.affine_scope.names.get(parts[0].text)
    if expr is None:
        raise p.error("use of undeclared identifier", start)
    return expr


def _value(p: AttributeParser, name: Token, is_symbol: bool) -> AffineExpr:
    scope = p.affine_scope
    if not scope.takes_values:
        raise p.error("unexpected ssa identifier", name.position)
    return scope.names.get(name.text) or scope.declare(name, is_symbol)


def value_as_dimension(p: AttributeParser, parts: list[Any], start: int) -> AffineExpr:
    return _value(p, parts[0], False)


def value_as_symbol(p: AttributeParser, parts: list[Any], start: int) -> AffineExpr:
    return _value(p, parts[0], True)
