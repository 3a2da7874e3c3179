"""SciPy's sparse arrays as the buffers and sizes of a sparse tensor, and back."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyopt.api.arrays import Frame, dtypes
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.dialects.sparse_tensor.layout import VALUES, arrays_of, buffer_types
from pyopt.dialects.sparse_tensor.levels import (
    COMPRESSED,
    DENSE,
    LOOSE_COMPRESSED,
    SINGLETON,
)
from pyopt.ir import DYNAMIC, FALSE, MemRefType, Type, bit_width
from pyopt.ir.affine_expr import DIM, FLOORDIV, MOD
from pyopt.spec.functions import FunctionLike

Array = NDArray[Any]
_DESCRIPTOR_WORDS = 5


def protect_arguments(function: FunctionLike) -> None:
    """Have it copy a sparse argument before changing it: to grow a buffer is to free the old one."""
    pairs = zip(function.input_types, function.input_attrs, strict=True)
    read_only = {"bufferization.writable": FALSE}
    if function.is_public and any(map(encoding_of, function.input_types)):
        function.set_input_attrs([own | read_only if encoding_of(t) else own for t, own in pairs])


def _scipy() -> Any:
    try:
        import scipy.sparse
    except ImportError:
        raise ImportError("passing sparse tensors needs SciPy: pip install scipy") from None
    return scipy.sparse


class SparseFormat:
    """A sparse tensor type as it crosses a call: its buffers, its level sizes, and their lengths."""

    def __init__(self, tensor_type: Type) -> None:
        type = self.type = SparseType(tensor_type)
        self.arrays = arrays_of(type.encoding)
        self.buffer_types = buffer_types(type)
        self.word_count = (_DESCRIPTOR_WORDS + 1) * len(self.arrays) + type.lvl_rank
        exprs = type.dim_to_lvl.results
        self.dims = [expr.dims.bit_length() - 1 for expr in exprs]
        self.blocks = [expr.rhs.value for expr in exprs if expr.kind == MOD]
        levels = list(zip([level.format for level in type.levels], self.dims, strict=True))
        kinds = [expr.kind for expr in exprs]
        self.native = ""  # the name of SciPy's format with the same arrays
        if levels == [(DENSE, 0), (COMPRESSED, 1), (DENSE, 0), (DENSE, 1)]:
            self.native = "bsr"
        elif kinds == [DIM, DIM] and [format for format, _ in levels] == [DENSE, COMPRESSED]:
            self.native = "csc" if self.dims[0] else "csr"

    def __str__(self) -> str:
        return str(self.type.type)

    @property
    def is_supported(self) -> bool:
        type, formats = self.type, (DENSE, COMPRESSED, LOOSE_COMPRESSED, SINGLETON)
        has_dtype = bool(dtypes(type.element)) and str(type.element) != "f16"
        is_plain = not type.is_slice and type.encoding.lvl_to_dim is not None
        return has_dtype and is_plain and all(level.format in formats for level in type.levels)

    # Into the program

    def words(self, frame: Frame, given: Any) -> list[int]:
        """Raises TypeError or ValueError if the array does not fit the type."""
        sizes = self._level_sizes(given)
        if self.native:
            matrix = given.tobsr(self.blocks) if self.blocks else given.asformat(self.native)
            if not matrix.has_canonical_format:
                matrix = matrix.copy()
                matrix.sum_duplicates()
            count = matrix.indptr[-1]
            arrays = [matrix.indptr, matrix.indices[:count], matrix.data[:count].ravel()]
        else:
            arrays = self._pack(given.tocoo(copy=True), sizes)
        words: list[int] = []
        for array, kind, type in zip(arrays, self.arrays, self.buffer_types, strict=True):
            buffer = array if kind.kind == VALUES else _narrowed(array, type)
            words += frame.describe(
                np.require(buffer, requirements=["C", "A"]), type, may_write=False
            )
        return words + sizes + [array.size for array in arrays]

    def _level_sizes(self, given: Any) -> list[int]:
        type = self.type
        if not _scipy().issparse(given):
            raise TypeError(f"expected a scipy.sparse array, got {given.__class__.__name__}")
        if given.dtype not in dtypes(type.element):
            raise TypeError(f"expected dtype {dtypes(type.element)[0]}, got {given.dtype}")
        pairs = zip(type.dim_shape, given.shape, strict=False)
        if len(given.shape) != type.dim_rank or any(n not in (DYNAMIC, own) for n, own in pairs):
            raise ValueError(f"the array has the shape {given.shape}")
        sizes = type.encoding.lvl_shape(given.shape)
        if type.encoding.dim_shape(sizes) != tuple(given.shape):
            raise ValueError(f"the shape {given.shape} is not a whole number of blocks")
        return list(sizes)

    def _pack(self, entries: Any, sizes: Sequence[int]) -> list[Array]:
        """Level by level, `parents` has each entry's position among the `count` of the level above."""
        entries.sum_duplicates()
        levels = []
        for expr, dim in zip(self.type.dim_to_lvl.results, self.dims, strict=True):
            along = entries.coords[dim].astype(np.int64)
            levels.append(
                along if expr.kind == DIM else divmod(along, expr.rhs.value)[expr.kind == MOD]
            )
        order = np.lexsort(levels[::-1])
        levels = [unsorted[order] for unsorted in levels]
        parents, count = np.zeros(len(order), np.int64), 1
        arrays: list[Array] = []
        for number, level in enumerate(self.type.levels):
            size, places = sizes[number], levels[number]
            if level.format == DENSE:
                parents, count = parents * size + places, count * size
            elif level.format == SINGLETON:
                stored = np.zeros(count, np.int64)
                stored[parents] = places
                if (stored[parents] != places).any():
                    raise ValueError("it has several entries where a singleton level holds one")
                arrays.append(stored if level.soa else np.column_stack([arrays.pop(), stored]))
            else:
                is_new = np.ones(len(order), bool)
                if key := levels[number : number + self.type.entered_together(number)]:
                    is_new[1:] = np.diff([parents, *key]).any(axis=0)
                ends = np.r_[0, np.bincount(parents[is_new], minlength=count).cumsum()]
                is_loose = level.format == LOOSE_COMPRESSED
                arrays += [ends.repeat(2)[1:-1] if is_loose else ends, places[is_new]]
                parents, count = is_new.cumsum() - 1, int(ends[-1])
        values = np.zeros(count, entries.dtype)
        values[parents] = entries.data[order]
        return [*[array.ravel() for array in arrays], values]

    # Out of the program

    def array(self, frame: Frame, words: list[int]) -> Any:
        """CSR, CSC and BSR take over the buffers. Any other format becomes COO."""
        start = _DESCRIPTOR_WORDS * len(self.arrays)
        sizes, lengths = words[start : -len(self.arrays)], words[-len(self.arrays) :]
        buffers = [
            frame.own_array(words[_DESCRIPTOR_WORDS * n :][:_DESCRIPTOR_WORDS], type)[:length]
            for n, (type, length) in enumerate(zip(self.buffer_types, lengths, strict=True))
        ]
        *numbers, values = buffers
        numbers = [_widened(array) for array in numbers]
        shape = self.type.encoding.dim_shape(sizes)
        if not self.native:
            return _scipy().coo_array(self._unpack(numbers, values, sizes), shape=shape)
        make = getattr(_scipy(), self.native + "_array")
        return make((values.reshape(-1, *self.blocks), *numbers[::-1]), shape=shape)

    def _unpack(
        self, numbers: list[Array], values: Array, sizes: Sequence[int]
    ) -> tuple[Array, tuple[Array, ...]]:
        """The values, and their coordinates in each dimension."""
        columns = iter(
            column
            for array, kind in zip(numbers, self.arrays, strict=False)
            for column in array.reshape(-1, kind.width).T
        )
        at = np.zeros(1, np.int64)
        dims = np.zeros((self.type.dim_rank, 1), np.int64)
        exprs = self.type.dim_to_lvl.results
        for level, size, expr, dim in zip(self.type.levels, sizes, exprs, self.dims, strict=True):
            if level.format != SINGLETON:
                if level.format == DENSE:
                    starts, counts = at * size, np.full(len(at), size)
                else:
                    positions, at = next(columns), at * (1 + (level.format == LOOSE_COMPRESSED))
                    starts, counts = positions[at], positions[at + 1] - positions[at]
                at = (starts - (counts.cumsum() - counts)).repeat(counts) + np.arange(counts.sum())
                dims = dims.repeat(counts, axis=1)
            places = at % max(size, 1) if level.format == DENSE else next(columns)[at]
            dims[dim] += places.astype(np.int64) * (expr.rhs.value if expr.kind == FLOORDIV else 1)
        return values[at], tuple(dims)


def _narrowed(numbers: Array, type: MemRefType) -> Array:
    """Positions or coordinates, which are unsigned, in the width that the encoding has."""
    width = bit_width(type.element)
    if width < 8 * numbers.itemsize and numbers.size and int(numbers.max()) >> width:
        raise ValueError(f"its positions or coordinates do not fit in {width} bits")
    return numbers.astype(f"int{width}", copy=False)


def _widened(numbers: Array) -> Array:
    if numbers.itemsize == 8 or (numbers.itemsize == 4 and numbers.min(initial=0) >= 0):
        return numbers
    return numbers.view(f"uint{8 * numbers.itemsize}").astype(np.int64)
