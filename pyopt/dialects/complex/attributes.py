from __future__ import annotations

import re
from typing import TYPE_CHECKING, Self

from pyopt.ir import ComplexType, FloatAttr, FloatType, Formatter, Type, f64
from pyopt.spec.parametric import DialectAttr

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser


class Number(DialectAttr, name="complex.number"):
    """`#complex.number<:f64 1.0, 0.0>`"""

    real: FloatAttr
    imaginary: FloatAttr

    @property
    def type(self) -> Type:
        return ComplexType.get(self.real.type)

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position
        p.expect("<")
        element = p.colon_type()
        if not isinstance(element, FloatType):
            raise p.error("element type of the complex attribute must be float like type.", start)
        real = _parse_part(p, element)
        p.expect(",")
        imaginary = _parse_part(p, element)
        p.expect(">")
        return cls(real, imaginary)

    def format_body(self, f: Formatter) -> str:
        parts = f"{self.real.literal(f)}, {self.imaginary.literal(f)}"
        return f"<:{f.text(self.real.type)} {parts}>"

    def format(self, f: Formatter) -> str:
        return f"{super().format(f)} : {f.text(self.type)}"


def _parse_part(p: Parser, element: FloatType) -> FloatAttr:
    start = p.position
    # An infinity or a NaN prints as its bits, in as many digits as the element needs.
    bits = re.compile("0x([0-9A-Fa-f]+)").match(p.text, start)
    part = p.attribute_of_type(element if bits and len(bits[1]) * 4 == element.width else f64)
    if not isinstance(part, FloatAttr):
        raise p.error("expected floating point literal", start)
    return FloatAttr.get(part.value, element)
