"""Lets a pass say that a batch of a module is not enough for it. See `pyopt.batches`."""

from contextvars import ContextVar

in_batch: ContextVar[bool] = ContextVar("in_batch", default=False)


class Abandoned(Exception):
    """The job cannot be done in batches."""


def require_whole_module() -> None:
    """For a separable pass to call where it turns to what all functions share, such as a counter."""
    if in_batch.get():
        raise Abandoned
