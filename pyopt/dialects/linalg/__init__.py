"""Structured operations on tensors and buffers: a scalar body, run over a space of indices."""

from functools import partial
from typing import TYPE_CHECKING

from pyopt.dialects.linalg.attributes import verify_attribute as verify_attribute
from pyopt.dialects.linalg.contractions import *
from pyopt.dialects.linalg.elementwise import *
from pyopt.dialects.linalg.kernels import *
from pyopt.dialects.linalg.ops import *
from pyopt.dialects.linalg.primitives import *
from pyopt.dialects.linalg.relayout import *
from pyopt.dialects.linalg.structured import InsOuts as InsOuts
from pyopt.dialects.linalg.structured import Structured as Structured
from pyopt.spec.registry import rare_class

if TYPE_CHECKING:
    from pyopt.dialects.linalg.convolutions import *
else:
    __getattr__ = partial(rare_class, __name__)

RARE_MODULES = ("convolutions",)
