from typing import NamedTuple


class _Unset(int):
    """A default that can be told from the same number given as an option."""


OWN_SPACE = _Unset(0)
"""A private buffer stays in the memory space of the one that it replaces."""


class Settings(NamedTuple):
    tolerance: float
    fast_space: int
    small_bytes: int
    maximal: bool
