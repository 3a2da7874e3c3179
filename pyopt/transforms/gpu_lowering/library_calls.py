"""Math as calls of a device's library, one element at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from pyopt.dialects import llvm
from pyopt.dialects._shaped import listable
from pyopt.dialects.llvm.builders import call, constant, poison
from pyopt.ir import (
    Block,
    Operation,
    Type,
    Value,
    VectorType,
    bf16,
    element_type,
    f16,
    f32,
    i1,
    i32,
)
from pyopt.transforms.gpu_lowering.device import DeviceLowering
from pyopt.transforms.to_llvm.elementwise import RowBuilder, by_rows

FunctionOf = Callable[[Operation, Type], str | None]
"""The library's function for an op on that type of scalar, if it has one."""


def declare_before(
    rw: DeviceLowering, user: Operation, name: str, params: Sequence[Type], result: Type
) -> llvm.Func:
    """`Lowering.function`, but a new one goes just before the function around `user`."""

    def place(body: Block) -> None:
        rw.before(body.ancestor_of(user) or user)

    return rw.function(user, name, params, result, place=place)


def allows_approximation(op: Operation) -> bool:
    return "afn" in getattr(op.attrs.get("fastmath"), "flags", ())


def call_library(op: Operation, rw: DeviceLowering, function_of: FunctionOf) -> bool:
    """math.tan %x : f16  =>  fptrunc(tanf(fpext %x)), unless the library has an f16 function."""
    source = element_type(op.operands[0].type)
    working = f32 if source in (f16, bf16) and not function_of(op, source) else source
    name = function_of(op, working)
    if not name or any(element_type(t) not in (source, i32) for t in op.operand_types):
        return False

    def scalar(result: Type, operands: list[Value]) -> Value:
        if working is not source:
            operands = [
                rw.value(llvm.FPExt, x, res=working) if x.type is source else x for x in operands
            ]
        returned = i32 if result is i1 else working
        function = declare_before(rw, op, name, [x.type for x in operands], returned)
        value = call(rw, function, operands).results[0]
        if result is i1:
            return rw.value(llvm.ICmp, value, rw.i32(0), predicate="ne")
        return value if returned is result else rw.value(llvm.FPTrunc, value, res=result)

    return by_elements(op, rw, scalar)


def by_elements(op: Operation, rw: DeviceLowering, scalar: RowBuilder) -> bool:
    """Replace `op` by `scalar` on each element, unless their number is unknown."""
    type = rw.types.convert(op.results[0].type)
    if type is None or (
        isinstance(op.results[0].type, VectorType) and op.results[0].type.is_scalable
    ):
        return False

    def row(result: Type, operands: list[Value]) -> Value:
        if not isinstance(result, VectorType):
            return scalar(result, operands)
        vector = poison(rw, result)
        for lane in range(listable(result.element_count)):
            position = constant(rw, lane, rw.index)
            items = [
                rw.value(llvm.ExtractElement, x, position) if isinstance(x.type, VectorType) else x
                for x in operands
            ]
            vector = rw.value(llvm.InsertElement, vector, scalar(result.element, items), position)
        return vector

    rw.replace(op, by_rows(rw, type, rw.converted_all(op.operands), row))
    return True
