"""The llvm dialect as LLVM IR text. It needs no LLVM library.

The modules `nvvm` and `rocdl` add to `function.INSTRUCTIONS` when their first op is met.
"""

from pyopt.targets.llvm_ir.module import translate

__all__ = ["translate"]
