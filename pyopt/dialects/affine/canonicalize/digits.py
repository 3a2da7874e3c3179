"""Patterns for affine.delinearize_index and affine.linearize_index."""

from collections.abc import Sequence
from typing import NamedTuple

from pyopt.dialects.affine import DelinearizeIndex, LinearizeIndex
from pyopt.dialects.affine.builders import delinearize, folded_product, linearize
from pyopt.dialects.arith.builders import constant
from pyopt.ir import Dominance, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import Mixed, constant_int

PaddedBasis = Sequence[Mixed | None]


def _known(basis: PaddedBasis) -> list[Mixed]:
    return [size for size in basis if size is not None]


def _split(rw: Rewriter, value: Value, basis: PaddedBasis) -> list[Value]:
    return delinearize(rw, value, _known(basis), not basis or basis[0] is not None)


def _is_one(size: Mixed | None) -> bool:
    return size is not None and constant_int(size) == 1


def _disjoint_source(op: DelinearizeIndex) -> LinearizeIndex | None:
    source = op.linear_index.producer
    return source if isinstance(source, LinearizeIndex) and source.disjoint else None


def _join_leading(rw: Rewriter, source: LinearizeIndex, dropped: int) -> Value:
    with rw.saved():
        rw.locate(source)
        return linearize(rw, source.multi_index[:-dropped], source.basis[:-dropped], True)


@canonicalizes(DelinearizeIndex)
def cancel_common_tail(op: DelinearizeIndex, rw: Rewriter) -> bool:
    """split(join disjoint [a, b, c] by (2, 3, 4)) into (6, 4)  =>  split(join [a, b]) into (6), c"""
    source = _disjoint_source(op)
    if source is None:
        return False
    joined, split = source.basis, op.basis
    count = 0
    while count < min(len(joined), len(split)) and joined[-1 - count] == split[-1 - count]:
        count += 1
    if not count:
        return False
    if count == len(joined) == len(split) and len(source.multi_index) == len(op.results):
        rw.replace(op, source.multi_index)
    else:
        leading = _split(rw, _join_leading(rw, source, count), op.padded_basis[:-count])
        rw.replace(op, leading + source.multi_index[-count:])
    return True


@canonicalizes(DelinearizeIndex, benefit=2)
def drop_unit_sizes(op: DelinearizeIndex, rw: Rewriter) -> bool:
    """into (4, 1, 8)  =>  into (4, 8), and a constant 0"""
    kept = [size for size in op.padded_basis if not _is_one(size)]
    if len(kept) == len(op.results):
        return False
    zero = constant(rw, 0)
    digits = iter(_split(rw, op.linear_index, kept) if kept else ())
    rw.replace(op, [zero if _is_one(size) else next(digits) for size in op.padded_basis])
    return True


@canonicalizes(DelinearizeIndex)
def split_last_digit(op: DelinearizeIndex, rw: Rewriter) -> bool:
    """split(join disjoint [a, b] by (4, 6)) into (4, 2, 3)  =>  split(a) into (4), split(b) into (2, 3)"""
    source = _disjoint_source(op)
    if source is None or not source.basis:
        return False
    last, basis = source.basis[-1], op.basis
    if not isinstance(last, int):
        return False
    product = 1
    count = 0
    for size in reversed(basis):
        if product >= last or not isinstance(size, int):
            break
        product *= size
        count += 1
    if product != last or count < 2:
        return False
    leading = _split(rw, _join_leading(rw, source, 1), op.padded_basis[:-count])
    rw.replace(op, leading + delinearize(rw, source.multi_index[-1], basis[-count:]))
    return True


class _Run(NamedTuple):
    """The digits from `start` of a join are `length` results of `source`, from `first`."""

    source: DelinearizeIndex
    start: int
    first: int
    length: int


