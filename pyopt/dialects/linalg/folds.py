from typing import cast

from pyopt.dialects import linalg
from pyopt.dialects.arith.builders import materialize_constant
from pyopt.dialects.memref.casts import bypass_casts
from pyopt.ir import DenseAttr, Operation, TensorType
from pyopt.rewrite.rules import IN_PLACE, Folded, folds, materializes
from pyopt.spec.mixed import constant_of

materializes("linalg")(materialize_constant)


@folds(linalg.InsOuts, linalg.Softmax)
def use_cast_sources(op: Operation) -> Folded:
    """op(memref.cast(x)) = op(x)"""
    return IN_PLACE if not op.results and bypass_casts(op) else None


@folds(linalg.Transpose)
def transpose_nothing(op: linalg.Transpose) -> Folded:
    """transpose(x, [0, 1, ...]) = x"""
    is_identity = op.permutation == tuple(range(len(op.permutation)))
    return op.input if is_identity and op.result_types == [op.input.type] else None


@folds(linalg.Index)
def index_of_unit_loop(op: linalg.Index) -> Folded:
    """The index of a loop that runs once is 0."""
    parent = op.parent
    if not isinstance(parent, linalg.Structured):
        return None
    return 0 if parent.static_loop_ranges()[op.dim] == 1 else None


@folds(linalg.Relayout)
def relayout_splat(op: linalg.Relayout) -> Folded:
    """pack(splat) = splat, if any padding is the same value."""
    source = constant_of(op.source)
    if not (isinstance(source, DenseAttr) and source.is_splat):
        return None
    type = cast("TensorType", op.result.type)
    padding = op.padding_value if isinstance(op, linalg.Pack) else None
    if padding is not None and constant_of(padding) is not source.element(0):
        return None
    return (
        source.reshaped(type) if type.is_static and type.element is source.shaped.element else None
    )
