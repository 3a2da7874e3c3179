from pyopt.ir import Attribute, Operation
from pyopt.spec.kinds import ArrayOf
from pyopt.spec.parametric import EnumAttr, EnumKind

PARALLEL = "parallel"
REDUCTION = "reduction"
MEMOIZED_MAPS = "linalg.memoized_indexing_maps"
"""Where the generic form of a named op shows the maps that its name implies."""


class IteratorType(EnumAttr, name="linalg.iterator_type"):
    cases = (PARALLEL, REDUCTION)
    enum_name = "::mlir::utils::IteratorType"


class TypeFn(EnumAttr, name="linalg.type_fn"):
    cases = ("cast_signed", "cast_unsigned")
    enum_name = "::mlir::linalg::TypeFn"


class UnaryFn(EnumAttr, name="linalg.unary_fn"):
    cases = (
        *("exp", "log", "abs", "ceil", "floor", "negf", "reciprocal"),
        *("round", "sqrt", "rsqrt", "square", "tanh", "erf"),
    )
    enum_name = "::mlir::linalg::UnaryFn"


class BinaryFn(EnumAttr, name="linalg.binary_fn"):
    cases = (
        *("add", "sub", "mul", "div", "div_unsigned"),
        *("max_signed", "min_signed", "max_unsigned", "min_unsigned", "powf"),
    )
    enum_name = "::mlir::linalg::BinaryFn"


class TernaryFn(EnumAttr, name="linalg.ternary_fn"):
    cases = ("select",)
    enum_name = "::mlir::linalg::TernaryFn"


class ElementwiseKind(EnumAttr, name="linalg.elementwise_kind"):
    cases = (*UnaryFn.cases, *BinaryFn.cases, *TernaryFn.cases)
    enum_name = "::mlir::linalg::ElementwiseKind"


def _enum_kind(cls: type[EnumAttr]) -> EnumKind:
    numbers = ", ".join(map(str, range(len(cls.cases))))
    return EnumKind(cls, f"allowed 32-bit signless integer cases: {numbers}")


TYPE_FN = _enum_kind(TypeFn)
ELEMENTWISE_KIND = _enum_kind(ElementwiseKind)
ITERATOR_LIST = ArrayOf(_enum_kind(IteratorType), "Iterator type should be an enum.")


def function_arity(function: str) -> int:
    return 1 if function in UnaryFn.cases else 2 if function in BinaryFn.cases else 3


def verify_attribute(op: Operation, name: str, attr: Attribute) -> None:
    if name != MEMOIZED_MAPS:
        raise op.plain_error(f"attribute '{name}' not supported by the linalg dialect")
