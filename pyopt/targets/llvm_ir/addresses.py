"""Constant addresses, as a number of bytes from a global or from null."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from pyopt.dialects import llvm
from pyopt.ir import Type, VectorType, to_signed
from pyopt.targets.llvm_ir.constants import Address
from pyopt.targets.llvm_ir.instruction_flags import address_flags
from pyopt.transforms.to_llvm.layout import DataLayout


class Addresses:
    """An address is worked out if all the `layouts` that the code may be compiled for agree on it."""

    def __init__(self, layouts: Sequence[DataLayout], variables: Mapping[str, llvm.Global]) -> None:
        self.layouts = layouts
        self.variables = variables

    def is_64_bit(self, pointer: Type) -> bool:
        return {layout.bits(pointer) for layout in self.layouts} == {64}

    def moved(self, base: Address, op: llvm.GetElementPtr, indices: list[int]) -> Address | None:
        if not any(indices):
            return base
        distances = {_distance(layout, op.elem_type, indices) for layout in self.layouts}
        distance = distances.pop() if len(distances) == 1 else None
        if distance is None or not self.is_64_bit(op.base.type):
            return None
        offset = to_signed(base.offset + distance, 64)
        variable = self.variables.get(base.symbol or "")
        if variable is None:
            return Address(base.symbol, offset)
        flags = "" if base.offset else address_flags(op.no_wrap_flags)
        size = min(layout.size(variable.global_type) for layout in self.layouts)
        is_inside = 0 <= offset <= size and variable.linkage != "extern_weak"
        if is_inside or ("inbounds" in flags and offset >= 0):
            flags = " inbounds nuw"
        return Address(base.symbol, offset, flags)


def has_vscale(type: Type) -> bool:
    if isinstance(type, VectorType):
        return type.is_scalable
    return any(map(has_vscale, llvm.nested_types(type)))


def _distance(layout: DataLayout, type: Type, indices: list[int]) -> int | None:
    if has_vscale(type):
        return None
    distance = indices[0] * layout.size(type)
    for index in indices[1:]:
        if isinstance(type, llvm.StructType):
            distance, type = distance + layout.offsets(type)[index], type.fields[index]
        elif isinstance(type, llvm.ArrayType):
            distance, type = distance + index * layout.size(type.element), type.element
        else:
            return None
    return distance
