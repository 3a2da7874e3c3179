"""Puts the batches' results in the order in which one run over the module leaves them."""

from __future__ import annotations

from collections.abc import Iterable

from pyopt.batches.runner import Addition, Result
from pyopt.ir.batching import Abandoned
from pyopt.printer.segments import Segment


def merge(header: Segment, results: list[Result], old_names: Iterable[str]) -> list[Segment]:
    # Each addition goes to the very start, or the very end, when it is first needed.
    front = _first_of_each([item for result in results for item in result.front[::-1]])[::-1]
    back = _first_of_each([item for result in results for item in result.back])
    names = [*old_names, *[item[0] for item in front + back]]
    names += [name for result in results for name in result.new_names]
    headers = [result.header for result in results if result.header is not None]
    if len(set(names)) < len(names) or any(other != headers[0] for other in headers):
        raise Abandoned
    if (
        len([item for item in front + back if not item[2]]) > 1
    ):  # passes may add around a definition
        raise Abandoned
    return [
        headers[0] if headers else header,
        *[item[3] for item in front],
        *[result.body for result in results],
        *[item[3] for item in back],
    ]


def _first_of_each(additions: list[Addition]) -> list[Addition]:
    """In the order in which they are made: step by step, and batch by batch within a step."""
    kept: dict[str, Addition] = {}
    for addition in sorted(additions, key=lambda item: item[1]):
        name, step, is_declaration, text = addition
        known = kept.setdefault(name, addition)
        if known[3] != text or not (is_declaration or known[1] == step):
            raise Abandoned
    return list(kept.values())
