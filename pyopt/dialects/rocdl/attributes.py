from typing import ClassVar

from pyopt.dialects._devices import LLVMTarget, check_kernel_mark
from pyopt.ir import Attribute, Operation
from pyopt.spec.kinds import STRING_ATTR

KERNEL = "rocdl.kernel"


class Target(LLVMTarget, name="rocdl.target"):
    """An AMD GPU to compile a gpu.module for."""

    keys = LLVMTarget.keys_with(abi=STRING_ATTR)
    defaults: ClassVar = {
        "O": 2,
        "triple": "amdgcn-amd-amdhsa",
        "chip": "gfx900",
        "features": "",
        "abi": "600",
    }


def verify_attribute(op: Operation, name: str, attr: Attribute) -> None:
    if name == KERNEL:
        check_kernel_mark(op, f'"{name}"')
