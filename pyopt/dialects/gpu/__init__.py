"""Kernels, their launches, and the memory and streams of a device."""

from pyopt.dialects.gpu.attributes import *
from pyopt.dialects.gpu.container import verify_attribute as verify_attribute
from pyopt.dialects.gpu.device_ops import *
from pyopt.dialects.gpu.host_ops import *
from pyopt.dialects.gpu.kernels import *
from pyopt.dialects.gpu.launches import *
from pyopt.dialects.gpu.matrix_ops import *
from pyopt.dialects.gpu.objects import *
from pyopt.dialects.gpu.sparse_ops import *
from pyopt.dialects.gpu.streams import AsyncOp as AsyncOp
from pyopt.dialects.gpu.types import *
