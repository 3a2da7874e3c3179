"""Structured operations on tensors and buffers: a scalar body, run over a space of indices."""

from pyopt.dialects.linalg.attributes import verify_attribute as verify_attribute
from pyopt.dialects.linalg.contractions import *
from pyopt.dialects.linalg.convolutions import *
from pyopt.dialects.linalg.elementwise import *
from pyopt.dialects.linalg.kernels import *
from pyopt.dialects.linalg.ops import *
from pyopt.dialects.linalg.primitives import *
from pyopt.dialects.linalg.relayout import *
from pyopt.dialects.linalg.structured import InsOuts as InsOuts
from pyopt.dialects.linalg.structured import Structured as Structured
