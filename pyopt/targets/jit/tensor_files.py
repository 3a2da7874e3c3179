"""Reading sparse tensors from Matrix Market and FROSTT files."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyopt.ir.diagnostics import IRError, error_at
from pyopt.ir.locations import FileLoc
from pyopt.parser.reading import read_file

_BANNER = "%%matrixmarket"
_VALUE_COLUMNS = {"real": 1, "double": 1, "integer": 1, "complex": 2, "pattern": 0}
_MIRRORS = {"symmetric": np.positive, "skew-symmetric": np.negative, "hermitian": np.conjugate}


class Entries(NamedTuple):
    """`coordinates` has a row for each dimension, and counts from 0."""

    shape: list[int]
    coordinates: NDArray[np.int64]
    values: NDArray[Any]


def file_error(path: str, message: str, line: int = 1) -> IRError:
    return error_at(FileLoc.get(path, line, 1), message)


def read_entries(path: str, shape: Sequence[int], dtype: np.dtype[Any]) -> Entries:
    """Sorted, with repeated entries added up. A size of 0 in `shape` is taken from the file."""
    try:
        text = read_file(path, path).text
    except OSError as error:
        raise file_error(path, f"cannot read the tensor: {error.strerror}") from None
    file = _File(path, text.splitlines(), dtype)
    is_matrix = text.lstrip().lower().startswith(_BANNER) or path.lower().endswith(".mtx")
    found, coordinates, values = file.matrix_market(shape) if is_matrix else file.frostt(shape)
    order = np.lexsort(coordinates[::-1])
    coordinates, values = coordinates[:, order], values[order]
    if len(values):
        firsts = np.flatnonzero(np.r_[True, np.diff(coordinates).any(axis=0)])
        coordinates, values = coordinates[:, firsts], np.add.reduceat(values, firsts)
    return Entries(found, coordinates, values.astype(dtype))


class _File:
    """Its lines that are not blank or comments are the rows. Those of the header are taken off."""

    def __init__(self, path: str, lines: list[str], dtype: np.dtype[Any]) -> None:
        self.path = path
        self.lines = lines
        self.dtype = dtype
        self.numbers = [n for n, line in enumerate(lines) if line.lstrip()[:1] not in "%#"]
        self.header_line = 1

    def error(self, message: str, row: int | None = None) -> IRError:
        """At a row, or else at the part of the header that was read last."""
        return file_error(
            self.path, message, self.header_line if row is None else self.numbers[row] + 1
        )

    def words(self, row: int) -> list[str]:
        return self.lines[self.numbers[row]].split() if row < len(self.numbers) else []

    def take_sizes(self, count: int, what: str) -> list[int]:
        words = self.words(0)
        self.header_line = self.numbers.pop(0) + 1 if words else max(len(self.lines), 1)
        if len(words) != count or not all(w.isdecimal() and len(w) < 19 for w in words):
            raise self.error(f"expected {what}")
        return [int(word) for word in words]

    def check_shape(self, found: Sequence[int], wanted: Sequence[int]) -> None:
        pairs = zip(found, wanted, strict=False)
        if len(found) != len(wanted) or any(size not in (0, own) for own, size in pairs):
            own, other = "x".join(map(str, found)), "x".join([str(n or "?") for n in wanted])
            raise self.error(f"the tensor in the file is {own}, but the program reads a {other}")

    def check_count(self, count: int) -> None:
        if len(self.numbers) != count:
            problem = f"the header promises {count} entries, but the file has {len(self.numbers)}"
            raise self.error(problem, count if len(self.numbers) > count else None)

    def matrix_market(self, wanted: Sequence[int]) -> Entries:
        banner = next((line.lower().split() for line in self.lines if line.strip()), [])
        if len(banner) != 5 or banner[:2] != [_BANNER, "matrix"]:
            raise self.error("expected '%%MatrixMarket matrix FORMAT FIELD SYMMETRY'")
        format, field, symmetry = banner[2:]
        known = ("coordinate", "array"), _VALUE_COLUMNS, ("general", *_MIRRORS)
        for word, choices in zip(banner[2:], known, strict=True):
            if word not in choices:
                raise self.error(f"expected one of {', '.join(choices)}, not '{word}'")
        is_listed = format == "coordinate"
        what = "the numbers of rows, columns and entries" if is_listed else "the rows and columns"
        rows, columns, *count = self.take_sizes(2 + is_listed, what)
        self.check_shape([rows, columns], wanted)
        if symmetry != "general" and rows != columns:
            raise self.error(f"a {symmetry} matrix must be square")
        if is_listed:
            self.check_count(count[0])
            places, values = self.entries([rows, columns], _VALUE_COLUMNS[field])
        else:
            places, values = self.columns(rows, columns, symmetry, _VALUE_COLUMNS[field])
        if symmetry != "general":
            off_diagonal = places[0] != places[1]
            values = np.r_[values, _MIRRORS[symmetry](values[off_diagonal])]
            places = np.c_[places, places[::-1, off_diagonal]]
        return Entries([rows, columns], places, values)

    def columns(
        self, rows: int, columns: int, symmetry: str, value_columns: int
    ) -> tuple[NDArray[np.int64], NDArray[Any]]:
        """The nonzeros of a matrix that is listed column by column, whole or below its diagonal."""
        is_skew = symmetry == "skew-symmetric"
        if symmetry == "general":
            self.check_count(rows * columns)
            places = np.indices((columns, rows)).reshape(2, -1)[::-1]
        else:
            self.check_count(rows * (rows + 1) // 2 - rows * is_skew)
            places = np.array(np.triu_indices(rows, is_skew))[::-1]
        values = self.entries([], max(value_columns, 1))[1]
        return places[:, values != 0], values[values != 0]

    def frostt(self, wanted: Sequence[int]) -> Entries:
        """The extended format starts with the rank and the count, and then the sizes."""
        shape = list(wanted)
        if len(self.words(0)) == 2 and (len(shape) > 1 or len(self.words(1)) == 1):
            rank, count = self.take_sizes(2, "the rank and the number of entries")
            shape = self.take_sizes(rank, f"the sizes of {rank} dimensions")
            self.check_shape(shape, wanted)
            self.check_count(count)
            limits = shape
        elif not self.numbers:
            raise self.error("the file has no header and no entries")
        else:
            limits = [size or 1 << 62 for size in shape]
        is_pair = self.dtype.kind == "c" and len(self.words(0)) == len(shape) + 2
        places, values = self.entries(limits, 1 + is_pair)
        reached = places.max(axis=1, initial=-1) + 1
        return Entries(
            [n or int(end) for n, end in zip(shape, reached, strict=True)], places, values
        )

    def entries(self, shape: Sequence[int], columns: int) -> tuple[NDArray[np.int64], NDArray[Any]]:
        """Each row has a coordinate for each of `shape`, and `columns` numbers for the value."""
        if columns == 2 and self.dtype.kind != "c":
            raise self.error("the file has complex values, but the tensor does not")
        table = self.table(len(shape), columns)
        places, numbers = table["place"] - 1, table["value"]
        outside = ((places < 0) | (places >= np.array(shape, np.int64))).any(axis=1)
        self.refuse_first(outside, "a coordinate is out of bounds; they count from 1")
        values = numbers[:, 0] if columns else np.ones(len(table), np.int64)
        if columns == 2:
            values = np.ascontiguousarray(numbers).view(np.complex128)[:, 0]
        if self.dtype.kind == "i":
            bits = 8 * self.dtype.itemsize
            fits = (
                (values == np.trunc(values)) & (-(2 ** (bits - 1)) <= values) & (values < 2**bits)
            )
            self.refuse_first(~fits, f"the value is not an integer of {bits} bits")
            values = values.astype(np.int64)
        return places.T, values

    def refuse_first(self, is_bad: NDArray[Any], message: str) -> None:
        if is_bad.any():
            raise self.error(message, int(is_bad.argmax()))

    def table(self, rank: int, columns: int) -> NDArray[Any]:
        rows = [self.lines[number] for number in self.numbers]
        for kind in ("i8", "f8") if self.dtype.kind == "i" else ("f8",):
            layout = np.dtype([("place", "i8", (rank,)), ("value", kind, (columns,))])
            table = _parse(rows, layout)
            if table is not None:
                return table
        start, stop = 0, len(rows)
        while stop - start > 1:  # to the first row that does not parse
            middle = (start + stop) // 2
            is_early = _parse(rows[start:middle], layout) is None
            start, stop = (start, middle) if is_early else (middle, stop)
        value = ("no value", "a value", "the two parts of a value")[columns]
        raise self.error(f"expected {rank} coordinates and {value}", start)


def _parse(rows: list[str], layout: np.dtype[Any]) -> NDArray[Any] | None:
    try:
        return (
            np.loadtxt(rows, layout, comments=("%", "#"), ndmin=1) if rows else np.empty(0, layout)
        )
    except ValueError:
        return None
