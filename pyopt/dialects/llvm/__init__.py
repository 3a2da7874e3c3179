"""LLVM IR as a dialect: what every lowering ends in."""

from pyopt.dialects.llvm.aggregates import *
from pyopt.dialects.llvm.arithmetic import *
from pyopt.dialects.llvm.attributes import *
from pyopt.dialects.llvm.branches import *
from pyopt.dialects.llvm.calls import *
from pyopt.dialects.llvm.constants import *
from pyopt.dialects.llvm.functions import *
from pyopt.dialects.llvm.globals import *
from pyopt.dialects.llvm.intrinsics import *
from pyopt.dialects.llvm.memory import *
from pyopt.dialects.llvm.metadata import *
from pyopt.dialects.llvm.records import *
from pyopt.dialects.llvm.types import *
from pyopt.dialects.llvm.vector_intrinsics import *

RARE_MODULES = (
    "aliases",
    "block_addresses",
    "debug_info",
    "module_flags",
    "predicated_intrinsics",
    "rare_intrinsics",
)
UNKNOWN_TYPE = "unknown LLVM type"
"""How the parser's error about one starts."""
