"""Rewriting a long chain of views from its start.

The greedy driver starts at the end, and would go along the whole chain for each view in it.
"""

from collections.abc import Callable
from typing import Any

from pyopt.ir import Operation, Value
from pyopt.ir.limits import LONG_CHAIN
from pyopt.rewrite.rewriter import Rewriter


def shorten_chain(
    rw: Rewriter,
    end: Value,
    is_link: Callable[[Operation], bool],
    pattern: Callable[[Any, Rewriter], bool],
) -> bool:
    """If many links lead to `end`, applies to each a pattern that takes it off the one before."""
    links: dict[Operation, None] = {}
    while (link := end.producer) is not None and is_link(link) and link not in links:
        links[link] = None
        end = link.operands[0]
    if len(links) <= LONG_CHAIN or link in links:
        return False
    for link in reversed(links):
        rw.before(link)
        rw.locate(link)
        pattern(link, rw)
    return True
