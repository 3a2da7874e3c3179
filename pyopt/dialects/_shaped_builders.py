"""Asking for sizes, and casting, with the op of whichever dialect the value's type belongs to."""

from __future__ import annotations

from pyopt.dialects._shaped import shaped_type
from pyopt.dialects.arith.builders import as_value
from pyopt.ir import DYNAMIC, MemRefType, Operation, Type, Value
from pyopt.rewrite.folding import create_or_fold
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed
from pyopt.spec.registry import op_named


def op_for(value: Value, name: str) -> type[Operation]:
    """`memref.<name>` for a memref, and `tensor.<name>` for a tensor."""
    dialect = "memref" if isinstance(value.type, MemRefType) else "tensor"
    cls: type[Operation] = op_named(f"{dialect}.{name}").cls
    return cls


def dim(b: Builder, source: Value, position: Mixed) -> Value:
    """A `dim` op, after a constant for the position."""
    return b.value(op_for(source, "dim"), source, as_value(b, position))


def folded_dim(b: Builder, source: Value, position: Mixed) -> Value:
    """As `dim`, or what that folds to."""
    return create_or_fold(b, op_for(source, "dim"), source, as_value(b, position))


def mixed_size(b: Builder, source: Value, position: int) -> Mixed:
    """The size itself if it is static."""
    size = shaped_type(source).shape[position]
    return folded_dim(b, source, position) if size == DYNAMIC else size


def mixed_sizes(b: Builder, source: Value) -> list[Mixed]:
    return [mixed_size(b, source, position) for position in range(shaped_type(source).rank)]


def queried_sizes(b: Builder, source: Value) -> list[Mixed]:
    """As `mixed_sizes`, with `dim` ops that are not folded."""
    shape = shaped_type(source).shape
    return [dim(b, source, n) if size == DYNAMIC else size for n, size in enumerate(shape)]


def cast_if_needed(b: Builder, source: Value, type: Type) -> Value:
    return source if source.type is type else b.value(op_for(source, "cast"), source, dest=type)
