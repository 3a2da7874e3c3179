"""Reductions of 1-D vectors, as LLVM's intrinsics."""

from __future__ import annotations

from typing import Final

from pyopt.dialects import arith, llvm, vector
from pyopt.dialects.arith.builders import identity_attr, typed_reduction_kind
from pyopt.dialects.llvm.attributes import FastMath
from pyopt.dialects.llvm.builders import constant
from pyopt.dialects.vector.shapes import vector_type
from pyopt.ir import FloatType, Value, i32
from pyopt.spec.op import Op
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.vector.table import PATTERNS, VectorOptions

# For each kind: the reduction, and the op that folds the accumulator in, or the predicate under
# which that is the answer.
_INTEGER: Final[dict[str, tuple[type[Op], type[Op] | str]]] = {
    "add": (llvm.VectorReduceAdd, llvm.Add),
    "mul": (llvm.VectorReduceMul, llvm.Mul),
    "and": (llvm.VectorReduceAnd, llvm.And),
    "or": (llvm.VectorReduceOr, llvm.Or),
    "xor": (llvm.VectorReduceXor, llvm.Xor),
    "minui": (llvm.VectorReduceUMin, "ule"),
    "minsi": (llvm.VectorReduceSMin, "sle"),
    "maxui": (llvm.VectorReduceUMax, "uge"),
    "maxsi": (llvm.VectorReduceSMax, "sge"),
}
_FLOAT_EXTREMES: Final[dict[str, tuple[type[Op], type[Op]]]] = {
    "minimumf": (llvm.VectorReduceFMinimum, llvm.Minimum),
    "maximumf": (llvm.VectorReduceFMaximum, llvm.Maximum),
    "minnumf": (llvm.VectorReduceFMin, llvm.MinNum),
    "maxnumf": (llvm.VectorReduceFMax, llvm.MaxNum),
}
_ORDERED: Final = {"add": llvm.VectorReduceFAdd, "mul": llvm.VectorReduceFMul}
# For each kind in arith's spelling, the predicated reduction.
_PREDICATED: Final = {
    "addi": "add",
    "muli": "mul",
    "andi": "and",
    "ori": "or",
    "xori": "xor",
    "minu": "umin",
    "mins": "smin",
    "maxu": "umax",
    "maxs": "smax",
    "addf": "fadd",
    "mulf": "fmul",
    "minnumf": "fmin",
    "maxnumf": "fmax",
}


def _start(rw: Lowering, op: vector.Reduction) -> Value:
    if op.acc is not None:
        return rw.converted(op.acc)
    type, kind = rw.type(op.dest.type), typed_reduction_kind(op.kind, op.dest.type)
    # Any NaN is neutral to these two, and mlir-opt starts each from the other's.
    kind = {"minnumf": "maxnumf", "maxnumf": "minnumf"}.get(kind, kind)
    return constant(rw, identity_attr(kind, type), type)


def _reduce_integers(rw: Lowering, op: vector.Reduction, lanes: Value) -> Value:
    reduction, merge = _INTEGER[op.kind]
    total = rw.value(reduction, lanes, res=rw.type(op.dest.type))
    if op.acc is None:
        return total
    acc = rw.converted(op.acc)
    if isinstance(merge, str):
        return rw.value(llvm.Select, rw.value(llvm.ICmp, acc, total, predicate=merge), acc, total)
    return rw.value(merge, acc, total)


def _reduce_floats(
    rw: Lowering, op: vector.Reduction, lanes: Value, flags: frozenset[str]
) -> Value:
    fields = {"fastmath_flags": FastMath.of(flags), "res": op.dest.type}
    if op.kind in _ORDERED:
        return rw.value(_ORDERED[op.kind], _start(rw, op), lanes, **fields)
    reduction, merge = _FLOAT_EXTREMES[op.kind]
    total = rw.value(reduction, lanes, **fields)
    return total if op.acc is None else rw.value(merge, total, op.acc)


def _has_llvm_arithmetic(rw: Lowering, op: vector.Reduction) -> bool:
    """LLVM holds the small floats as integers, and cannot compute on them."""
    return not isinstance(op.dest.type, FloatType) or rw.types.convert(op.dest.type) is op.dest.type


@PATTERNS.on(vector.Reduction)
def lower_reduction(op: vector.Reduction, rw: Lowering) -> bool:
    if op.masking_op or not _has_llvm_arithmetic(rw, op):
        return False
    lanes, flags = rw.converted(op.vector), op.fastmath.flags
    if rw.options(VectorOptions).reassociate_reductions:
        flags |= {"reassoc"}
    is_float = isinstance(op.dest.type, FloatType)
    rw.replace(
        op, _reduce_floats(rw, op, lanes, flags) if is_float else _reduce_integers(rw, op, lanes)
    )
    return True


def _lane_count(rw: Lowering, lanes: Value) -> Value:
    count = constant(rw, vector_type(lanes).shape[0], i32)
    if not vector_type(lanes).is_scalable:
        return count
    return rw.value(arith.MulI, count, rw.value(arith.IndexCast, rw.value(vector.VScale), out=i32))


@PATTERNS.on(vector.Mask)
def lower_masked_reduction(op: vector.Mask, rw: Lowering) -> bool:
    """A predicated reduction, or if LLVM has none, a plain one with the masked lanes made neutral."""
    inner = op.masked_op
    if not isinstance(inner, vector.Reduction) or not _has_llvm_arithmetic(rw, inner):
        return False
    kind = typed_reduction_kind(inner.kind, inner.dest.type)
    lanes, mask = rw.converted(inner.vector), rw.converted(op.mask)
    if kind in _PREDICATED:
        start = _start(rw, inner)
        operands = (start, lanes, mask, _lane_count(rw, lanes))
        from pyopt.dialects.llvm.predicated_intrinsics import VP_REDUCTIONS

        rw.replace_with(op, VP_REDUCTIONS[_PREDICATED[kind]], *operands, res=start.type)
    else:
        neutral = constant(rw, identity_attr(kind, lanes.type), lanes.type)
        active = rw.value(llvm.Select, mask, lanes, neutral)
        rw.replace(op, _reduce_floats(rw, inner, active, inner.fastmath.flags - {"ninf"}))
    return True
