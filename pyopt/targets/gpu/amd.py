"""AMDGPU assembly and code objects."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, ClassVar

from pyopt.dialects import gpu
from pyopt.targets.gpu.serializer import Serializer
from pyopt.targets.gpu.toolkit import ROCM

if TYPE_CHECKING:
    from pathlib import Path

LINKERS = ["ld.lld", *[f"ld.lld-{version}" for version in range(24, 17, -1)]]
"""Distributions add the version to the name."""


class AmdSerializer(Serializer):
    layout = ROCM
    architectures = ("amdgcn",)
    device_libraries: ClassVar = {
        f"__{name}_": f"amdgcn/bitcode/{name}.bc" for name in ("ocml", "ockl")
    }
    input_of_tools = "object"

    def features(self) -> str:
        """From gfx10 on, a wave has either size."""
        given = super().features()
        if "wavefrontsize" in given or not re.match(r"gfx1\d", self.chip):
            return given
        lanes = 32 if "no_wave64" in self.target.flags else 64
        return ",".join(filter(None, [given, f"+wavefrontsize{lanes}"]))

    def llvm_options(self) -> list[str]:
        return [f"-amdhsa-code-object-version={self.target.get('abi')[:1]}"]

    def preamble(self, module: gpu.Module, links: bool) -> str:
        """The constants that the device libraries read their settings from."""
        abi, flags = self.target.get("abi"), self.target.flags
        if abi not in ("400", "500", "600"):
            raise module.plain_error(f"the abi is '{abi}', and must be 400, 500 or 600")
        fast = "fast" in flags
        switches = {
            "finite_only_opt": fast or "finite_only" in flags,
            "daz_opt": fast or "daz" in flags,
            "unsafe_math_opt": fast or "unsafe_math" in flags,
            "correctly_rounded_sqrt32": not (fast or "unsafe_sqrt" in flags),
            "wavefrontsize64": "+wavefrontsize32" not in self.features(),
        }
        values = {name: f"i8 {int(is_set)}" for name, is_set in switches.items()}
        values["ABI_version"] = f"i32 {abi}"
        chip = re.fullmatch(r"gfx(\d+)(\d)([0-9a-f])", self.chip)
        if chip:
            values["ISA_version"] = (
                f"i32 {int(chip[1]) * 1000 + int(chip[2]) * 100 + int(chip[3], 16)}"
            )
        kind = "linkonce_odr hidden addrspace(4) constant"
        return (
            "".join([f"@__oclc_{name} = {kind} {value}\n" for name, value in values.items()])
            * links
        )

    def finish(self, module: gpu.Module, code: bytes, folder: Path) -> tuple[str, bytes]:
        compiled, linked = folder / "kernels.o", folder / "kernels.hsaco"
        compiled.write_bytes(code)
        arguments = ["-shared", "--no-undefined", str(compiled), "-o", str(linked)]
        self.toolkit.run(module, LINKERS, [*arguments, *self.settings.arguments], linked)
        return "bin", linked.read_bytes()
