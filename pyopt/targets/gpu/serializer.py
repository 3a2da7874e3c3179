"""The way from gpu.module ops to the objects of one target, less what differs between vendors."""

from __future__ import annotations

import re
from collections.abc import Sequence
from importlib.util import find_spec
from os.path import basename
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from pyopt.dialects import gpu, llvm
from pyopt.dialects._devices import LLVMTarget, is_dynamic_memory
from pyopt.ir import Attribute, Diagnostic, DictAttr, emit
from pyopt.ir.attribute import from_bytes
from pyopt.ir.batching import processes, require_whole_module
from pyopt.ir.numbered_names import TAG_START
from pyopt.targets.gpu import compilers
from pyopt.targets.gpu.toolkit import Layout, Toolkit

if TYPE_CHECKING:
    from pathlib import Path

    from pyopt.targets.gpu.backend import Request

_MODULES_PER_PROCESS = 8  # fewer do not repay loading LLVM once more


class Settings(NamedTuple):
    encoding: str
    """offload, assembly, bin or fatbin"""
    toolkit: str = ""
    libraries: Sequence[str] = ()
    arguments: Sequence[str] = ()
    section: str = ""


class Serializer:
    layout: ClassVar[Layout]
    architectures: ClassVar[tuple[str, ...]]
    """What a triple may start with."""
    device_libraries: ClassVar[dict[str, str]]
    """The file in the toolkit that has the functions with each prefix."""
    input_of_tools: ClassVar[str]
    """What LLVM makes for `finish`: assembly or object."""

    def __init__(self, target: LLVMTarget, settings: Settings) -> None:
        self.target = target
        self.settings = settings
        self.chip: str = target.get("chip")
        self.toolkit = Toolkit(self.layout, settings.toolkit)

    # What a vendor defines

    def features(self) -> str:
        return str(self.target.get("features"))

    def llvm_options(self) -> list[str]:
        return []

    def preamble(self, module: gpu.Module, links: bool) -> str:
        """LLVM IR to add to the module. It may also change the module."""
        raise NotImplementedError

    def finish(self, module: gpu.Module, code: bytes, folder: Path) -> tuple[str, bytes]:
        """The encoding and the bytes of the binary."""
        raise NotImplementedError

    def properties(self) -> dict[str, Attribute]:
        return {}

    # The steps

    def objects(self, modules: Sequence[gpu.Module]) -> list[gpu.Object]:
        properties = self.properties()
        made = []
        for module, code in zip(modules, self._compile(modules), strict=True):
            encoding = self.settings.encoding
            if encoding in ("bin", "fatbin"):
                from pathlib import Path
                from tempfile import TemporaryDirectory

                with TemporaryDirectory(prefix="pyopt-") as folder:
                    encoding, code = self.finish(module, code, Path(folder))
            listed = DictAttr.get(properties) if properties else None
            made.append(gpu.Object(self.target, encoding, from_bytes(code), listed))
        return made

    def _compile(self, modules: Sequence[gpu.Module]) -> list[bytes]:
        triple = self.target.get("triple")
        if triple.partition("-")[0] not in self.architectures:
            expected = " or ".join(self.architectures)
            raise modules[0].plain_error(f"the triple '{triple}' does not start with {expected}")
        if find_spec("llvmlite") is None:
            error = modules[0].plain_error("compiling for a GPU needs llvmlite")
            raise error.hint("install it from pyopt's checkout with: pip install '.[llvm]'")
        count = min(processes.get(), len(modules) // _MODULES_PER_PROCESS + 1)
        size = -(-len(modules) // count)
        shares = [modules[start : start + size] for start in range(0, len(modules), size)]
        with compilers.started(len(shares), self.llvm_options()) as started:
            for compiler, share in zip(started, shares, strict=True):
                compiler.send(self._request(share))
            return [
                code
                for compiler, share in zip(started, shares, strict=True)
                for code in self._checked(compiler.answer(), share)
            ]

    def _request(self, modules: Sequence[gpu.Module]) -> Request:
        outputs = {"offload": "bitcode", "assembly": "assembly"}
        return {
            "triple": self.target.get("triple"),
            "chip": self.chip,
            "features": self.features(),
            "level": self.target.get("O"),
            "options": self.llvm_options(),
            "output": outputs.get(self.settings.encoding, self.input_of_tools),
            "modules": [self._source(module) for module in modules],
        }

    def _checked(self, answer: compilers.Answer, modules: Sequence[gpu.Module]) -> list[bytes]:
        unknown = re.search(r"'(.*)' is not a recognized (processor|feature)", answer.said)
        if unknown:
            noun, triple = unknown[2].replace("processor", "chip"), self.target.get("triple")
            raise modules[0].plain_error(f"unknown {noun} '{unknown[1]}' for {triple}")
        if not answer.codes:
            cause = answer.said or f"it ended with status {answer.status}"
            failed = modules[answer.finished]
            raise failed.plain_error(
                f"LLVM cannot compile @{failed.sym_name} for {self.chip}: {cause}"
            )
        return answer.codes

    def _source(self, module: gpu.Module) -> tuple[str, list[str]]:
        from pyopt.targets.llvm_ir import translate  # while the compiler starts

        self._check_lowered(module)
        for op in module.body.ops:
            if isinstance(op, llvm.Global) and is_dynamic_memory(op):
                op.update(linkage="external", alignment=op.alignment or 16)
        needed = self._device_libraries(module)
        libraries = [*self.target.libraries, *self.settings.libraries, *needed]
        preamble = self.preamble(module, bool(libraries))
        text = translate(module, for_compiler=True) + preamble
        if TAG_START in text:
            require_whole_module()
        return text, list(dict.fromkeys(libraries))

    def _check_lowered(self, module: gpu.Module) -> None:
        dialect = self.target.dialect_name
        foreign = [op for op in module.walk()[1:] if op.info.dialect not in ("llvm", dialect)]
        if foreign:
            op = min(foreign, key=lambda op: op.info.dialect == "builtin")
            error = op.plain_error(f"cannot compile '{op.name}' for {self.chip}")
            raise error.hint(f"only llvm and {dialect} ops can be; see --convert-gpu-to-{dialect}")

    def _device_libraries(self, module: gpu.Module) -> list[str]:
        """Those that it calls, unless the user links a file of the same name."""
        called = [
            f.sym_name for f in module.body.ops if isinstance(f, llvm.Func) and f.is_declaration
        ]
        given = [basename(path) for path in (*self.target.libraries, *self.settings.libraries)]
        paths = []
        for prefix, relative in self.device_libraries.items():
            function = next((name for name in called if name.startswith(prefix)), None)
            if function is None or basename(relative) in given:
                continue
            path = self.toolkit.file(relative)
            if path:
                paths.append(path)
            elif not given and self.settings.encoding != "offload":
                self._report_missing(
                    module, f"'{function}' needs {relative}, which cannot be found"
                )
        return paths

    def _report_missing(self, module: gpu.Module, problem: str) -> None:
        """Assembly is still worth reading, with its calls unresolved."""
        message = f"{problem}; link it with `l`, or {self.toolkit.advice()}"
        if self.settings.encoding != "assembly":
            raise module.plain_error(message)
        emit(Diagnostic("warning", module.loc, message))
