"""Sorting the coordinates of an expanded row without comparing them: they are distinct, and bounded."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Final

from pyopt.dialects import arith
from pyopt.ir import Value, i64, index
from pyopt.transforms.sparse.storage.emitter import Emitter
from pyopt.transforms.sparse.storage.library import Library

_WORD_BITS: Final = 64
_WORDS_PER_ENTRY: Final = 32
"""Passing over this many empty words takes as long as sorting one more entry by comparisons."""


def allocate_bitmaps(e: Emitter, size: Value) -> list[Value]:
    """A bit for each coordinate below `size`, and a bit for each word of those. All are clear."""
    bitmaps = []
    for _ in range(2):
        size = e.add(e.divide(size, _WORD_BITS), 1)
        bitmaps.append(e.allocate(size, i64))
        e.fill(e.zero(i64), bitmaps[-1])
    return bitmaps


def sort_distinct(
    e: Library, count: Value, keys: Value, bitmaps: list[Value], otherwise: Callable[[], None]
) -> None:
    """`otherwise` sorts a row that is so sparse that even the shorter bitmap is mostly empty."""
    arguments = [count, keys, *bitmaps]
    e.branch(
        e.compare("ule", e.length(bitmaps[-1]), e.multiply(count, _WORDS_PER_ENTRY)),
        lambda: e.functions.call_helper(
            e.b, "_sparse_sort_distinct", arguments, [], partial(_sort, e)
        ),
        otherwise,
    )


def _sort(e: Emitter, count: Value, keys: Value, fine: Value, coarse: Value) -> None:
    """Sets each key's bits, and then reads them back in order, clearing them."""

    def mark(number: Value) -> None:
        _set_bit(e, coarse, _set_bit(e, fine, e.load(keys, number)))

    def store(key: Value, stored: Value) -> list[Value]:
        e.store(key, keys, stored)
        return [e.add(stored, 1)]

    e.loop(0, count, mark)
    store_word = partial(_drain, e, fine, store)
    e.loop(0, e.length(coarse), partial(_drain, e, coarse, store_word), [e.constant(0)])


def _set_bit(e: Emitter, bitmap: Value, number: Value) -> Value:
    """Returns the number of its word."""
    word = e.divide(number, _WORD_BITS)
    bit = e.b.value(arith.ShLI, e.constant(1, i64), e.cast(e.remainder(number, _WORD_BITS), i64))
    e.store(e.b.value(arith.OrI, e.load(bitmap, word), bit), bitmap, word)
    return word


def _drain(
    e: Emitter,
    bitmap: Value,
    visit: Callable[[Value, Value], list[Value]],
    word: Value,
    carried: Value,
) -> list[Value]:
    """Clears a word, and has `carried = visit(number of a bit, carried)` for each bit that was set."""
    from pyopt.dialects import math  # which few kernels need

    def take_lowest(bits: Value, carried: Value) -> list[Value]:
        lowest = e.cast(e.b.value(math.Cttz, bits), index)
        rest = e.b.value(arith.AndI, bits, e.subtract(bits, 1))
        return [rest, *visit(e.add(e.multiply(word, _WORD_BITS), lowest), carried)]

    start = e.load(bitmap, word)
    e.store(e.zero(i64), bitmap, word)
    return e.repeat([start, carried], lambda bits, _: e.compare("ne", bits, 0), take_lowest)[1:]
