"""What the translations of nvvm and rocdl share, and the marks that make a function a kernel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyopt.dialects import llvm
from pyopt.ir import Attribute, DenseArrayAttr, IntegerAttr, Operation, StringAttr, i1
from pyopt.targets.llvm_ir.calls import Argument, call_intrinsic, immediate
from pyopt.targets.llvm_ir.function import FunctionWriter, untranslatable

if TYPE_CHECKING:
    from pyopt.dialects._devices import DeviceOp

_CONVENTIONS = {"nvvm.kernel": "ptx_kernelcc", "rocdl.kernel": "amdgpu_kernelcc"}
_SETTINGS = {
    **{
        f"nvvm.{name}": f"nvvm.{name}"
        for name in "maxntid reqntid cluster_dim minctasm maxnreg".split()
    },
    "nvvm.cluster_max_blocks": "nvvm.maxclusterrank",
    "rocdl.flat_work_group_size": "amdgpu-flat-work-group-size",
    "rocdl.waves_per_eu": "amdgpu-waves-per-eu",
    "rocdl.unsafe_fp_atomics": "amdgpu-unsafe-fp-atomics",
}


def convention_of(function: llvm.Func) -> str:
    return next((cc for mark, cc in _CONVENTIONS.items() if mark in function.attrs), function.cconv)


def kernel_settings(function: llvm.Func) -> dict[str, str]:
    given = function.attrs
    settings = {name: _text(given[key]) for key, name in _SETTINGS.items() if key in given}
    if "rocdl.max_flat_work_group_size" in given:
        settings["amdgpu-flat-work-group-size"] = "1," + _text(
            given["rocdl.max_flat_work_group_size"]
        )
    if "rocdl.kernel" in given:
        settings["uniform-work-group-size"] = str(
            given.get("rocdl.uniform_work_group_size", "true")
        )
    return settings


def _text(attr: Attribute) -> str:
    if isinstance(attr, DenseArrayAttr):
        return ",".join(map(str, attr.values))
    if isinstance(attr, StringAttr) or (isinstance(attr, IntegerAttr) and attr.type is not i1):
        return str(attr.value)
    return str(attr)


def operands_of(op: Operation, w: FunctionWriter) -> list[Argument]:
    return [(value.type, w.names[value]) for value in op.operands]


def call_overloaded(
    op: Operation, w: FunctionWriter, name: str, arguments: Sequence[Argument]
) -> str:
    """LLVM adds the types to the name of an intrinsic that is not declared."""
    text = call_intrinsic(op, w, name, arguments)
    bounds = op.attrs.get("range")
    if isinstance(bounds, llvm.ConstantRange) and bounds.lower != bounds.upper:
        return f"call range(i{bounds.width} {bounds.lower}, {bounds.upper}){text[len('call') :]}"
    return text


def plain_intrinsic(op: DeviceOp, w: FunctionWriter) -> str:
    if not op.intrinsic:
        raise untranslatable(op)
    immediates = [immediate(op, key) for key in op.immediates]
    return call_overloaded(op, w, op.intrinsic, operands_of(op, w) + immediates)
