from collections.abc import Callable
from typing import Annotated, Any

from pyopt.dialects import arith
from pyopt.ir import Operation, Type, Value, bf16, element_type, f32
from pyopt.passes.convert.arith_expand import small_floats
from pyopt.passes.convert.arith_expand.small_floats import F4, SCALE
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Conversion, ConversionPattern, Target, convert
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import constant_of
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


class _Expansion(Conversion):
    exact_scales = False


@_REWRITES.on(arith.ExtF, arith.TruncF)
def _expand_resize(op: arith.FloatResize, rw: _Expansion) -> bool:
    narrow, _ = _narrow_and_wide(op)
    is_exact = narrow is SCALE and (rw.exact_scales or constant_of(op.in_) is not None)
    if isinstance(op, arith.ExtF):
        expand = _EXTENSIONS[narrow]
        rw.replace(op, small_floats.extend_scale(op, rw, True) if is_exact else expand(op, rw))
        return True
    assert isinstance(op, arith.TruncF)
    modes = (None, "to_nearest_even") if is_exact or narrow is F4 else (None,)
    if op.roundingmode not in modes:
        return False
    rw.replace(op, (small_floats.round_to_scale if is_exact else _TRUNCATIONS[narrow])(op, rw))
    return True


@define_pass(title="ArithExpandOpsPass", separable=True)
def arith_expand(
    op: Operation,
    *,
    include_bf16: Annotated[bool, "Also expand conversions between bf16 and f32"] = False,
    include_f8e8m0: Annotated[
        bool, "Also expand conversions of f8E8M0FNU, as the exponent field of an f32"
    ] = False,
    exact_f8e8m0: Annotated[
        bool, "Also expand conversions of f8E8M0FNU, rounding to nearest. Not in mlir-opt"
    ] = False,
    include_f4e2m1: Annotated[bool, "Also expand conversions of f4E2M1FN"] = False,
) -> None:
    """Write rounding divisions, minima, maxima and scaling conversions with simpler arith ops.

    %m = arith.maxsi %x, %y   =>   %c = arith.cmpi sgt, %x, %y
                                   %m = arith.select %c, %x, %y
    """
    scales = include_f8e8m0 or exact_f8e8m0
    included: dict[Type, bool] = {bf16: include_bf16, SCALE: scales, F4: include_f4e2m1}

    def stays(resize: arith.FloatResize) -> bool:
        narrow, wide = _narrow_and_wide(resize)
        return not included.get(narrow) or (narrow is bf16 and wide is not f32)

    target = Target(legal=["arith", "vector"], illegal=[*ROUNDING_DIVISIONS, *EXTREMES, *_SCALING])
    target.legal_if(stays, arith.ExtF, arith.TruncF)
    expansion = _Expansion(rewrites=_REWRITES)
    expansion.exact_scales = exact_f8e8m0
    convert(op, target, expansion)
