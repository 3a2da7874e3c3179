"""Prints an op as the last one with its signature was printed, changing only the operands' names.

So an op's syntax, or its `print` hook, runs about once for each signature. A hook of an op that shows
no region must therefore read nothing but the op's own attributes and types.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Final, final

from pyopt.ir.core import Operation
from pyopt.ir.traits import SYMBOL
from pyopt.spec.declaration import RAW_PROPERTIES
from pyopt.spec.signatures import Signature, signature_of

if TYPE_CHECKING:
    from pyopt.printer.printer import Printer

_CUT: Final = chr(0xD801)  # no input decodes to this surrogate


@final
class Template:
    """`texts`, with the name of operand `operands[n]` after text `n`."""

    def __init__(self, printer: object, is_short: bool, text: str) -> None:
        self.printer = printer
        self.is_short = is_short  # without the dialect's prefix
        parts = text.split(_CUT)
        self.texts = parts[::2]
        self.operands = [int(part) for part in parts[1::2]]


def write_by_template(p: Printer, op: Operation) -> None:
    if op.info.traits & SYMBOL:
        p.unnamed_operation(op)
        return
    signature = signature_of(op)
    is_short = op.info.dialect == p.default_dialect
    template = _recorded(p, signature, is_short)
    if template is None:
        # Recording costs more than printing, so it waits for a signature's second op.
        if signature.template is not None:
            template = _record(p, op, is_short)
        signature.template = template or p.identity
        if template is None:
            p.unnamed_operation(op)
            return
    pieces, texts = p.pieces, template.texts
    pieces.append(texts[0])
    for number, position in enumerate(template.operands):
        pieces.append(p.name(op.operands[position]))
        pieces.append(texts[number + 1])


def write_part_by_template(
    p: Printer, op: Operation, write: Callable[[Printer, Operation], None]
) -> None:
    """For an op that shows regions: one part of it, which only its attributes and types decide."""
    signature = signature_of(op)
    template = _recorded(p, signature, False)
    if template is None:
        start = len(p.pieces)
        write(p, op)
        signature.template = Template(p.identity, False, "".join(p.pieces[start:]))
    else:
        p.write(template.texts[0])


def _recorded(p: Printer, signature: Signature, is_short: bool) -> Template | None:
    template: object = signature.template
    if isinstance(template, Template) and template.printer is p.identity:
        return template if template.is_short == is_short else None
    return None


def _record(p: Printer, op: Operation, is_short: bool) -> Template | None:
    if len(set(op.operands)) < len(op.operands) or RAW_PROPERTIES in op.attrs:
        return None
    names = [value.printed_name for value in op.operands]
    for position, value in enumerate(op.operands):
        value.printed_name = f"{_CUT}{position}{_CUT}"
    start = len(p.pieces)
    p.unnamed_operation(op)
    text = "".join(p.pieces[start:])
    del p.pieces[start:]
    for position, value in enumerate(op.operands):
        value.printed_name = names[position]
    return None if "\n" in text else Template(p.identity, is_short, text)
