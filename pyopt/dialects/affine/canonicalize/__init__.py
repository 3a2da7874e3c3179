from pyopt.dialects.affine.canonicalize import digits, maps

__all__ = ["digits", "maps"]
