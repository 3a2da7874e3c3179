"""pyopt: mlir-opt in Python. docs/python-api.md describes the library."""

__version__ = "0.1.0"
__all__ = ["CompiledModule", "IRError", "Module", "UsageError", "compile", "parse", "read"]

TYPE_CHECKING = False  # importing `typing` here would slow every command's start
if TYPE_CHECKING:
    from pyopt.api import CompiledModule, IRError, Module, UsageError, compile, parse, read
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'pyopt' has no attribute '{name}'")
        from pyopt import api

        return getattr(api, name)

    def __dir__():
        return sorted([*globals(), *__all__])
