"""Work that runs concurrently on the host, and the tokens and values that wait for it."""

from pyopt.dialects.async_.ops import *
from pyopt.dialects.async_.runtime_ops import *
from pyopt.dialects.async_.types import *
