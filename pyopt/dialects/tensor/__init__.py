"""Tensors as values: making them, slicing them and reshaping them."""

from pyopt.dialects.tensor.creation import *
from pyopt.dialects.tensor.indexing import *
from pyopt.dialects.tensor.shaping import *
