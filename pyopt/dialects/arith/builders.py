"""Making arith ops from Python values."""

from pyopt.dialects import arith, ub
from pyopt.dialects.arith.casts import element_width
from pyopt.ir import (
    Attribute,
    DenseAttr,
    ElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Operation,
    ShapedType,
    Type,
    Value,
    element_type,
    f32,
    f64,
    i64,
    index,
    with_element,
)
from pyopt.ir.floats import IEEE
from pyopt.rewrite.folding import constant_attr
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed

REDUCTION_OPS: dict[str, type[Operation]] = {
    "addf": arith.AddF,
    "addi": arith.AddI,
    "andi": arith.AndI,
    "maximumf": arith.MaximumF,
    "maxnumf": arith.MaxNumF,
    "maxs": arith.MaxSI,
    "maxu": arith.MaxUI,
    "minimumf": arith.MinimumF,
    "minnumf": arith.MinNumF,
    "mins": arith.MinSI,
    "minu": arith.MinUI,
    "mulf": arith.MulF,
    "muli": arith.MulI,
    "ori": arith.OrI,
    "xori": arith.XOrI,
}
"""The op that combines two values, for each REDUCTION_KIND but `assign`."""
_REDUCTION_KINDS = {cls: kind for kind, cls in REDUCTION_OPS.items()}


def typed_reduction_kind(kind: str, type: Type) -> str:
    """The REDUCTION_KIND for a kind as vector and gpu spell it: `add` on floats is `addf`."""
    if kind.startswith(("min", "max")):
        return kind.removesuffix("i")
    return kind + ("f" if isinstance(element_type(type), FloatType) else "i")


def constant(b: Builder, number: int | float, type: Type = index) -> Value:
    """An integer, index or float constant; a splat if `type` is shaped."""
    return b.value(arith.Constant, value=constant_attr(number, type), result=type)


def as_value(b: Builder, item: Mixed, type: Type = index) -> Value:
    return constant(b, item, type) if isinstance(item, int) else item


def materialize_constant(b: Builder, attr: Attribute, type: Type) -> Value | None:
    """`arith.constant` or `ub.poison`; None if neither can hold `attr`."""
    if attr is ub.POISON:
        return b.value(ub.Poison, result=type)
    if not isinstance(attr, IntegerAttr | FloatAttr | ElementsAttr) or attr.type is not type:
        return None
    if isinstance(type, IntegerType) and not type.is_signless:
        return None
    return b.value(arith.Constant, value=attr, result=type)


def _cast_op(source: Type, target: Type, unsigned: bool = False) -> type[Operation] | None:
    """The one op that converts between the element types, if there is one."""
    source, target = element_type(source), element_type(target)
    narrow, wide = element_width(source), element_width(target)
    if not (narrow and wide) or source is target:
        return None
    from_float, to_float = isinstance(source, FloatType), isinstance(target, FloatType)
    if index in (source, target):
        return None if from_float or to_float else (arith.IndexCast, arith.IndexCastUI)[unsigned]
    if from_float != to_float:
        signed_op, unsigned_op = (
            (arith.FPToSI, arith.FPToUI) if from_float else (arith.SIToFP, arith.UIToFP)
        )
        return unsigned_op if unsigned else signed_op
    if narrow == wide:
        return None
    if from_float:
        return arith.ExtF if narrow < wide else arith.TruncF
    return arith.TruncI if narrow > wide else arith.ExtUI if unsigned else arith.ExtSI


def convert(b: Builder, value: Value, target: Type, unsigned: bool = False) -> Value:
    """`value` with the integer, index or float element type of `target`, keeping its number."""
    source, element = element_type(value.type), element_type(target)
    if source is element:
        return value
    cls = _cast_op(source, element, unsigned)
    if cls is None:
        if isinstance(source, FloatType) and isinstance(element, FloatType):
            via: Type = f32 if source.width < 32 else f64
        elif index in (source, element):
            via = i64
        else:
            raise TypeError(f"no conversion from {source} to {element}")
        return convert(b, convert(b, value, via, unsigned), element, unsigned)
    return b.value(cls, value, out=with_element(value.type, element))


def reduction_kind(op: Operation) -> str | None:
    """The REDUCTION_KIND that `op` computes, if any."""
    return _REDUCTION_KINDS.get(type(op))


def identity_attr(kind: str, type: Type) -> Attribute:
    """What leaves a reduction's value as it is; a splat if `type` is shaped."""
    if isinstance(type, ShapedType):
        return DenseAttr.get(type, [identity_attr(kind, type.element)])
    if isinstance(type, FloatType) and kind[:3] in ("max", "min"):
        format, negative = type.semantics, kind.startswith("max")
        if kind.endswith("numf"):
            return FloatAttr.from_bits(format.nan(negative), type)
        bounded = format.specials != IEEE
        return FloatAttr.from_bits((format.largest if bounded else format.infinity)(negative), type)
    sign_bit = 1 << element_width(type) >> 1
    others = {"mulf": 1, "muli": 1, "andi": -1, "minu": -1, "maxs": sign_bit, "mins": sign_bit - 1}
    return constant_attr(others.get(kind, 0), type)


def identity_value(b: Builder, kind: str, type: Type) -> Value:
    return b.value(arith.Constant, value=identity_attr(kind, type), result=type)
