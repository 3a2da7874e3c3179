"""Buffers: allocating them, reading and writing them, and viewing them in other shapes."""

from pyopt.dialects.memref.access import *
from pyopt.dialects.memref.allocation import *
from pyopt.dialects.memref.dma import *
from pyopt.dialects.memref.views import *
