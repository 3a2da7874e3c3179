"""Python functions that stand in for a library which compiled code calls."""

import ctypes
import os
import traceback

from pyopt.targets.jit import runtime


def callback(function, arity):
    """It takes and gives words. An exception ends the program."""

    def guarded(*arguments):
        try:
            return function(*arguments) or 0
        except Exception:
            traceback.print_exc()
            os._exit(1)

    return ctypes.CFUNCTYPE(*[ctypes.c_int64] * (1 + arity))(guarded)


def install(monkeypatch, functions):
    built_in = runtime.address_of

    def address_of(name):
        if name in functions:
            return ctypes.cast(functions[name], ctypes.c_void_p).value
        return built_in(name)

    monkeypatch.setattr(runtime, "address_of", address_of)
