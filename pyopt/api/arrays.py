"""NumPy arrays as memref descriptors, and back. Neither direction copies."""

from __future__ import annotations

import ctypes
import os
import weakref
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyopt.ir import DYNAMIC, IntegerAttr, MemRefType, Type
from pyopt.ir.strides import known_layout, strided_layout
from pyopt.targets.jit.runtime import PROCESS, Descriptor

_GLOBAL = 0xDEADBEEF
"""What the lowering gives as the allocated pointer of a memref.global."""

_DTYPES: dict[str, tuple[Any, ...]] = {
    "i1": (np.bool_,),
    "index": (np.int64,),
    "complex<f32>": (np.complex64,),
    "complex<f64>": (np.complex128,),
    **{f"f{bits}": (f"float{bits}",) for bits in (16, 32, 64)},
    **{f"i{bits}": (f"int{bits}", f"uint{bits}") for bits in (8, 16, 32, 64)},
    **{f"si{bits}": (f"int{bits}",) for bits in (8, 16, 32, 64)},
    **{f"ui{bits}": (f"uint{bits}",) for bits in (8, 16, 32, 64)},
}
_known_dtypes: dict[Type, list[np.dtype[Any]]] = {}


def dtypes(element: Type) -> list[np.dtype[Any]]:
    """Those that an array may have; results have the first."""
    if element not in _known_dtypes:
        _known_dtypes[element] = [np.dtype(name) for name in _DTYPES.get(str(element), ())]
    return _known_dtypes[element]


def is_array(type: MemRefType) -> bool:
    is_strided = not type.ranked or strided_layout(type) is not None
    return is_strided and isinstance(type.space, IntegerAttr | None) and bool(dtypes(type.element))


def _check_array(array: object, type: MemRefType, may_write: bool) -> NDArray[Any]:
    if not isinstance(array, np.ndarray) or isinstance(array, np.ma.MaskedArray):
        raise TypeError(f"expected a NumPy array, got {array.__class__.__name__}")
    if array.dtype not in dtypes(type.element):
        raise TypeError(f"expected dtype {dtypes(type.element)[0]}, got {array.dtype}")
    if type.ranked and array.ndim != type.rank:
        raise ValueError(f"expected {type.rank} dimensions, got {array.ndim}")
    if any(
        size not in (DYNAMIC, given) for size, given in zip(type.shape, array.shape, strict=False)
    ):
        raise ValueError(f"the array has the shape {array.shape}")
    if may_write and not array.flags.writeable:
        raise ValueError("the array is read-only, and the function may write to it")
    uneven = any(
        s % array.itemsize and n > 1 for n, s in zip(array.shape, array.strides, strict=True)
    )
    if uneven or not array.flags.aligned:
        raise ValueError("the array's elements are not aligned; pass a copy")
    return array


def as_tensor(array: object, may_write: bool, outputs: Iterable[object]) -> object:
    """A tensor is a value: any layout will do, and the caller's array never changes through it.

    Nor does it change when the function writes to one of `outputs`.
    """
    if not isinstance(array, np.ndarray) or isinstance(array, np.ma.MaskedArray):
        return array
    overlaps = (isinstance(out, np.ndarray) and np.may_share_memory(array, out) for out in outputs)
    if may_write or any(overlaps):
        return array.copy("C")
    return np.require(array, requirements=["C", "A"])


def _strides(array: NDArray[Any], type: MemRefType) -> list[int]:
    """In elements, as the type demands them. Along a dimension of one element any stride will do."""
    given = [stride // array.itemsize for stride in array.strides]
    if type.layout is None:  # an unranked memref too may be cast to the plain layout
        wanted = [1] * array.ndim
        for dim in range(array.ndim - 1, 0, -1):
            wanted[dim - 1] = wanted[dim] * array.shape[dim]
    else:
        pairs = zip(known_layout(type).strides, given, strict=True)
        wanted = [own if stride == DYNAMIC else stride for stride, own in pairs]
    if array.size and any(
        n > 1 and a != b for n, a, b in zip(array.shape, given, wanted, strict=True)
    ):
        advice = "pass numpy.ascontiguousarray(a), or give the memref a strided layout"
        found = f"the array has the strides {given} in elements, not {wanted}"
        raise ValueError(f"{found}; {advice}" if type.layout is None else found)
    return wanted


class _Memory:
    """Lends memory to NumPy, and keeps its `owner` alive."""

    def __init__(self, interface: dict[str, Any], owner: object) -> None:
        self.__array_interface__ = interface
        self.owner = owner


class _Allocation:
    """Memory from the program's malloc, freed when the last array over it is collected."""

    def __init__(self, address: int) -> None:
        weakref.finalize(self, PROCESS.free, ctypes.c_void_p(address)).atexit = False


class Frame:
    """The arrays of one call. It knows who owns each buffer that the function may return."""

    def __init__(self, program: object) -> None:
        self.owners: dict[int, object] = {_GLOBAL: program}
        self.descriptors: list[object] = []

    def describe(self, given: object, type: MemRefType, may_write: bool) -> list[int]:
        """The words of a descriptor. Raises TypeError or ValueError if the array does not fit."""
        array = _check_array(given, type, may_write)
        strides = _strides(array, type)
        offset = known_layout(type).offset if type.ranked else 0
        offset = 0 if offset == DYNAMIC else offset
        start = array.ctypes.data - offset * array.itemsize
        self.owners.setdefault(start, array)
        words = [start, start, offset, *array.shape, *strides]
        if type.ranked:
            return words
        descriptor = (ctypes.c_int64 * len(words))(*words)
        self.descriptors.append(descriptor)
        return [array.ndim, ctypes.addressof(descriptor)]

    def path(self, given: Any) -> int:
        """The address of a file's name as a C string."""
        name = os.fsencode(given)
        if b"\0" in name:
            raise ValueError("a file's name cannot have a null character")
        string = ctypes.create_string_buffer(name)
        self.descriptors.append(string)
        return ctypes.addressof(string)

    def own_array(self, words: list[int], type: MemRefType) -> NDArray[Any]:
        """As `array`, but a copy where that would be a view of an argument or a global."""
        array = self.array(words, type)
        return array if isinstance(self.owners[words[0]], _Allocation) else array.copy()

    def array(self, words: list[int], type: MemRefType) -> NDArray[Any]:
        """A view of an argument or a global, or else the new owner of a buffer."""
        if type.ranked:
            memref = Descriptor.of(words)
        else:
            memref = Descriptor.read(*words)
            PROCESS.free(ctypes.c_void_p(words[1]))
        if memref.allocated not in self.owners:
            self.owners[memref.allocated] = _Allocation(memref.allocated)
        owner, dtype = self.owners[memref.allocated], dtypes(type.element)[0]
        if 0 in memref.sizes:
            return np.empty(memref.sizes, dtype)
        writable = (
            owner.flags.writeable if isinstance(owner, np.ndarray) else memref.allocated != _GLOBAL
        )
        interface = {
            "version": 3,
            "typestr": dtype.str,
            "shape": tuple(memref.sizes),
            "strides": tuple([stride * dtype.itemsize for stride in memref.strides]),
            "data": (memref.aligned + memref.offset * dtype.itemsize, not writable),
        }
        return np.asarray(_Memory(interface, owner))
