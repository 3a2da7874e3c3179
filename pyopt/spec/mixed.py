"""Lists that mix constants and values, such as `[0, %i, 4]`, and reading constants from values."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Final

from pyopt.ir.attribute import Attribute
from pyopt.ir.attributes import IntegerAttr
from pyopt.ir.core import Operation, Value
from pyopt.ir.elements import DenseAttr
from pyopt.ir.shaped import DYNAMIC
from pyopt.ir.traits import CONSTANT_LIKE
from pyopt.spec.declaration import declaration_of
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser
    from pyopt.printer.printer import Printer

Mixed = Value | int


def constant_of(value: Value) -> Attribute | None:
    """The attribute that a constant op gives."""
    op = value.producer
    if op is None or not op.info.traits & CONSTANT_LIKE:
        return None
    found = op.attrs.get("value")
    if found is None:
        declared = declaration_of(op.info).members["constant_value"]
        found = declared(op)
    return found


def constant_int(value: Mixed) -> int | None:
    """The signed value of an integer or index constant."""
    if isinstance(value, int):
        return value
    attr = constant_of(value)
    return attr.signed if isinstance(attr, IntegerAttr) else None


def scalar_or_splat(attr: Attribute | None) -> Attribute | None:
    """The element of a splat; None for other elements; any other attribute itself."""
    if isinstance(attr, DenseAttr):
        return attr.element(0) if attr.is_splat else None
    return attr


def merge_mixed(static: Sequence[int], dynamic: Sequence[Value]) -> list[Mixed]:
    """Puts a value in the place of each DYNAMIC."""
    if not dynamic:
        return list(static)
    values = iter(dynamic)
    return [next(values) if item == DYNAMIC else item for item in static]


def split_mixed(items: Iterable[Mixed]) -> tuple[list[Value], list[int]]:
    """(dynamic, static), as ops store them."""
    listed = list(items)
    dynamic = [item for item in listed if isinstance(item, Value)]
    return dynamic, [item if isinstance(item, int) else DYNAMIC for item in listed]


def parse_mixed_item(p: Parser) -> Mixed:
    if p.peek("%"):
        return p.operand()
    start = p.position
    number = p.optional_integer()
    if number is None:
        raise p.op_error("expected SSA value or integer")
    if number.bit_length() > 63:  # which leaves out DYNAMIC, the mark of a value
        raise p.op_error("integer value too large", start)
    return number


def format_mixed(p: Printer, items: Iterable[Mixed]) -> str:
    return ", ".join([p.name(item) if isinstance(item, Value) else str(item) for item in items])


def _parse_mixed_list(p: Parser) -> tuple[Any, ...]:
    return split_mixed(p.delimited("[", lambda: parse_mixed_item(p), "]", "in dynamic index list"))


def _print_mixed_list(p: Printer, op: Operation, dynamic: list[Value], static: Any) -> None:
    p.write(f"[{format_mixed(p, merge_mixed(static, dynamic))}]")


MIXED_LIST: Final = Directive(_parse_mixed_list, _print_mixed_list)
"""With `mixed = MIXED_LIST` in the class: `mixed{offsets, static_offsets}`."""
