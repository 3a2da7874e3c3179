"""Runs LLVM for one target. It is a process of its own, because LLVM aborts on what it cannot compile.

For each marshalled request on standard input, it writes a marshalled list of the modules' code. Before
that, DONE follows each module on standard error, so that a crash can be put down to the next one.
"""

from __future__ import annotations

import marshal
import os
import re
from functools import cache
from typing import Any, NoReturn, TypedDict

from pyopt.targets.llvm_passes import run_once

DONE = b"\0\n"
_libraries: dict[object, Any] = {}


class Request(TypedDict):
    triple: str
    chip: str
    features: str
    level: int
    options: list[str]
    """Of LLVM's command line. They last, so all requests to one process must have the same."""
    output: str
    """bitcode, assembly or object"""
    modules: list[tuple[str, list[str]]]
    """LLVM IR, and the files of bitcode to link with it."""


class Compiler:
    def __init__(self, request: Request) -> None:
        import llvmlite.binding

        self.api: Any = llvmlite.binding
        self.request = request
        self.features = self._features()
        self.machine: Any = None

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

    def _retarget(self, module: Any) -> Any:
        module.triple = self.machine.triple
        module.data_layout = str(self.machine.target_data)
        return module

    def compile(self, text: str, libraries: list[str]) -> bytes:
        # A machine numbers its calls, so with a shared one the code would depend on the workers.
        self.machine = self._machine(self.features)
        module = self._retarget(self.api.parse_assembly(text))
        module.verify()
        own = {value.name for value in _definitions(module)}
        for function in module.functions:
            if not _is_llvms(function):
                function.add_function_attribute("convergent")  # it may hold a barrier
        if libraries:
            values = (*module.functions, *module.global_variables)
            needed = frozenset([v.name for v in values if v.is_declaration and not _is_llvms(v)])
            module.link_in(self._library(tuple(libraries), needed), preserve=True)
        for value in _definitions(module):
            if value.name not in own and not _is_llvms(value):
                value.linkage = "internal"
        self._optimize(module)
        if self.request["output"] == "assembly":
            return bytes(self.machine.emit_assembly(module), "utf-8")
        is_object = self.request["output"] == "object"
        return bytes(self.machine.emit_object(module) if is_object else module.as_bitcode())

    def _library(self, paths: tuple[str, ...], needed: frozenset[str]) -> Any:
        """The files as one module, with only what `needed` reaches: all of libdevice is slow to copy."""
        key = self.machine.triple, paths, needed
        if key not in _libraries:
            library, *others = [self._read_library(path, needed) for path in paths]
            for other in others:
                library.link_in(other)
            self._drop_unused(library)
            _libraries[key] = library
        return _libraries[key]

    def _read_library(self, path: str, needed: frozenset[str]) -> Any:
        try:
            with open(path, "rb") as file:
                library = self._retarget(self.api.parse_bitcode(file.read()))
        except (OSError, RuntimeError) as error:
            raise RuntimeError(f"cannot read the bitcode in '{path}': {error}") from None
        for value in _definitions(library):
            if value.linkage.name not in ("internal", "private", "appending"):
                value.linkage = "weak_odr" if value.name in needed else "linkonce_odr"
        return library

    def _new_builder(self) -> Any:
        tuning = self.api.create_pipeline_tuning_options(self.request["level"])
        return self.api.create_pass_builder(self.machine, tuning)

    def _drop_unused(self, module: Any) -> None:
        passes = self.api.create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        run_once(passes, module, self._new_builder())

    def _optimize(self, module: Any) -> None:
        self._drop_unused(module)
        builder = self._new_builder()
        run_once(builder.getModulePassManager(), module, builder)


def _definitions(module: Any) -> list[Any]:
    return [v for v in (*module.functions, *module.global_variables) if not v.is_declaration]


def _is_llvms(value: Any) -> bool:
    return bool(value.name.startswith("llvm."))


def _compile_all(request: Request) -> list[bytes]:
    compiler = Compiler(request)
    codes = []
    for text, libraries in request["modules"]:
        codes.append(compiler.compile(text, libraries))
        os.write(2, DONE)
    return codes


def main() -> NoReturn:
    try:
        import llvmlite.binding  # before a request comes

        llvmlite.binding.initialize_all_targets()
        llvmlite.binding.initialize_all_asmprinters()
        set_option = cache(llvmlite.binding.set_option)
        with open(0, "rb") as requests, open(1, "wb") as answers:
            while requests.peek(1):
                request: Request = marshal.load(requests)
                for option in request["options"]:
                    set_option("pyopt", option)
                marshal.dump(_compile_all(request), answers)
                answers.flush()
    except Exception as error:
        os.write(2, str(error).encode(errors="replace"))
    finally:
        os._exit(0)  # a fork must not return to pyopt
