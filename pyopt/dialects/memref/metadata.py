"""The offset, sizes and strides of a view, with what its type fixes as numbers."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects._slice_lists import with_constants
from pyopt.ir import DYNAMIC, MemRefType
from pyopt.ir.strides import known_layout
from pyopt.spec.mixed import Mixed


def typed_metadata(type: MemRefType) -> list[int]:
    """[offset, *sizes, *strides]"""
    layout = known_layout(type)
    return [layout.offset, *type.shape, *layout.strides]


def prefer_static(static: Sequence[int], items: Sequence[Mixed]) -> list[Mixed]:
    return [item if n == DYNAMIC else n for n, item in zip(static, items, strict=True)]


def extracted_metadata(op: memref.ExtractStridedMetadata) -> list[Mixed]:
    return prefer_static(typed_metadata(memref_type(op.source)), op.results[1:])


def reinterpreted_metadata(op: memref.ReinterpretCast) -> list[Mixed]:
    offsets, sizes, strides = op.mixed_lists
    given = with_constants(offsets + sizes) + with_constants(strides, negative=True)
    return prefer_static(typed_metadata(memref_type(op.result)), given)
