"""The functions with which a sparse program reads and writes files, as MLIR's library names them.

They run in Python. One that fails leaves the machine code with a `longjmp`, and `guarded` raises its
error. Every argument and result travels as a 64-bit word.
"""

from __future__ import annotations

import ctypes
import os
import re
import struct
import threading
from collections.abc import Callable, Iterable
from ctypes import POINTER, c_int64, c_void_p
from functools import cache, partial
from itertools import count
from typing import TYPE_CHECKING, Any

from pyopt.ir import UNKNOWN_LOC, bf16, error_at
from pyopt.targets.jit import runtime
from pyopt.targets.jit.runtime import Descriptor
from pyopt.transforms.sparse.storage.abi import ELEMENTS, WIDTHS, decode_dimensions

if TYPE_CHECKING:
    from numpy.typing import NDArray

GUARD = "pyopt.guard"
LIBRARY_NAME = re.compile(
    "(_mlir_ciface_)?(newSparseTensor|delSparseTensor$|endLexInsert|(lex|exp)Insert"
    "|sparse(Values|Positions|Coordinates|LvlSize|DimSize))"
)
"""Of the functions that only MLIR's library has: those on its tensor objects."""

_C = "_mlir_ciface_"
_FORMATS = dict(
    zip(ELEMENTS.values(), ("d", "f", "e", "H", "q", "i", "h", "b", "dd", "ff"), strict=True)
)
_JUMP_BUFFER_WORDS = 128
_objects: dict[int, Any] = {}
_handles = count(1)
_running = threading.local()


def _keep(item: object) -> int:
    handle = next(_handles)
    _objects[handle] = item
    _running.call.handles.append(handle)
    return handle


def _text(address: int) -> str:
    return os.fsdecode(ctypes.string_at(address)) if address else ""


def _numbers(address: int) -> list[int]:
    """The contents of a memref<?xindex>."""
    memref = Descriptor.read(1, address)
    return list((c_int64 * memref.sizes[0]).from_address(memref.aligned + 8 * memref.offset))


def _fill(address: int, array: NDArray[Any]) -> None:
    memref = Descriptor.read(1, address)
    start = memref.aligned + memref.offset * array.itemsize
    ctypes.memmove(start, array.ctypes.data, array.nbytes)


@cache
def _c_string(text: str) -> ctypes.Array[ctypes.c_char]:
    return ctypes.create_string_buffer(os.fsencode(text))


def _tensor_filename(number: int) -> int:
    variable = f"TENSOR{number}"
    if variable not in os.environ:
        raise error_at(UNKNOWN_LOC, f"the program reads the file that ${variable} names; set it")
    return ctypes.addressof(_c_string(os.environ[variable]))


class _Reader:
    def __init__(self, name: int, shape: int, code: int) -> None:
        import numpy as np

        from pyopt.targets.jit.tensor_files import read_entries

        self.path = _text(name)
        self.suffix = list(_FORMATS)[(code & 0xFF) - 1]
        dtype = {"BF16": "d", "C64": "D", "C32": "F"}.get(self.suffix, _FORMATS[self.suffix])
        self.entries = read_entries(self.path, _numbers(shape), np.dtype(dtype))
        self.sizes = (c_int64 * len(self.entries.shape))(*self.entries.shape)

    def read(self, width: int, dim_to_lvl: int, coordinates: int, values: int) -> None:
        import numpy as np

        from pyopt.targets.jit.tensor_files import file_error

        levels = []
        for dim, block, is_place in decode_dimensions(_numbers(dim_to_lvl)):
            if block and self.sizes[dim] % block:
                problem = f"the size {self.sizes[dim]} is not a multiple of the block size {block}"
                raise file_error(self.path, problem)
            levels.append(np.divmod(self.entries.coordinates[dim], block or 1)[int(is_place)])
        order = np.lexsort(levels[::-1])
        table = np.stack(levels, axis=1)[order]
        if table.size and int(table.max()) >> (width or 64):
            raise file_error(self.path, f"its coordinates do not fit in a crdWidth of {width}")
        _fill(coordinates, table.astype(f"uint{width or 64}"))
        numbers = self.entries.values[order]
        if self.suffix == "BF16":
            numbers = np.array([bf16.semantics.encode(x) for x in numbers.tolist()], np.uint16)
        _fill(values, numbers)


def _dimension_sizes(result: int, reader: int) -> None:
    sizes = _objects[reader].sizes
    words = (c_int64 * 5).from_address(result)
    words[:] = [ctypes.addressof(sizes), ctypes.addressof(sizes), 0, len(sizes), 1]


def _read_sorted(width: int, reader: int, dim_to_lvl: int, _: int, *buffers: int) -> bool:
    _objects[reader].read(width, dim_to_lvl, *buffers)
    return True


