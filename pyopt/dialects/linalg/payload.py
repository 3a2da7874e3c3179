"""The hooks that run for every structured op, apart from the classes so that they can be compiled."""

from __future__ import annotations

from typing import Final

from pyopt.ir.attribute import Type
from pyopt.ir.attributes import DenseArrayAttr
from pyopt.ir.core import Operation, Region, Value, parent_op
from pyopt.ir.shaped import MemRefType, TensorType
from pyopt.ir.traits import EQUAL_VARIADICS, RECURSIVE_EFFECTS
from pyopt.spec.effects import READ, WRITE, Effect

_SUMS: Final = ["arith.addf", "arith.addi", "arith.ori", "complex.add"]
_PRODUCTS: Final = ["arith.mulf", "arith.muli", "arith.andi", "complex.mul"]


def input_count(op: Operation) -> int:
    """How many operands are `ins`. The rest are `outs`."""
    sizes = op.attrs.get("operandSegmentSizes")
    if isinstance(sizes, DenseArrayAttr):
        return sizes.values[0]
    count = len(op.operands)
    return count // 2 if op.info.traits & EQUAL_VARIADICS else count - 1


def scalar_type(type: Type) -> Type:
    """What the body sees of an operand. A vector is one scalar."""
    if isinstance(type, (TensorType, MemRefType)) and type.ranked:
        return type.element
    return type


def operand_shape(type: Type) -> tuple[int, ...]:
    return type.shape if isinstance(type, (TensorType, MemRefType)) else ()


def has_operand_of(op: Operation, cls: type[Type]) -> bool:
    for value in op.operands:
        if isinstance(value.type, cls):
            return True
    return False


def is_on_tensors(op: Operation) -> bool:
    return has_operand_of(op, TensorType) and not has_operand_of(op, MemRefType)


def is_on_buffers(op: Operation) -> bool:
    return has_operand_of(op, MemRefType) and not has_operand_of(op, TensorType)


def structured_effects(op: Operation) -> list[Effect]:
    effects: list[Effect] = []
    for position, value in enumerate(op.operands):
        if isinstance(value.type, MemRefType):
            is_output = position >= input_count(op)
            args = op.regions[0].args
            if not is_output or position >= len(args) or args[position].first_use is not None:
                effects.append(Effect(READ, value))
            if is_output:
                effects.append(Effect(WRITE, value))
    return effects


def name_arguments(op: Operation, region: Region) -> list[str]:
    inputs = input_count(op)
    output = "out" if "operandSegmentSizes" in op.attrs else "init"
    return ["in" if position < inputs else output for position in range(len(op.operands))]


def verify_arguments(op: Operation) -> None:
    blocks = op.regions[0].blocks
    if len(blocks) != 1:
        raise op.error("expects to have 1 region with 1 block")
    args = blocks[0].args
    if len(args) != len(op.operands):
        wanted = "as the number of input/output operands"
        raise op.error(f"expected as many non-induction variable region arguments {wanted}")
    for position, value in enumerate(op.operands):
        found, scalar = args[position].type, scalar_type(value.type)
        if found is not scalar:
            match = f"to match element or self type of the corresponding operand ('{scalar}')"
            raise op.error(f"expected type of bb argument #{position} ('{found}') {match}")


def _before_casts(value: Value) -> Value:
    op = value.producer
    while op is not None and (len(op.operands) == 1 or op.info.name == "complex.create"):
        value = op.operands[0]
        op = value.producer
    return value


def _combined(value: Value, names: list[str]) -> set[Value]:
    """What one of these ops combines to give `value`, casts aside; else nothing."""
    op = _before_casts(value).producer
    if op is None or op.info.name not in names:
        return set()
    return {_before_casts(operand) for operand in op.operands}


def verify_contraction(op: Operation) -> None:
    body = op.regions[0].blocks[0]
    factors = set(body.args[:-1])
    terms = _combined(body.terminator.operands[0], _SUMS)
    if body.args[-1] not in terms or not any(_combined(t, _PRODUCTS) == factors for t in terms):
        raise op.plain_error("expected add/mul op in the body")


def enclosing_structured(op: Operation) -> Operation:
    parent = parent_op(op)
    if (
        parent is None
        or parent.info.dialect != "linalg"
        or not parent.info.traits & RECURSIVE_EFFECTS
    ):
        raise op.error("expected parent op with LinalgOp interface")
    return parent


def verify_yield(op: Operation) -> None:
    parent = enclosing_structured(op)
    inputs = input_count(parent)
    given, wanted = len(op.operands), len(parent.operands) - inputs
    if given != wanted:
        match = f"the number of inits / outs operands of the enclosing LinalgOp ({wanted})"
        raise op.error(f"expected number of yield values ({given}) to match {match}")
    for position, value in enumerate(op.operands):
        scalar = scalar_type(parent.operands[inputs + position].type)
        if value.type is not scalar:
            match = f"the element type of the enclosing linalg.generic op ('{scalar}')"
            which = f"type of yield operand {position + 1} ('{value.type}')"
            raise op.error(f"{which} doesn't match {match}")
