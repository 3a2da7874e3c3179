"""The llvm dialect as LLVM IR text. It needs no LLVM library.

The ops of another dialect, such as nvvm, translate if a module of that name here adds them to
`function.INSTRUCTIONS`.
"""

from pyopt.targets.llvm_ir.module import translate

__all__ = ["translate"]
