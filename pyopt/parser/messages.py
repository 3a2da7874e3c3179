"""mlir-opt's wording for each syntax error, by (rule in mlir.lark, the part that was expected)."""

from __future__ import annotations

from collections.abc import Callable
from typing import Final

from pyopt.ir.diagnostics import IRError
from pyopt.parser.driver import Message
from pyopt.parser.scanner import Scanner


def _here(message: str) -> Callable[[Scanner], IRError]:
    """An error at the offending token, where the default is the end of the token before."""
    return lambda p: p.error(message)


def _missing_operand(p: Scanner) -> IRError:
    if p.peek("+") or p.peek("*"):
        return p.error("missing left operand of binary operator")
    return p.error("expected affine expression")


def _empty_group(p: Scanner) -> IRError:
    return p.error("no expression inside parentheses") if p.peek(")") else _missing_operand(p)


def _brackets(rule: str, opener: str, closer: str, context: str) -> dict[tuple[str, str], Message]:
    return {(rule, token): f"expected '{token}' {context}" for token in (opener, closer)}


def _other_structure(token: str, message: str) -> Callable[[Scanner], IRError]:
    """`token` tells a map from a set."""
    return lambda p: p.error(message) if p.peek(token) else p.expected("expected '->' or ':'")


_RIGHT_OPERAND: Final = _here("missing right operand of binary operator")

MESSAGES: Final[dict[tuple[str, str], Message]] = {
    ("attribute_alias", "="): "expected '=' in attribute alias definition",
    ("type_alias", "="): "expected '=' in type alias definition",
    ("section_name", "BARE_ID"): _here("expected identifier key in file metadata dictionary"),
    ("metadata", "#-}"): "expected ',' or '#-}'",
    ("section", "}"): "expected ',' or '}'",
    ("group_name", "BARE_ID"): _here("expected identifier key for 'resource' entry"),
    ("resource_group", "}"): "expected ',' or '}'",
    ("resource_name", ""): lambda p: p.error(
        "expected identifier key for "
        + ("'resource'" if p.resource_section == "dialect_resources" else "'external_resources'")
        + " entry"
    ),
    ("resource", ""): _here("expected string value"),
    # Types
    ("type", ""): "expected non-function type",
    ("plain_type", ""): "expected non-function type",
    ("function_type", ""): "expected non-function type",
    ("function_type", "->"): "expected '->' in function type",
    **_brackets("complex_type", "<", ">", "in complex type"),
    **_brackets("tuple_type", "<", ">", "in tuple type"),
    **_brackets("vector_type", "<", ">", "in vector type"),
    **_brackets("tensor_type", "<", ">", "in tensor type"),
    ("memref_type", "<"): "expected '<' in memref type",
    ("memref_type", ">"): "expected ',' or '>' in memref type",
    ("memref_type", "attribute"): lambda p: p.expected(
        "expected list element" if p.peek(">") else "expected attribute value"
    ),
    ("shape", "_X"): "expected 'x' in dimension list",
    ("vector_shape", "_X"): "expected 'x' in dimension list",
    ("scalable_size", "INTEGER_SIZE"): "invalid dimension",
    ("scalable_size", "]"): "missing ']' closing scalable dimension",
    # Attributes
    ("attribute", ""): "expected attribute value",
    ("literal", ""): "expected attribute value",
    ("number", "NUMBER"): "expected constant integer or floating point value",
    ("scalar_number", "NUMBER"): _here("expected integer or floating point literal"),
    ("array", "]"): "expected ',' or ']'",
    ("dictionary", "{"): "expected '{' in attribute dictionary",
    ("dictionary", "}"): "expected '}' in attribute dictionary",
    ("entry_name", ""): "expected attribute name",
    ("symbol_reference", "SYMBOL_ID"): _here("expected nested symbol reference identifier"),
    ("strided_layout", "<"): "expected '<' after 'strided'",
    ("strided_layout", ">"): lambda p: p.expected(
        "expected ','" if p.text[p.token_end - 1] == "]" else "expected '>'"
    ),
    ("stride", "STRIDE"): "expected a 64-bit signed integer or '?'",
    ("offset", "offset"): "expected 'offset' after comma",
    ("offset", ":"): "expected ':' after 'offset'",
    ("distinct", "["): "expected '[' after 'distinct'",
    ("distinct", "]"): "expected ']' to close distinct ID",
    ("distinct", "<"): "expected '<' after distinct ID",
    ("distinct", ">"): "expected '>' to close distinct attribute",
    ("distinct", "in attribute"): "expected attribute",
    ("distinct_id", "NUMBER"): "expected distinct ID",
    ("dense", "<"): "expected '<' after 'dense'",
    ("sparse", "<"): "Expected '<' after 'sparse'",
    ("dense_resource", "<"): "expected '<' after 'dense_resource'",
    ("dense_resource", ""): "expected identifier key for 'resource' entry",
    ("elements", ""): _here("expected element literal of primitive type"),
    ("scalar", ""): _here("expected element literal of primitive type"),
    ("complex_scalar", ","): "expected ',' between complex elements",
    ("complex_scalar", ")"): "expected ')' after complex elements",
    ("dense_array", "<"): "expected '<' after 'array'",
    ("array_element", "in type"): "expected an integer or floating point type",
    ("_array_values", ""): "expected ':' after dense array type",
    ("_array_values", ">"): "expected '>' to close an array attribute",
    ("array_value", ""): _here("expected integer literal"),
    # Affine maps and sets
    **_brackets("affine_map", "<", ">", "in affine map"),
    **_brackets("affine_set", "<", ">", "in integer set"),
    ("affine_map", "->"): _other_structure(":", "expected AffineMap, but got IntegerSet"),
    ("affine_set", ":"): _other_structure("->", "expected IntegerSet, but got AffineMap"),
    **_brackets("dimension_names", "(", ")", "in dimensional identifier list"),
    **_brackets("symbol_names", "[", "]", "in symbol list"),
    ("dimension_names", "BARE_ID"): "expected bare identifier",
    ("symbol_names", "BARE_ID"): "expected bare identifier",
    **_brackets("affine_range", "(", ")", "in affine map range"),
    **_brackets("affine_subscripts", "[", "]", "in affine map"),
    **_brackets("affine_constraints", "(", ")", "in integer set constraint list"),
    ("affine_constraint", "COMPARISON"): _here(
        "expected '== affine-expr' or '>= affine-expr' at end of affine constraint"
    ),
    ("affine_operand", ""): _missing_operand,
    ("affine_operand", "in affine_operand"): "missing operand of negation",
    ("affine_operand", "("): "expected '(' at start of SSA symbol",
    ("affine_operand", "VALUE_USE"): "expected ssa identifier",
    ("affine_operand", ")"): "expected ')' at end of SSA symbol",
    ("affine_group", "affine_sum"): _empty_group,
    ("right_product", "affine_product"): _RIGHT_OPERAND,
    ("right_operand", "affine_operand"): _RIGHT_OPERAND,
    # Locations
    **_brackets("location_attr", "(", ")", "in inline location"),
    ("location", ""): "expected location instance",
    ("line", "INTEGER"): "expected integer line number in FileLineColRange",
    ("column", "INTEGER"): "expected integer column number in FileLineColRange",
    ("file_position", ":"): "expected either integer or `:` post `to` in FileLineColRange",
    ("child_location", ")"): "expected ')' after child location of NameLoc",
    **_brackets("call_site", "(", ")", "in callsite location"),
    ("call_site", "at"): "expected 'at' in callsite location",
    **_brackets("fused", "[", "]", "in fused location"),
    ("fused", ">"): "expected '>' after fused location metadata",
}
