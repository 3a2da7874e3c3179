"""A stand-in for MLIR's sparse runtime library, for tensors of i32.

It stops the program if entries come out of order, or if a tensor is read before it is finished.
"""

import ctypes
from functools import partial

import numpy as np

from support.stand_ins import callback

DENSE, COMPRESSED, SINGLETON, LOOSE = 1, 4, 8, 16
NOT_UNIQUE, NOT_ORDERED = 1, 2
EMPTY, SORT = 0, 3
WIDTHS = {0: np.uint64, 64: np.uint64, 32: np.uint32, 16: np.uint16, 8: np.uint8}
TENSORS = [None]
"""By handle."""


class Tensor:
    def __init__(self, sizes, codes):
        self.sizes, self.codes = sizes, codes
        self.entries = []
        self.arrays = None
        if all(code >> 16 == DENSE for code in codes):
            self.finish()

    def insert(self, place, value):
        if self.entries and not any(code & NOT_ORDERED for code in self.codes):
            assert self.entries[-1][0] < place or len(self.arrays or ()) == 1, "out of order"
        self.entries.append((place, value))

    def finish(self):
        self.arrays, groups = {}, [self.entries]
        for level, code in enumerate(self.codes):
            below = [self._children(group, level) for group in groups]
            groups = [group for children in below for group in children]
            ends = np.cumsum([0, *map(len, below)])
            if code >> 16 in (COMPRESSED, LOOSE):
                self.arrays["positions", level] = (
                    ends.repeat(2)[1:] if code >> 16 == LOOSE else ends
                )
            if code >> 16 != DENSE:
                self.arrays["coordinates", level] = [group[0][0][level] for group in groups]
        self.arrays["values", 0] = [group[0][1] if group else 0 for group in groups]

    def _children(self, entries, level):
        if self.codes[level] & NOT_UNIQUE:
            return [[entry] for entry in entries]
        is_dense = self.codes[level] >> 16 == DENSE
        children = {coordinate: [] for coordinate in range(self.sizes[level] * is_dense)}
        for entry in entries:
            children.setdefault(entry[0][level], []).append(entry)
        return list(children.values())


def words(address, count):
    return (ctypes.c_int64 * count).from_address(address)


def array_at(descriptor, element=ctypes.c_int64, length=None):
    _, data, offset = words(descriptor, 3)
    array = element * (length or words(descriptor, 4)[3])
    return array.from_address(data + offset * ctypes.sizeof(element))


def new_tensor(_, sizes, codes, dim_to_lvl, lvl_to_dim, pos, crd, element, action, source):
    tensor = Tensor(list(array_at(sizes)), list(array_at(codes)))
    if action & 0xFF == SORT:
        tensor.entries = sorted(TENSORS[source].entries)
        tensor.finish()
        TENSORS[source] = tensor
        return source
    assert action & 0xFF == EMPTY
    TENSORS.append(tensor)
    return len(TENSORS) - 1


def give_array(kind, dtype, result, handle, level=0):
    arrays = TENSORS[handle].arrays
    assert arrays is not None, "read before endLexInsert"
    array = arrays[kind, level] = np.ascontiguousarray(arrays[kind, level], dtype)
    words(result, 5)[:] = array.ctypes.data, array.ctypes.data, 0, len(array), 1


def insert(handle, place, cell):
    TENSORS[handle].insert(tuple(array_at(place)), array_at(cell, ctypes.c_int32, 1)[0])


def insert_row(handle, place, values, filled, added, count):
    values, filled = array_at(values, ctypes.c_int32), array_at(filled, ctypes.c_bool)
    for last in sorted(array_at(added)[:count]):
        TENSORS[handle].insert((*array_at(place)[:-1], last), values[last])
        values[last], filled[last] = 0, False


FUNCTIONS = {
    "_mlir_ciface_newSparseTensor": callback(new_tensor, 10),
    "_mlir_ciface_lexInsertI32": callback(insert, 3),
    "_mlir_ciface_expInsertI32": callback(insert_row, 6),
    "_mlir_ciface_sparseValuesI32": callback(partial(give_array, "values", np.int32), 2),
    "endLexInsert": callback(lambda handle: TENSORS[handle].finish(), 1),
    "sparseLvlSize": callback(lambda handle, level: TENSORS[handle].sizes[level], 2),
    "delSparseTensor": callback(lambda handle: TENSORS.__setitem__(handle, None), 1),
} | {
    f"_mlir_ciface_sparse{kind.title()}{width}": callback(partial(give_array, kind, dtype), 3)
    for kind in ("positions", "coordinates")
    for width, dtype in WIDTHS.items()
}
