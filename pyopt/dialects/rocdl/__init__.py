"""AMD's GPUs, at the level of LLVM's intrinsics: what lowering the gpu dialect needs."""

from pyopt.dialects.rocdl.attributes import *
from pyopt.dialects.rocdl.ops import *
