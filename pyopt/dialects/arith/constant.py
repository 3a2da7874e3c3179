"""The hooks of arith.constant, apart from its class so that they can be compiled."""

from __future__ import annotations

from pyopt.ir.attribute import Attribute, Type
from pyopt.ir.attributes import FloatAttr, IntegerAttr, TypedAttr
from pyopt.ir.core import Operation, Value
from pyopt.ir.elements import DenseAttr, ElementsAttr
from pyopt.ir.shaped import VectorType
from pyopt.ir.types import IntegerType, i1, index
from pyopt.spec.mixed import constant_int


def infer_constant_type(operands: list[Value], attrs: dict[str, Attribute]) -> list[Type]:
    value = attrs["value"]
    assert isinstance(value, TypedAttr)
    return [value.type]


def verify_constant(op: Operation) -> None:
    value, type = op.attrs["value"], op.results[0].type
    assert isinstance(value, TypedAttr)
    if value.type is not type:
        raise op.error("failed to verify that all of {value, result} have same type")
    if isinstance(type, IntegerType) and not type.is_signless:
        raise op.error("integer return type must be signless")
    if not isinstance(value, (IntegerAttr, FloatAttr, ElementsAttr)):
        raise op.error("value must be an integer, float, or elements attribute")
    is_splat = isinstance(value, DenseAttr) and value.is_splat
    if isinstance(type, VectorType) and type.is_scalable and not is_splat:
        unsupported = "is not supported unless it's a vector splat"
        # The misspelling is mlir-opt's, and users' expected-error lines have it.
        raise op.error(f"intializing scalable vectors with elements attribute {unsupported}")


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
