from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from pyopt.ir import FloatType, IndexType, IntegerType, IRError, Type
from pyopt.spec.kinds import ArrayOf
from pyopt.spec.parametric import EnumAttr, EnumKind

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser


class VectorEnum(EnumAttr):
    definition: ClassVar[str]
    """What mlir-opt's messages call the attribute."""

    @classmethod
    def parse_case(cls, p: Parser) -> str:
        try:
            return super().parse_case(p)
        except IRError as error:
            parameter = f"parameter 'value' which is to be a `{cls.enum_name}`"
            raise error.then(p.op_error(f"failed to parse {cls.definition} {parameter}")) from None


class CombiningKind(VectorEnum, name="vector.kind"):
    cases = (
        *("add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi", "maxnumf"),
        *("and", "or", "xor", "maximumf", "minimumf"),
    )
    enum_name = "::mlir::vector::CombiningKind"
    definition = "Vector_CombiningKindAttr"


class IteratorType(VectorEnum, name="vector.iterator_type"):
    cases = ("parallel", "reduction")
    enum_name = "::mlir::vector::IteratorType"
    definition = "Vector_IteratorTypeEnum"


class Punctuation(VectorEnum, name="vector.punctuation"):
    cases = ("no_punctuation", "newline", "comma", "open", "close")
    enum_name = "::mlir::vector::PrintPunctuation"
    definition = "Vector_PrintPunctuation"


COMBINING_KIND = EnumKind(
    CombiningKind, "Kind of combining function for contractions and reductions"
)
ITERATOR_TYPES = ArrayOf(EnumKind(IteratorType, ""), "Iterator type should be an enum.")
PUNCTUATION = EnumKind(Punctuation, "Punctuation for separating vectors or vector elements")


def can_combine(kind: str, element: Type) -> bool:
    if isinstance(element, FloatType):
        return kind in ("add", "mul") or kind.endswith("f")
    return isinstance(element, (IntegerType, IndexType)) and not kind.endswith("f")
