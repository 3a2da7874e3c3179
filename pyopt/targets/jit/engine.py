"""Optimising, generating code and linking, through llvmlite."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from typing import Any

from pyopt.dialects import llvm
from pyopt.ir import Operation, StringAttr, VectorType
from pyopt.ir.core import defined_values
from pyopt.ir.diagnostics import suggestion
from pyopt.ir.symbols import symbol_uses
from pyopt.targets.jit import huge_pages, native, runtime, sparse_runtime
from pyopt.targets.jit.splitting import split_long_functions
from pyopt.targets.jit.weights import Weights
from pyopt.targets.llvm_ir import translate
from pyopt.targets.llvm_passes import run_once

_NEVER_CALLED = 1
"""The address given to a symbol that is declared, but neither defined nor used."""
_SPARSE_ADVICE = (
    "this program was lowered for MLIR's sparse runtime library: run it as it was before lowering,"
    " lower it with --sparsifier=enable-runtime-library=false, or name libmlir_c_runner_utils among"
    " the shared libraries"
)


class Unavailable(ImportError):
    """A package or library that running a program needs cannot be loaded."""


@cache
def binding() -> Any:
    try:
        import llvmlite.binding as llvm_binding
    except ImportError:
        advice = "install it from pyopt's checkout with: pip install '.[llvm]'"
        raise Unavailable(f"running a program needs llvmlite; {advice}") from None
    llvm_binding.initialize_native_target()
    llvm_binding.initialize_native_asmprinter()
    llvm_binding.initialize_native_asmparser()
    llvm_binding.set_option("pyopt", "-enable-matrix")  # no back end knows the matrix intrinsics
    # Generated code calls the maths library, and the compiler's helpers for wide integers.
    for name in "libm.so.6", "libgcc_s.so.1":
        if llvm_binding.get_process_triple().endswith("gnu"):
            ctypes.CDLL(name, ctypes.RTLD_GLOBAL)
    return llvm_binding


def host_machine(level: int) -> Any:
    api = binding()
    features = api.get_host_cpu_features()
    if "avx2" in features:  # LLVM overrates these instructions: separate loads are faster
        features["prefer-no-gather"] = features["prefer-no-scatter"] = True
    return api.Target.from_triple(api.get_process_triple()).create_target_machine(
        cpu=api.get_host_cpu_name(),
        features=features.flatten(),
        opt=level,
        reloc="pic",
        codemodel="small",
    )


def compile_ir(text: str, level: int) -> bytes:
    """An object file for this machine. Raises RuntimeError if LLVM rejects the text."""
    api, machine = binding(), host_machine(level)
    module = api.parse_assembly(text, api.create_context())
    module.triple = machine.triple
    module.data_layout = str(machine.target_data)
    module.verify()
    tuning = api.create_pipeline_tuning_options(level)
    tuning.slp_vectorization = tuning.loop_vectorization = level >= 2
    new_builder = partial(api.create_pass_builder, machine, tuning)
    if level:
        split_long_functions(api, module, new_builder)
    builder = new_builder()
    run_once(builder.getModulePassManager(), module, builder)
    code: bytes = machine.emit_object(module)
    return code


class Executable:
    """Machine code for a module. The addresses of `exports` are valid while this object lives.

    An external symbol is looked for in `libraries`, then the built-in runtime, then the process.
    The module loses the elements of its large globals.
    """

    def __init__(
        self, module: Operation, exports: Iterable[str], level: int, libraries: Sequence[str] = ()
    ) -> None:
        api = binding()
        _check_target(module)
        self._libraries = [_load_library(path) for path in libraries]
        linker = api.JITLibraryBuilder().add_current_process()
        self._weights = Weights(module)
        text = translate(module, for_compiler=True)
        self._file_functions: list[str] = []
        for name, address in self._imports(module, "bfloat" in text).items():
            linker.import_symbol(name, address)
        if self._file_functions:
            linker.add_object_img(compile_ir(sparse_runtime.source(self._file_functions), 0))
            linker.export_symbol(sparse_runtime.GUARD)
        for name in exports:
            linker.export_symbol(name)
        # JITLink lays sections side by side. The older linker may put large constants out of reach.
        self._jit = api.create_lljit_compiler(use_jit_link=True, suppress_errors=True)
        try:
            self._library = linker.add_object_img(compile_ir(text, level)).link(
                self._jit, "program"
            )
        except RuntimeError as error:
            raise module.plain_error(f"LLVM cannot compile the program: {error}".strip()) from None

    def address(self, name: str) -> int:
        address: int = self._library[name]
        return address

    def entry(self, name: str) -> Callable[[object], None]:
        """The export `void name(ptr)`. It raises if the program cannot read or write a file."""
        if self._file_functions:
            return partial(
                sparse_runtime.guarded, self.address(sparse_runtime.GUARD), self.address(name)
            )
        return ctypes.CFUNCTYPE(None, ctypes.c_void_p)(self.address(name))

    def _imports(self, module: Operation, uses_bfloat: bool) -> dict[str, int]:
        """Raises at the first use of a symbol that is defined nowhere."""
        external = {op.sym_name: op for op in _symbols(module) if _is_external(op)}
        names = [*external, *(native.BFLOAT_HELPERS if uses_bfloat else ())]
        found = {name: address for name in names if (address := self._find(name))}
        missing = {name for name in external if name not in found and not name.startswith("llvm.")}
        missing -= {name for name in missing if external[name].linkage == "extern_weak"}
        self._file_functions = sorted(missing & sparse_runtime.functions().keys())
        missing.difference_update(self._file_functions)
        if missing:
            _refuse_uses(module, missing)
        return dict.fromkeys(missing, _NEVER_CALLED) | found

    def _find(self, name: str) -> int | None:
        if name in self._weights.addresses:
            return self._weights.addresses[name]
        for library in self._libraries:
            if address := _symbol_address(library, name):
                return address
        if name == "malloc" and huge_pages.IS_AVAILABLE:
            return _native_library(huge_pages.source(), huge_pages.NAME).address(huge_pages.NAME)
        if name in native.NAMES:
            return _native_library(native.SOURCE, *native.NAMES).address(name)
        return runtime.address_of(name) or _symbol_address(runtime.PROCESS, name)


def _symbols(module: Operation) -> list[llvm.GlobalValue]:
    return [op for op in module.regions[0].entry.ops if isinstance(op, llvm.GlobalValue)]


def _is_external(op: llvm.GlobalValue) -> bool:
    linkable = op.linkage in ("external", "extern_weak")
    return linkable and not op.regions[0].blocks and "value" not in op.attrs


def _refuse_uses(module: Operation, missing: set[str]) -> None:
    """A use in a private function that nothing calls is harmless: an unused C interface has one."""
    uses = symbol_uses(module)
    called = {reference.root for _, reference in uses}
    for user, reference in uses:
        function = user.enclosing(llvm.Func) if reference.root in missing else None
        is_dead = function and function.linkage == "private" and function.sym_name not in called
        if reference.root in missing and not is_dead:
            near = suggestion(reference.root, runtime.names())
            error = user.plain_error(f"undefined symbol '{reference.root}'")
            if sparse_runtime.LIBRARY_NAME.match(reference.root):
                raise error.hint(_SPARSE_ADVICE)
            raise error.hint(near or "define it, or name a shared library that does")


def _symbol_address(library: ctypes.CDLL, name: str) -> int | None:
    try:
        return ctypes.cast(library[name], ctypes.c_void_p).value
    except (AttributeError, UnicodeError):
        return None


def _load_library(path: str) -> ctypes.CDLL:
    try:
        return ctypes.CDLL(os.path.abspath(path) if os.path.exists(path) else path)
    except OSError as error:
        raise Unavailable(f"cannot load the shared library '{path}': {error}") from None


def _check_target(module: Operation) -> None:
    """LLVM would abort the process on code for another kind of processor."""
    host = binding().get_process_triple().partition("-")[0]
    triple = module.attrs.get("llvm.target_triple")
    if isinstance(triple, StringAttr) and triple.value.partition("-")[0] not in ("", host):
        raise module.plain_error(f"the module is for {triple}, and this machine is {host}")
    if binding().get_host_cpu_features().get("sve"):
        return
    for op in module.walk():
        for value in defined_values(op):
            if isinstance(value.type, VectorType) and value.type.is_scalable:
                raise op.error("uses scalable vectors, which this processor does not have")


class _NativeLibrary:
    def __init__(self, source: str, *names: str) -> None:
        api = binding()
        linker = api.JITLibraryBuilder().add_current_process()
        for name in names:
            linker.export_symbol(name)
        self.jit = api.create_lljit_compiler()
        self.library = linker.add_object_img(compile_ir(source, 1)).link(self.jit, "runtime")

    def address(self, name: str) -> int:
        address: int = self.library[name]
        return address


_native_library = cache(_NativeLibrary)
