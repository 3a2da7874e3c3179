"""Cuts up long functions: LLVM's loop passes take time quadratic in a function's loops."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyopt.targets.llvm_passes import run_once

_MANY_BLOCKS = 1000
_DEEPEST_CUT = 4
_PART = ".extracted"
"""What LLVM adds to a function's name, to name a loop that it took out of it."""


def split_long_functions(api: Any, module: Any, new_builder: Callable[[], Any]) -> None:
    """Each outermost loop of a long function becomes a function, which is split in turn.

    LLVM takes the loops out of short functions too. Its inliner puts those back.
    """
    long: set[str] = set()
    for _ in range(_DEEPEST_CUT):
        found = {f.name for f in module.functions if len(list(f.blocks)) > _MANY_BLOCKS} - long
        if not found:
            break
        long |= found
        passes = api.create_new_module_pass_manager()
        passes.add_sroa_pass()  # these two take descriptors apart, so that sizes stay constants
        passes.add_instruction_combine_pass()
        passes.add_loop_simplify_pass()
        passes.add_loop_extract_pass()
        run_once(passes, module, new_builder())
    for function in module.functions:
        if function.name.rpartition(_PART)[0] in long:
            function.add_function_attribute("noinline")