def _run_at(op: LinearizeIndex, start: int) -> _Run | None:
    digits, sizes = op.multi_index, op.padded_basis
    source, first = digits[start].producer, digits[start].index
    if not isinstance(source, DelinearizeIndex):
        return None
    own, given = sizes[start], source.padded_basis[first]
    if own != given:
        # The first size may differ where it has no bearing, or where `disjoint` vouches for it.
        if first or not (start == 0 or (op.disjoint and given is None)):
            return None
        if isinstance(own, Value) and not Dominance().is_available(own, source):
            return None
    length = 1
    for digit, size in zip(
        source.results[first + 1 :], source.padded_basis[first + 1 :], strict=True
    ):
        position = start + length
        if position == len(digits) or digits[position] is not digit or sizes[position] != size:
            break
        length += 1
    return _Run(source, start, first, length) if length > 1 else None


@canonicalizes(LinearizeIndex)
def cancel_split_runs(op: LinearizeIndex, rw: Rewriter) -> bool:
    """a, b, c = split x into (2, 3, 4); join [y, b, c] by (5, 3, 4)
    =>  a, bc = split x into (2, 12); join [y, bc] by (5, 12)
    """
    runs: dict[DelinearizeIndex, _Run] = {}
    start = 0
    while start < len(op.multi_index):
        run = _run_at(op, start)
        start += run.length if run and runs.setdefault(run.source, run) is run else 1
    if not runs:
        return False
    digits, basis = op.multi_index, op.padded_basis
    replacements: dict[DelinearizeIndex, list[Value]] = {}
    merged = [_merge_run(rw, run, basis, replacements) for run in runs.values()]
    for run, (digit, size) in reversed(list(zip(runs.values(), merged, strict=True))):
        digits[run.start : run.start + run.length] = [digit]
        basis[run.start : run.start + run.length] = [size]
    rw.replace(op, linearize(rw, digits, _known(basis), op.disjoint))
    for source, results in replacements.items():
        rw.replace(source, results)
    return True


def _merge_run(
    rw: Rewriter, run: _Run, basis: PaddedBasis, replacements: dict[DelinearizeIndex, list[Value]]
) -> tuple[Value, Mixed | None]:
    """The one digit that stands for the run, and its size."""
    source, first = run.source, run.first
    sizes = basis[run.start : run.start + run.length]
    with rw.saved():
        rw.before(source)
        size = None if sizes[0] is None else folded_product(rw, _known(sizes))
        if run.length == len(source.results):
            return source.linear_index, size
        rw.locate(source)
        coarse = source.padded_basis
        coarse[first : first + run.length] = [size]
        digits = _split(rw, source.linear_index, coarse)
        fine = _split(rw, digits[first], sizes)
    replacements[source] = digits[:first] + fine + digits[first + 1 :]
    return digits[first], size


@canonicalizes(LinearizeIndex)
def drop_leading_zero(op: LinearizeIndex, rw: Rewriter) -> bool:
    """join [0, a, b] by (2, 3, 4)  =>  join [a, b] by (3, 4)"""
    if len(op.multi_index) < 2 or constant_int(op.multi_index[0]) != 0:
        return False
    rw.replace(op, linearize(rw, op.multi_index[1:], op.inner_basis, op.disjoint))
    return True


@canonicalizes(LinearizeIndex)
def drop_unit_digits(op: LinearizeIndex, rw: Rewriter) -> bool:
    """join [a, 0, b] by (2, 1, 4)  =>  join [a, b] by (2, 4). If disjoint, any such digit is 0."""
    kept = [
        (digit, size)
        for digit, size in zip(op.multi_index, op.padded_basis, strict=True)
        if not (_is_one(size) and (op.disjoint or constant_int(digit) == 0))
    ]
    if len(kept) == len(op.multi_index):
        return False
    digits, sizes = [digit for digit, _ in kept], _known([size for _, size in kept])
    rw.replace(op, linearize(rw, digits, sizes, op.disjoint) if kept else constant(rw, 0))
    return True
