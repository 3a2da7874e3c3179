"""The marks that make a function a kernel, and limit its launches."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.ir import Attribute, DenseArrayAttr, IntegerAttr, StringAttr, i1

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
