"""The ops at the border between tensors and buffers."""

from pyopt.dialects.bufferization.attributes import (
    verify_argument_attribute as verify_argument_attribute,
)
from pyopt.dialects.bufferization.attributes import verify_attribute as verify_attribute
from pyopt.dialects.bufferization.ops import *
