"""Large globals, kept in memory of their own so that LLVM neither reads nor copies them."""

from __future__ import annotations

import ctypes
import mmap

from pyopt.dialects import llvm
from pyopt.ir import Operation
from pyopt.spec.declaration import Invalid
from pyopt.targets.jit.runtime import PROCESS
from pyopt.targets.llvm_ir.constants import raw_bytes

_LARGE_BYTES = 16 * 1024
"""LLVM may fold the loads from a smaller table."""


class Weights:
    """Takes the elements out of a module's large globals, which become declarations.

        llvm.mlir.global private constant @w(dense<...>)  =>  llvm.mlir.global external constant @w()

    `addresses` says where the elements are, for as long as this object lives.
    """

    def __init__(self, module: Operation) -> None:
        self.addresses: dict[str, int] = {}
        self._pages: list[mmap.mmap] = []
        ops = module.regions[0].entry.ops
        aliases = [op for op in ops if op.name == "llvm.mlir.alias"]  # they need a definition
        aliased = {use.global_name for op in aliases for use in op.find_all(llvm.AddressOf)}
        for op in ops:
            if not isinstance(op, llvm.Global) or op.sym_name in aliased:
                continue
            if data := _movable_bytes(op):
                self.addresses[op.sym_name] = self._hold(data, op.constant)
                op.update(value=None, linkage="external", visibility="", dso_local=False)

    def _hold(self, data: bytes, is_constant: bool) -> int:
        pages = mmap.mmap(-1, len(data), mmap.MAP_PRIVATE)
        pages.write(data)
        self._pages.append(pages)
        address = ctypes.addressof(ctypes.c_char.from_buffer(pages))
        if is_constant:
            PROCESS.mprotect(ctypes.c_void_p(address), ctypes.c_size_t(len(data)), mmap.PROT_READ)
        return address


def _movable_bytes(op: llvm.Global) -> bytes | None:
    is_placed = op.thread_local or op.addr_space or op.section or op.comdat
    if op.value is None or is_placed or (op.alignment or 0) > mmap.PAGESIZE:
        return None
    try:
        data = raw_bytes(op.value, op.global_type)
    except Invalid as invalid:
        raise op.error(str(invalid)) from None
    return data if data and len(data) >= _LARGE_BYTES else None
