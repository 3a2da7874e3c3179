import pyopt.dialects._reshape_rules  # noqa: F401
from pyopt.dialects.tensor.canonicalize import casts, elements, pads, reshapes, slices  # noqa: F401
