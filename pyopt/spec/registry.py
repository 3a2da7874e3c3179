"""Finds ops, types and attributes by name. A dialect is imported when it is first mentioned."""

from __future__ import annotations

import os
from collections.abc import Iterator
from importlib import import_module
from keyword import iskeyword
from typing import Any, Final

from pyopt.grammar.tables import PACKAGE
from pyopt.ir.core import OpInfo

OPS: Final[dict[str, OpInfo]] = {}
SYMBOLS: Final[dict[str, Any]] = {}
"""Dialect types and attributes by their spelling: `!llvm.ptr`, `#arith.fastmath`."""

MLIR_DIALECTS: Final = frozenset(
    "acc amdgpu amx arm_neon arm_sme arm_sve async bufferization complex dlti emitc gpu index irdl"
    " linalg llvm ml_program mpi nvgpu nvvm omp pdl pdl_interp ptr quant rocdl shape shard smt"
    " sparse_tensor spirv tensor tosa transform ub vector wasmssa x86vector xegpu xevm".split()
)
"""Known so that a file that needs one which pyopt lacks is told so."""

PARTIAL_DIALECTS: Final = frozenset(["nvvm", "rocdl", "spirv"])
"""What pyopt lacks of these is treated as it is in a dialect that it lacks wholly."""

_modules: Final[dict[str, str]] = {}


def dialect_modules() -> dict[str, str]:
    """The module of each dialect. Each package in pyopt/dialects is one."""
    if not _modules:
        for entry in os.scandir(os.path.join(PACKAGE, "dialects")):
            if entry.is_dir() and not entry.name.startswith("_"):
                stem = entry.name.removesuffix("_")
                _modules[stem if iskeyword(stem) else entry.name] = "pyopt.dialects." + entry.name
    return _modules


def declare_dialect(name: str, module: str) -> None:
    dialect_modules().setdefault(name, module)


def load_dialect(name: str) -> Any:
    """The dialect's module, or None if there is no such dialect."""
    module = dialect_modules().get(name)
    if module is None:
        from pyopt.spec.plugins import DIALECTS, load_installed

        return load_installed(DIALECTS, name)
    return import_module(module)


def _rare_modules(dialect: Any) -> Iterator[Any]:
    """Imports, one at a time, those that it lists in `RARE_MODULES`. Most files need none."""
    for module in getattr(dialect, "RARE_MODULES", ()):
        yield import_module(f"{dialect.__name__}.{module}")


def load_whole_dialect(name: str) -> Any:
    dialect = load_dialect(name)
    list(_rare_modules(dialect))
    return dialect


def rare_class(package: str, name: str) -> Any:
    """For the `__getattr__` of a dialect's package, so that it has its rare modules' classes too."""
    dialect = import_module(package)
    if name[:1].isupper():  # and not a hook, or a module that is being imported
        for module in _rare_modules(dialect):
            if hasattr(module, name):
                return vars(dialect).setdefault(name, getattr(module, name))
    raise AttributeError(f"module {package!r} has no attribute {name!r}")


def attribute_hook(dialect: str, hook: str) -> Any:
    """A dialect's check on attributes with its prefix, or None. Most prefixes name no dialect at
    all, so this does not search the installed plugins, which is slow.
    """
    return getattr(load_dialect(dialect), hook, None) if dialect in dialect_modules() else None


def find_op(name: str) -> OpInfo | None:
    if name not in OPS and "." in name:
        more = _rare_modules(load_dialect(name.partition(".")[0]))
        while name not in OPS and next(more, None) is not None:
            pass
    return OPS.get(name)


def op_named(name: str) -> OpInfo:
    info = find_op(name)
    assert info is not None, name
    return info


def missing_dialect(name: str) -> str:
    """Names the cause when `name` is a dialect of MLIR that pyopt does not have, else ""."""
    if name in PARTIAL_DIALECTS:
        return f"pyopt does not have this part of MLIR's '{name}' dialect"
    if name in MLIR_DIALECTS and name not in dialect_modules():
        return f"pyopt does not have MLIR's '{name}' dialect"
    return ""
