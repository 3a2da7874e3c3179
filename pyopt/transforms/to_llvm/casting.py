"""Casts that are left out when the value has the type already."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.ir import Operation, Type, Value, bit_width, element_type
from pyopt.spec.builder import Builder


def cast_to(b: Builder, cls: type[Operation], value: Value, type: Type) -> Value:
    return value if value.type is type else b.value(cls, value, res=type)


def in_space(b: Builder, pointer: Value, type: Type) -> Value:
    return cast_to(b, llvm.AddrSpaceCast, pointer, type)


def resize_integer(b: Builder, value: Value, type: Type, signed: bool = True) -> Value:
    old, new = bit_width(element_type(value.type)), bit_width(element_type(type))
    if old == new:
        return value
    return b.value(llvm.Trunc if new < old else llvm.SExt if signed else llvm.ZExt, value, res=type)
