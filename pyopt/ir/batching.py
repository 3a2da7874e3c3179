"""What a pass may know of how the work is shared out. See `pyopt.batches`."""

from contextvars import ContextVar

in_batch: ContextVar[bool] = ContextVar("in_batch", default=False)
processes: ContextVar[int] = ContextVar("processes", default=1)
"""How many may work at once. The command raises it; the library does not."""


class Abandoned(Exception):
    """The job cannot be done in batches."""


def require_whole_module() -> None:
    """For a separable pass to call where it turns to what all functions share, such as a counter."""
    if in_batch.get():
        raise Abandoned
