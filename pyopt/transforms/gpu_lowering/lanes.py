"""Passing a value of any size between lanes, which exchange 32 bits at a time."""

from __future__ import annotations

from collections.abc import Callable

from pyopt.dialects import llvm
from pyopt.dialects._shaped import listable
from pyopt.dialects.llvm.builders import constant, poison
from pyopt.ir import IntegerType, Value, VectorType, bit_width, i32
from pyopt.spec.builder import Builder
from pyopt.transforms.to_llvm.casting import cast_to


def by_words(b: Builder, value: Value, exchange: Callable[[Value], Value]) -> Value:
    """`exchange` on each i32 of a scalar or a 1-D vector, which is padded to whole words."""
    type = value.type
    bits = (
        type.element_count * bit_width(type.element)
        if isinstance(type, VectorType)
        else bit_width(type)
    )
    count = -(-bits // 32)
    exact, padded = IntegerType.get(bits), IntegerType.get(32 * count)
    if exact is not padded:
        value = cast_to(b, llvm.ZExt, cast_to(b, llvm.Bitcast, value, exact), padded)
    if count == 1:
        result = exchange(cast_to(b, llvm.Bitcast, value, i32))
    else:
        packed = cast_to(b, llvm.Bitcast, value, VectorType.get([count], i32))
        words = [
            b.value(llvm.ExtractElement, packed, constant(b, n, i32))
            for n in range(listable(count))
        ]
        words = [exchange(word) for word in words]
        result = poison(b, packed.type)
        for position, word in enumerate(words):
            result = b.value(llvm.InsertElement, result, word, constant(b, position, i32))
    if exact is not padded:
        result = cast_to(b, llvm.Trunc, cast_to(b, llvm.Bitcast, result, padded), exact)
    return cast_to(b, llvm.Bitcast, result, type)
