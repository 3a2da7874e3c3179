"""The hooks of arith.constant, apart from its class so that they can be compiled."""

from __future__ import annotations

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import IntegerAttr, TypedAttr
from pyopt.ir.core import Operation, Value
from pyopt.ir.types import IntegerType, i1, index
from pyopt.spec.mixed import constant_int


def infer_constant_type(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
    value = attrs["value"]
    assert isinstance(value, TypedAttr)
    return [value.type]


def name_constant(op: Operation) -> list[str]:
    """`%c4`, `%c4_i32`, `%true` or `%cst`."""
    value = op.attrs["value"]
    if not isinstance(value, IntegerAttr):
        return ["cst"]
    if value.type is i1:
        return ["true" if value.value else "false"]
    suffix = f"_i{value.type.width}" if isinstance(value.type, IntegerType) else ""
    return [f"c{value.value}{suffix}"]


def name_product(op: Operation) -> list[str]:
    """`%c4_vscale` for a constant times `vector.vscale`."""
    if op.results[0].type is index:
        for side in (0, 1):
            factor, scale = constant_int(op.operands[side]), op.operands[1 - side].producer
            if factor is not None and scale is not None and scale.info.name == "vector.vscale":
                return [f"c{factor}_vscale"]
    return [""]
