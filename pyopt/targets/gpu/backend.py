"""Runs LLVM for one target. It is a process of its own, because LLVM aborts on what it cannot compile.

It reads a marshalled request from standard input, and writes the marshalled code of each module.
"""

from __future__ import annotations

import marshal
import os
import re
import sys
from functools import cache
from pathlib import Path
from typing import Any, TypedDict


class Request(TypedDict):
    triple: str
    chip: str
    features: str
    level: int
    options: list[str]
    """Of LLVM's command line."""
    output: str
    """bitcode, assembly or object"""
    modules: list[tuple[str, list[str]]]
    """LLVM IR, and the files of bitcode to link with it."""


class Compiler:
    def __init__(self, request: Request) -> None:
        import llvmlite.binding

        self.api: Any = llvmlite.binding
        self.request = request
        for option in request["options"]:
            self.api.set_option("pyopt", option)
        self.library = cache(self._read_library)
        self.machine = self._machine(self._features())

    def _machine(self, features: str) -> Any:
        target = self.api.Target.from_triple(self.request["triple"])
        chip, level = self.request["chip"], self.request["level"]
        return target.create_target_machine(chip, features, level, "pic", "small")

    def _features(self) -> str:
        """Less any version of PTX that is too old for the chip. LLVM then takes the oldest that is not."""
        features = self.request["features"].split(",")
        versions = {f: int(f[4:]) for f in features if re.fullmatch(r"\+ptx[0-9]{2,3}", f)}
        empty = self._machine("").emit_assembly(self.api.parse_assembly(""))
        oldest = re.search(r"^\.version (\d+)\.(\d)", empty, re.MULTILINE)
        floor = int(oldest[1] + oldest[2]) if oldest else 0
        return ",".join([f for f in features if versions.get(f, floor) >= floor])

    def _read_library(self, path: str) -> Any:
        try:
            return self._retarget(self.api.parse_bitcode(Path(path).read_bytes()))
        except (OSError, RuntimeError) as error:
            raise RuntimeError(f"cannot read the bitcode in '{path}': {error}") from None

    def _retarget(self, module: Any) -> Any:
        module.triple = self.machine.triple
        module.data_layout = str(self.machine.target_data)
        return module

    def compile(self, text: str, libraries: list[str]) -> bytes:
        module = self._retarget(self.api.parse_assembly(text))
        module.verify()
        own = {value.name for value in _definitions(module)}
        for function in module.functions:
            if not function.name.startswith("llvm."):
                function.add_function_attribute("convergent")  # it may hold a barrier
        for path in libraries:
            module.link_in(self.library(path), preserve=True)
        for value in _definitions(module):
            if value.name not in own and not value.name.startswith("llvm."):
                value.linkage = "internal"
        self._optimize(module)
        if self.request["output"] == "assembly":
            return bytes(self.machine.emit_assembly(module), "utf-8")
        is_object = self.request["output"] == "object"
        return bytes(self.machine.emit_object(module) if is_object else module.as_bitcode())

    def _optimize(self, module: Any) -> None:
        tuning = self.api.create_pipeline_tuning_options(self.request["level"])
        builder = self.api.create_pass_builder(self.machine, tuning)
        unused = self.api.create_new_module_pass_manager()
        unused.add_global_dead_code_eliminate_pass()
        unused.run(module, builder)
        builder = self.api.create_pass_builder(self.machine, tuning)
        builder.getModulePassManager().run(module, builder)


def _definitions(module: Any) -> list[Any]:
    return [v for v in (*module.functions, *module.global_variables) if not v.is_declaration]


def main() -> None:
    import llvmlite.binding  # before the request comes

    llvmlite.binding.initialize_all_targets()
    llvmlite.binding.initialize_all_asmprinters()
    request: Request = marshal.load(sys.stdin.buffer)
    try:
        compiler = Compiler(request)
        for text, libraries in request["modules"]:
            marshal.dump(compiler.compile(text, libraries), sys.stdout.buffer)
            sys.stdout.buffer.flush()
    except RuntimeError as error:
        sys.exit(str(error))
    os._exit(0)


if __name__ == "__main__":
    main()
