"""A loaded program, whose functions take and return their scalars as 64-bit words."""

from __future__ import annotations

import ctypes
import sys
import weakref
from collections.abc import Callable, Iterable, Sequence

from pyopt.dialects import llvm
from pyopt.ir import Operation
from pyopt.targets.jit import runtime
from pyopt.targets.jit.engine import Executable
from pyopt.targets.jit.thunks import Thunks


class Program:
    """Compiles `module`, which it changes, so that `functions` can be called.

    Its constructors run at once, and its destructors when it is closed or collected.
    """

    def __init__(
        self,
        module: Operation,
        functions: Iterable[str],
        level: int,
        libraries: Sequence[str] = (),
    ) -> None:
        thunks = Thunks(module)
        names = {name: thunks.calling(name) for name in functions}
        start, stop = map(thunks.running_structors, (llvm.GlobalCtors, llvm.GlobalDtors))
        code = Executable(module, [*names.values(), start, stop], level, libraries)
        self._thunks = {name: code.entry(thunk) for name, thunk in names.items()}
        _enter(code.entry(start), None)
        self.close = weakref.finalize(self, lambda: _enter(code.entry(stop), None))

    def call(self, name: str, arguments: Sequence[int], result_count: int) -> list[int]:
        """Words may be given signed or not, and come back signed. Narrow results have junk above."""
        slots = (ctypes.c_int64 * max(len(arguments), result_count))(*arguments)
        _enter(self._thunks[name], slots)
        return slots[:result_count]


def _enter(thunk: Callable[[object], None], slots: object) -> None:
    """Python and C buffer their output apart, so each is flushed before the other writes."""
    sys.stdout.flush()
    thunk(slots)
    runtime.flush()
