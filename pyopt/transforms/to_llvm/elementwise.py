"""Lowering an op to one llvm op of the same operands, row by row for n-D vectors."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import llvm
from pyopt.dialects._shaped import positions
from pyopt.dialects.llvm.builders import extract_value, insert_value, poison
from pyopt.ir import Attribute, Operation, Type, Value
from pyopt.spec.op import Op
from pyopt.transforms.to_llvm.lowering import Lowering

RowBuilder = Callable[[Type, list[Value]], Value]
"""Given the result's type and the operands, as scalars or 1-D vectors, makes the result."""


def by_rows(rw: Lowering, type: Type, operands: Sequence[Value], build: RowBuilder) -> Value:
    """A value of the LLVM type `type`, from `build` on each 1-D vector of the operands.

    %r = poison : array<2 x vector<4xf32>>
    %r = insertvalue build(extractvalue %a[0], extractvalue %b[0]), %r[0]   and so on
    """
    sizes, row = llvm.innermost(type)
    if not sizes:
        return build(type, list(operands))
    result = poison(rw, type)
    for position in positions(sizes):
        rows = [extract_value(rw, operand, *position) for operand in operands]
        result = insert_value(rw, result, build(row, rows), *position)
    return result


def one_to_one(op: Operation, rw: Lowering, cls: type[Op], attrs: dict[str, Attribute]) -> bool:
    """Replace `op` by a `cls` with the raw `attrs`. Several results are returned in a struct."""
    type = rw.types.packed(op.result_types) if op.results else None
    if op.results and type is None:
        return False
    new = rw.generic(cls.op_info, rw.converted_all(op.operands), [type] if type else [], attrs)
    if len(op.results) > 1:
        rw.replace(op, [extract_value(rw, new.results[0], n) for n in range(len(op.results))])
    else:
        rw.replace(op, new)
    return True


def elementwise(op: Operation, rw: Lowering, cls: type[Op], attrs: dict[str, Attribute]) -> bool:
    """`one_to_one` for an op with one result, unrolled if its first operand is an n-D vector."""
    operands = rw.converted_all(op.operands)
    type = rw.types.convert(op.results[0].type)
    if type is None:
        return False
    if operands and isinstance(operands[0].type, llvm.ArrayType):
        result = by_rows(
            rw,
            type,
            operands,
            lambda row, rows: rw.generic(cls.op_info, rows, [row], attrs).results[0],
        )
    else:
        result = rw.generic(cls.op_info, operands, [type], attrs).results[0]
    rw.replace(op, result)
    return True
