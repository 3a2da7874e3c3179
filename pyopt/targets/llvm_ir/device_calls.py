"""The ops of nvvm and rocdl that are one call of an intrinsic."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import _devices, llvm
from pyopt.ir import Operation, Type, Value
from pyopt.targets.llvm_ir.calls import Argument, call_intrinsic, immediate
from pyopt.targets.llvm_ir.function import FunctionWriter, untranslatable
from pyopt.targets.llvm_ir.instructions import translates


def call_overloaded(
    op: Operation,
    w: FunctionWriter,
    name: str,
    arguments: Sequence[Argument],
    unused: Type = llvm.void,
) -> str:
    """LLVM adds the types to the name of an intrinsic that is not declared."""
    if unused is not llvm.void and not op.results:
        return f"{w.new_name()} = {call_intrinsic(op, w, name, arguments, unused)}"
    text = call_intrinsic(op, w, name, arguments)
    bounds = op.attrs.get("range")
    if isinstance(bounds, llvm.ConstantRange) and bounds.lower != bounds.upper:
        return f"call range(i{bounds.width} {bounds.lower}, {bounds.upper}){text[len('call') :]}"
    return text


def _argument(given: _devices.Argument, w: FunctionWriter) -> Argument:
    if isinstance(given, Value):
        return given.type, w.names[given]
    if not isinstance(given, _devices.CastTo):
        return immediate(given)
    cast = "addrspacecast" if isinstance(given.type, llvm.PointerType) else "bitcast"
    return given.type, w.temporary(f"{cast} {w.typed(given.value)} to {w.types(given.type)}")


@translates(_devices.DeviceOp, benefit=0)
def plain_intrinsic(op: _devices.DeviceOp, w: FunctionWriter) -> str:
    name, arguments, unused = op.intrinsic_call()
    if not name:
        raise untranslatable(op)
    return call_overloaded(op, w, name, [_argument(given, w) for given in arguments], unused)
