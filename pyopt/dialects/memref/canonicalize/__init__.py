import pyopt.dialects._reshape_rules  # noqa: F401
from pyopt.dialects.memref.canonicalize import buffers, scopes, views  # noqa: F401
