from collections.abc import Callable
from typing import Annotated, Any

from pyopt.dialects import arith
from pyopt.ir import Operation, TensorType, Type, Value, bf16, element_type, f32
from pyopt.passes.convert.arith_expand import small_floats
from pyopt.passes.convert.arith_expand.small_floats import F4, SCALE
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Conversion, ConversionPattern, Target, convert
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable
from pyopt.transforms.arith_expansion import EXTREMES, ROUNDING_DIVISIONS

_REWRITES: OpTable[ConversionPattern] = OpTable()
_SCALING = (arith.ScalingExtF, arith.ScalingTruncF)

_Expansions = dict[Type, Callable[[Any, Builder], Value]]
_EXTENSIONS: _Expansions = {
    bf16: small_floats.extend_bf16,
    SCALE: small_floats.extend_scale,
    F4: small_floats.extend_f4,
}
_TRUNCATIONS: _Expansions = {
    bf16: small_floats.truncate_to_bf16,
    SCALE: small_floats.truncate_to_scale,
    F4: small_floats.truncate_to_f4,
}


@_REWRITES.on(*ROUNDING_DIVISIONS)
def _expand_division(op: Operation, rw: Conversion) -> bool:
    rw.replace(op, ROUNDING_DIVISIONS[type(op)](rw, *op.operands))
    return True


@_REWRITES.on(*EXTREMES)
def _expand_extreme(op: Operation, rw: Conversion) -> bool:
    rw.replace(op, EXTREMES[type(op)](op, rw))
    return True


@_REWRITES.on(*_SCALING)
def _expand_scaling(op: arith.ScalingExtF | arith.ScalingTruncF, rw: Conversion) -> bool:
    result = small_floats.apply_scale(op, rw)
    if result is not None:
        rw.replace(op, result)
    return result is not None


def _narrow_and_wide(op: arith.FloatResize) -> tuple[Type, Type]:
    source, target = element_type(op.in_.type), element_type(op.out.type)
    return (source, target) if isinstance(op, arith.ExtF) else (target, source)


@_REWRITES.on(arith.ExtF)
def _expand_extension(op: arith.ExtF, rw: Conversion) -> bool:
    rw.replace(op, _EXTENSIONS[element_type(op.in_.type)](op, rw))
    return True


@_REWRITES.on(arith.TruncF)
def _expand_truncation(op: arith.TruncF, rw: Conversion) -> bool:
    if op.roundingmode not in (None, "to_nearest_even"):
        return False
    rw.replace(op, _TRUNCATIONS[element_type(op.out.type)](op, rw))
    return True


def _has_dynamic_shape(op: Operation) -> bool:
    """An expansion needs constants of the op's shape."""
    type = op.results[0].type
    return isinstance(type, TensorType) and not type.is_static


@define_pass(title="ArithExpandOpsPass", separable=True)
def arith_expand(
    op: Operation,
    *,
    include_bf16: Annotated[bool, "Also expand conversions between bf16 and f32"] = False,
    include_f8e8m0: Annotated[bool, "Also expand conversions of f8E8M0FNU"] = False,
    include_f4e2m1: Annotated[bool, "Also expand conversions of f4E2M1FN"] = False,
) -> None:
    """Write rounding divisions, minima, maxima and scaling conversions with simpler arith ops.

    A division or a small-float conversion of a tensor with a dynamic shape is left as it is.

        %m = arith.maxsi %x, %y   =>   %c = arith.cmpi sgt, %x, %y
                                       %m = arith.select %c, %x, %y
    """
    included: dict[Type, bool] = {bf16: include_bf16, SCALE: include_f8e8m0, F4: include_f4e2m1}

    def stays(resize: arith.FloatResize) -> bool:
        narrow, wide = _narrow_and_wide(resize)
        is_covered = included.get(narrow) and (narrow is not bf16 or wide is f32)
        return not is_covered or _has_dynamic_shape(resize)

    target = Target(legal=["arith", "vector"], illegal=[*EXTREMES, *_SCALING])
    target.legal_if(_has_dynamic_shape, *ROUNDING_DIVISIONS)
    target.legal_if(stays, arith.ExtF, arith.TruncF)
    convert(op, target, Conversion(rewrites=_REWRITES))
