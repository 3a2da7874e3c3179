"""The library: what `import pyopt` offers."""

from pyopt.api.compiled import CompiledModule, compile
from pyopt.api.module import Module, parse, read
from pyopt.ir.diagnostics import IRError
from pyopt.passes.options import UsageError

__all__ = ["CompiledModule", "IRError", "Module", "UsageError", "compile", "parse", "read"]
