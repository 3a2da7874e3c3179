"""PTX, cubins and fat binaries."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from pyopt.dialects import gpu, llvm
from pyopt.ir import Attribute, IntegerAttr, StringAttr, i32
from pyopt.targets.gpu.serializer import Serializer
from pyopt.targets.gpu.toolkit import CUDA

if TYPE_CHECKING:
    from pathlib import Path


class NvidiaSerializer(Serializer):
    layout = CUDA
    architectures = ("nvptx64", "nvptx")
    device_libraries: ClassVar = {"__nv_": "nvvm/libdevice/libdevice.10.bc"}
    input_of_tools = "assembly"

    def llvm_options(self) -> list[str]:
        """libdevice asks how precise to be, and approximates unless it is told otherwise."""
        fast = "fast" in self.target.flags
        answers = {"PREC_SQRT": not fast, "PREC_DIV": not fast, "FTZ": "ftz" in self.target.flags}
        options = [f"-nvvm-reflect-add=__CUDA_{name}={int(yes)}" for name, yes in answers.items()]
        return options + ["-nvptx-prec-divf32=0", "-nvptx-prec-sqrtf32=0"] * fast

    def preamble(self, module: gpu.Module, links: bool) -> str:
        for function in module.body.ops:
            if isinstance(function, llvm.Func) and "ftz" in self.target.flags:
                function.update(denormal_fp_math_f32="preserve-sign")
        return ""

    def properties(self) -> dict[str, Attribute]:
        """The runtime compiles PTX at the level `O`."""
        settings = self.settings
        level = (
            {}
            if settings.encoding == "offload"
            else {"O": IntegerAttr.get(self.target.get("O"), i32)}
        )
        return {
            **level,
            **({"section": StringAttr.get(settings.section)} if settings.section else {}),
        }

    def finish(self, module: gpu.Module, code: bytes, folder: Path) -> tuple[str, bytes]:
        ptx, cubin, fatbin = [folder / f"kernels.{kind}" for kind in ("ptx", "cubin", "fatbin")]
        ptx.write_bytes(code)
        listed = self.target.flags.get("ptxas-cmd-options")
        words = [
            w.value for w in (listed.children() if listed else ()) if isinstance(w, StringAttr)
        ]
        arguments = ["-arch", self.chip, str(ptx), "-o", str(cubin), f"-O{self.target.get('O')}"]
        self.toolkit.run(module, ["ptxas"], [*arguments, *self.settings.arguments, *words], cubin)
        if self.settings.encoding == "bin":
            return "bin", cubin.read_bytes()
        number = self.chip.removeprefix("sm_")
        images = [
            f"--image3=kind={k},sm={number},file={f}" for k, f in (("elf", cubin), ("ptx", ptx))
        ]
        bits = "-64" if self.target.get("triple").startswith("nvptx64") else "-32"
        self.toolkit.run(module, ["fatbinary"], [bits, *images, f"--create={fatbin}"], fatbin)
        return "fatbin", fatbin.read_bytes()