class _Writer:
    """Writes extended FROSTT, or Matrix Market for a matrix in a file that is named so."""

    def __init__(self, name: int) -> None:
        self.path = _text(name)
        self.shape: list[int] = []
        self.lines: list[str] = []
        self.field = "real"

    def add(self, suffix: str, coordinates: int, cell: int) -> None:
        format, memref = _FORMATS[suffix], Descriptor.read(0, cell)
        size = struct.calcsize(format)
        parts = struct.unpack(format, ctypes.string_at(memref.aligned + memref.offset * size, size))
        if suffix == "BF16":
            parts = (bf16.semantics.decode(parts[0]),)
        self.field = {"C": "complex", "I": "integer"}.get(suffix[0], "real")
        numbers = [*[coordinate + 1 for coordinate in _numbers(coordinates)], *parts]
        self.lines.append(" ".join(map(str, numbers)) + "\n")

    def close(self) -> None:
        from pyopt.targets.jit.tensor_files import file_error

        sizes, entries = " ".join(map(str, self.shape)), len(self.lines)
        header = f"# extended FROSTT format\n{len(self.shape)} {entries}\n{sizes}\n"
        if self.path.lower().endswith(".mtx"):
            if len(self.shape) != 2:
                raise file_error(self.path, "Matrix Market holds only matrices; name a .tns file")
            header = f"%%MatrixMarket matrix coordinate {self.field} general\n{sizes} {entries}\n"
        if not self.path:
            return runtime.write(header + "".join(self.lines))
        try:
            with open(self.path, "w", encoding="ascii") as file:
                return file.writelines([header, *self.lines])
        except OSError as error:
            raise file_error(self.path, f"cannot write the tensor: {error.strerror}") from None


def _describe_output(writer: int, rank: int, entries: int, sizes: int) -> None:
    _objects[writer].shape = _numbers(sizes)


def _write_entry(suffix: str, writer: int, rank: int, coordinates: int, cell: int) -> None:
    _objects[writer].add(suffix, coordinates, cell)


def _forget(handle: int) -> None:
    del _objects[handle]


@cache
def functions() -> dict[str, tuple[Callable[..., int | None], int]]:
    """Each with the number of its arguments."""
    table: dict[str, tuple[Callable[..., int | None], int]] = {
        "getTensorFilename": (_tensor_filename, 1),
        _C + "createCheckedSparseTensorReader": (lambda *words: _keep(_Reader(*words)), 3),
        _C + "getSparseTensorReaderDimSizes": (_dimension_sizes, 2),
        "getSparseTensorReaderNSE": (lambda reader: len(_objects[reader].entries.values), 1),
        "delSparseTensorReader": (_forget, 1),
        "createSparseTensorWriter": (lambda name: _keep(_Writer(name)), 1),
        _C + "outSparseTensorWriterMetaData": (_describe_output, 4),
        "delSparseTensorWriter": (lambda writer: _objects.pop(writer).close(), 1),
    }
    for suffix in _FORMATS:
        table[f"{_C}outSparseTensorWriterNext{suffix}"] = (partial(_write_entry, suffix), 4)
        for width in WIDTHS:
            name = f"{_C}getSparseTensorReaderReadToBuffers{width}{suffix}"
            table[name] = (partial(_read_sorted, width), 5)
    return table


class _Call:
    """One entry into machine code."""

    def __init__(self) -> None:
        self.jump_buffer = (c_int64 * _JUMP_BUFFER_WORDS)()
        self.error: BaseException | None = None
        self.handles: list[int] = []


@cache
def _callback(name: str) -> Any:
    """Takes the function's arguments after a place for the jump buffer to leave by."""
    function, arity = functions()[name]

    def run(escape: Any, *words: int) -> int:
        try:
            return function(*words) or 0
        except BaseException as error:
            _running.call.error = error
            escape[0] = ctypes.addressof(_running.call.jump_buffer)
            return 0

    return ctypes.CFUNCTYPE(c_int64, POINTER(c_void_p), *[c_int64] * arity)(run)


def source(names: Iterable[str]) -> str:
    """LLVM IR that defines these functions, and `GUARD`, through which the program is entered."""
    parts = [_GUARD_SOURCE]
    for name in names:
        parameters = ", ".join([f"i64 %a{number}" for number in range(functions()[name][1])])
        address = ctypes.cast(_callback(name), c_void_p).value
        parts.append(_FUNCTION_SOURCE.format(name=name, parameters=parameters, address=address))
    return "".join(parts)


_GUARD_SOURCE = f"""
declare i32 @_setjmp(ptr) returns_twice
declare void @_longjmp(ptr, i32) noreturn

define void @{GUARD}(ptr %thunk, ptr %slots, ptr %buffer) {{
  %jumped = call i32 @_setjmp(ptr %buffer)
  %is.first = icmp eq i32 %jumped, 0
  br i1 %is.first, label %enter, label %leave
enter:
  call void %thunk(ptr %slots)
  br label %leave
leave:
  ret void
}}
"""
_FUNCTION_SOURCE = """
define i64 @{name}({parameters}) {{
  %escape = alloca ptr
  store ptr null, ptr %escape
  %result = call i64 inttoptr (i64 {address} to ptr)(ptr %escape, {parameters})
  %buffer = load ptr, ptr %escape
  %is.done = icmp eq ptr %buffer, null
  br i1 %is.done, label %done, label %failed
done:
  ret i64 %result
failed:
  call void @_longjmp(ptr %buffer, i32 1)
  unreachable
}}
"""


def guarded(guard: int, thunk: int, slots: object) -> None:
    """Call `thunk` through the `GUARD` at that address."""
    call = _running.call = _Call()
    ctypes.CFUNCTYPE(None, c_void_p, c_void_p, c_void_p)(guard)(thunk, slots, call.jump_buffer)
    if call.error is not None:
        runtime.flush()
        for handle in call.handles:
            _objects.pop(handle, None)
        raise call.error
