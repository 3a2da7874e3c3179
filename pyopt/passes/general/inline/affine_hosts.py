"""Inlining into an affine op, where the callee's arguments and top-level values stop being symbols."""

from pyopt.dialects import affine
from pyopt.dialects.affine.validity import is_top_level, is_valid_dim, is_valid_symbol
from pyopt.ir import Operation, Value, traits
from pyopt.spec.effects import own_effects
from pyopt.spec.functions import FunctionLike
from pyopt.spec.interfaces import Loop, RegionBranch


def _nests_affine_ops(op: Operation) -> bool:
    return any(inner.info.dialect == "affine" for inner in op.walk()[1:])


def affine_obstacle(call: Operation, callee: FunctionLike) -> str:
    def stays_valid(value: Value, is_dim: bool) -> bool:
        producer = value.producer
        if producer is None:
            given = call.operands[value.index]
            return (is_valid_dim if is_dim else is_valid_symbol)(given, call)
        if producer.name in ("memref.dim", "tensor.dim"):
            shaped = producer.operands[0]
            return shaped.producer is None and is_top_level(call.operands[shaped.index])
        return producer.has(traits.CONSTANT_LIKE)

    for op in callee.body.entry.ops:
        if isinstance(op, affine.Access | affine.Apply):
            inputs = op.subscripts if isinstance(op, affine.Access) else op.applied
            roles = [(v, True) for v in inputs.dims] + [(v, False) for v in inputs.symbols]
            if not all(stays_valid(value, is_dim) for value, is_dim in roles):
                return f"the operands of {op.name} would not be valid dimensions and symbols"
        elif isinstance(op, Loop | RegionBranch) or own_effects(op) != [] or _nests_affine_ops(op):
            return f"{op.name} is not inlined into affine ops"
    return ""
