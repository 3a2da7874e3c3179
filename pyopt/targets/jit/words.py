"""Python numbers as the 64-bit words that a Program takes and gives."""

from __future__ import annotations

from pyopt.ir import FloatType, IndexType, IntegerType, Type, to_signed, to_unsigned


def from_word(word: int, type: Type) -> int | float:
    """i1 gives a bool, and a signless integer reads as signed."""
    if isinstance(type, FloatType):
        return type.semantics.decode(to_unsigned(word, type.width))
    assert isinstance(type, (IntegerType, IndexType))
    if type.width == 1:
        return bool(word & 1)
    unsigned = isinstance(type, IntegerType) and type.is_unsigned
    return to_unsigned(word, type.width) if unsigned else to_signed(word, type.width)
