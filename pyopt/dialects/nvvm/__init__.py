"""NVIDIA's GPUs, at the level of PTX instructions."""

from pyopt.dialects.nvvm.attributes import *
from pyopt.dialects.nvvm.copies import *
from pyopt.dialects.nvvm.matrices import *
from pyopt.dialects.nvvm.registers import *
from pyopt.dialects.nvvm.synchronization import *
from pyopt.dialects.nvvm.warps import *

RARE_MODULES = ("clusters", "fragments", "numbers")
