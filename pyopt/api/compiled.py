"""Compiling a module, and calling its functions."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from pyopt.api.module import Module, parse, room_to_work
from pyopt.dialects.dlti.layout import index_width
from pyopt.ir.diagnostics import suggestion
from pyopt.spec.functions import FunctionLike

if TYPE_CHECKING:
    from pyopt.api.function import Function


class CompiledModule:
    """Machine code. Each function is an attribute, or an item if its name is no identifier."""

    def __init__(self, functions: dict[str, Function]) -> None:
        self._functions = functions

    def __getitem__(self, name: str) -> Function:
        return self._functions[name]

    def __getattr__(self, name: str) -> Function:
        functions: dict[str, Function] = vars(self).get("_functions", {})
        if name not in functions:
            problem = f"the module defines no function '{name}'; {suggestion(name, functions)}"
            raise AttributeError(problem.removesuffix("; "))
        return functions[name]

    def __dir__(self) -> list[str]:
        return list(self._functions)


def compile(
    module: Module | str,
    *,
    opt_level: int = 3,
    shared_libs: Iterable[str | os.PathLike[str]] = (),
) -> CompiledModule:
    """Lower a copy of `module`, and compile it for this machine.

    Raises IRError at an op that cannot be lowered or a symbol that is not defined, and ImportError
    without `pyopt[llvm]`.
    """
    from pyopt.targets.jit.engine import binding

    binding()  # without the extra, this says how to install it
    from pyopt.api.function import Function, Signature
    from pyopt.api.sparse_arrays import protect_arguments
    from pyopt.passes.convert.lower_to_llvm import make_sequential
    from pyopt.targets.jit.program import Program
    from pyopt.transforms.bufferize.model import has_tensors

    if opt_level not in range(4):
        raise ValueError(f"opt_level must be 0, 1, 2 or 3, not {opt_level!r}")
    if isinstance(shared_libs, str):
        raise TypeError("shared_libs must be a list of paths, not one string")
    copy = parse(module) if isinstance(module, str) else module.clone()
    copy.verify()
    if index_width(copy.op) != 64:
        raise copy.op.plain_error("calling from Python needs a data layout with a 64-bit index")
    on_tensors = any(map(has_tensors, copy.op.walk()))
    if on_tensors:
        make_sequential(copy.op)
    defined = [op for op in copy.op.regions[0].entry.ops if isinstance(op, FunctionLike)]
    stated = {op: (op.input_types, op.output_types) for op in defined if not op.is_declaration}
    for function in stated:
        protect_arguments(function)
    if on_tensors:
        copy.run("bufferize-program")
    signatures = {op.sym_name: Signature(op, *types) for op, types in stated.items()}
    copy.run("lower-to-llvm" if opt_level >= 2 else "lower-to-llvm{interleave=false}")
    callable_names = [name for name, signature in signatures.items() if not signature.problem]
    with room_to_work():
        program = Program(
            copy.op, callable_names, opt_level, [os.fspath(path) for path in shared_libs]
        )
    return CompiledModule({name: Function(program, s) for name, s in signatures.items()})
