"""The functions of MLIR's runner libraries that programs commonly call: printing and clocks.

They write through C's `stdout`, so their text stays in order with a program's own `printf`.
"""

from __future__ import annotations

import ctypes
import math
import struct
import sys
import time
from collections.abc import Callable, Sequence
from ctypes import c_char_p, c_double, c_float, c_int64, c_uint16, c_uint64, c_void_p
from functools import cache, partial
from typing import Any, NamedTuple

from pyopt.ir import bf16, f16

PROCESS = ctypes.CDLL(None)
_STDOUT = c_void_p.in_dll(PROCESS, "__stdoutp" if sys.platform == "darwin" else "stdout")
_LINE_BUFFERED = 1


def flush() -> None:
    PROCESS.fflush(_STDOUT)


def flush_each_line() -> None:
    """So that a crash loses no line that was printed."""
    flush()
    PROCESS.setvbuf(_STDOUT, None, _LINE_BUFFERED, ctypes.c_size_t(8192))


def write(text: str) -> None:
    data = text.encode("latin-1")
    PROCESS.fwrite(data, ctypes.c_size_t(1), ctypes.c_size_t(len(data)), _STDOUT)


def _real(value: float) -> str:
    """As C's `%g`."""
    return "-nan" if math.isnan(value) and math.copysign(1, value) < 0 else f"{value:g}"


class _Element(NamedTuple):
    format: str
    show: Callable[..., str]


def _complex(real: float, imaginary: float) -> str:
    return f"({_real(real)},{_real(imaginary)})"


_ELEMENTS = {
    "I8": _Element("B", chr),
    "I16": _Element("h", str),
    "I32": _Element("i", str),
    "I64": _Element("q", str),
    "Ind": _Element("Q", str),
    "F16": _Element("H", lambda bits: _real(f16.semantics.decode(bits))),
    "BF16": _Element("H", lambda bits: _real(bf16.semantics.decode(bits))),
    "F32": _Element("f", _real),
    "F64": _Element("d", _real),
    "C32": _Element("ff", _complex),
    "C64": _Element("dd", _complex),
}


class Descriptor(NamedTuple):
    """A ranked memref, as it is in memory."""

    allocated: int
    aligned: int
    offset: int
    sizes: Sequence[int]
    strides: Sequence[int]

    @staticmethod
    def of(words: Sequence[int]) -> Descriptor:
        rank = (len(words) - 3) // 2
        return Descriptor(words[0], words[1], words[2], words[3 : 3 + rank], words[3 + rank :])

    @staticmethod
    def read(rank: int, address: int) -> Descriptor:
        return Descriptor.of(list((c_int64 * (3 + 2 * rank)).from_address(address)))

    def header(self) -> str:
        place = f"base@ = {self.aligned:#x} rank = {len(self.sizes)} offset = {self.offset}"
        return f"{place} sizes = {list(self.sizes)} strides = {list(self.strides)}"

    def contents(self, element: _Element, dim: int = 0, offset: int = 0) -> str:
        rank = len(self.sizes)
        if dim == rank:
            width = struct.calcsize(element.format)
            data = ctypes.string_at(self.aligned + (self.offset + offset) * width, width)
            text = element.show(*struct.unpack(element.format, data))
            return text if rank else f"[{text}]"
        steps = [offset + position * self.strides[dim] for position in range(self.sizes[dim])]
        separator = ", " + "\n" * (dim < rank - 1) + " " * (dim + 1)
        return f"[{separator.join([self.contents(element, dim + 1, step) for step in steps])}]"


def _print_memref(element: _Element, prefix: str, rank: int, address: int) -> None:
    memref = Descriptor.read(rank, address)
    write(f"{prefix}Memref {memref.header()} data = \n{memref.contents(element)}\n")


def _print_unranked(element: _Element, pair: int) -> None:
    _print_memref(element, "Unranked ", *(c_int64 * 2).from_address(pair))


def _print_shape(pair: int) -> None:
    write(f"Unranked Memref {Descriptor.read(*(c_int64 * 2).from_address(pair)).header()}\n")


def _print_flops(flops: float) -> None:
    print(f"{flops / 1e9:f} GFLOPS", file=sys.stderr, flush=True)


_Function = tuple[Callable[..., Any], Any, Sequence[Any]]
"""What to call, with its result type and its parameter types."""


def _printer(show: Callable[..., str], *params: Any) -> _Function:
    return lambda *values: write(show(*values)), None, params


@cache
def _functions() -> dict[str, _Function]:
    table: dict[str, _Function] = {
        "printI64": _printer(str, c_int64),
        "printU64": _printer(str, c_uint64),
        "printF32": _printer(_real, c_float),
        "printF64": _printer(_real, c_double),
        "printF16": _printer(_ELEMENTS["F16"].show, c_uint16),
        "printBF16": _printer(_ELEMENTS["BF16"].show, c_uint16),
        "printString": _printer(lambda text: text.decode("latin-1"), c_char_p),
        "printOpen": _printer(lambda: "( "),
        "printClose": _printer(lambda: " )"),
        "printComma": _printer(lambda: ", "),
        "printNewline": _printer(lambda: "\n"),
        "printFlops": (_print_flops, None, [c_double]),
        "rtclock": (time.time, c_double, []),
        "_mlir_ciface_nanoTime": (time.perf_counter_ns, c_int64, []),
    }
    for suffix, element in _ELEMENTS.items():
        show = partial(_print_memref, element)
        table["printMemref" + suffix] = (partial(show, "Unranked "), None, [c_int64, c_void_p])
        through_c: dict[str, Callable[[int], None]] = {
            suffix: partial(_print_unranked, element),
            "Shape" + suffix: _print_shape,
            **{f"{rank}d{suffix}": partial(show, "", rank) for rank in range(5)},
        }
        for name, function in through_c.items():
            table["_mlir_ciface_printMemref" + name] = (function, None, [c_void_p])
    return table


_ALIASES = {
    "mlirAlloc": "malloc",
    "mlirAlignedAlloc": "aligned_alloc",
    "mlirFree": "free",
    "mlirAlignedFree": "free",
    "_mlir_memref_to_llvm_alloc": "malloc",
    "_mlir_memref_to_llvm_aligned_alloc": "aligned_alloc",
    "_mlir_memref_to_llvm_free": "free",
}


def names() -> list[str]:
    return [*_functions(), *_ALIASES]


@cache
def _callback(name: str) -> Any:
    """Cached, because machine code keeps only its address."""
    if name in _ALIASES:
        return PROCESS[_ALIASES[name]]
    function, result, params = _functions()[name]
    return ctypes.CFUNCTYPE(result, *params)(function)


def address_of(name: str) -> int | None:
    if name not in _functions() and name not in _ALIASES:
        return None
    return ctypes.cast(_callback(name), c_void_p).value
