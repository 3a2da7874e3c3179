from pyopt.dialects.builtin.ops import UnrealizedConversionCast
from pyopt.rewrite.rules import Folded, folds


@folds(UnrealizedConversionCast)
def cancel_casts(op: UnrealizedConversionCast) -> Folded:
    """cast(x) = x to the same types, and cast(cast(x)) = x back to the types of x"""
    types = op.result_types
    if op.operand_types == types:
        return op.operands
    inner = op.operands[0].producer if op.operands else None
    if isinstance(inner, UnrealizedConversionCast) and inner.results == op.operands:
        return inner.operands if inner.operand_types == types else None
    return None
