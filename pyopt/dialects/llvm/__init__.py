"""LLVM IR as a dialect: what every lowering ends in."""

from functools import partial
from typing import TYPE_CHECKING

from pyopt.dialects.llvm.aggregates import *
from pyopt.dialects.llvm.arithmetic import *
from pyopt.dialects.llvm.attributes import *
from pyopt.dialects.llvm.branches import *
from pyopt.dialects.llvm.calls import *
from pyopt.dialects.llvm.constants import *
from pyopt.dialects.llvm.functions import *
from pyopt.dialects.llvm.globals import *
from pyopt.dialects.llvm.memory import *
from pyopt.dialects.llvm.metadata import *
from pyopt.dialects.llvm.records import *
from pyopt.dialects.llvm.types import *
from pyopt.spec.registry import rare_class

if TYPE_CHECKING:
    from pyopt.dialects.llvm.intrinsics import *
    from pyopt.dialects.llvm.vector_intrinsics import *
else:
    __getattr__ = partial(rare_class, __name__)

RARE_MODULES = (
    "intrinsics",
    "vector_intrinsics",
    "aliases",
    "block_addresses",
    "debug_info",
    "module_flags",
    "predicated_intrinsics",
    "rare_intrinsics",
)
UNKNOWN_TYPE = "unknown LLVM type"
"""How the parser's error about one starts."""
