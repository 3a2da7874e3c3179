"""Getting a buffer of the type that is wanted."""

from pyopt.dialects import memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.memref import builders as memref_builders
from pyopt.ir import DYNAMIC, MemRefType, Value
from pyopt.ir.strides import strided_layout
from pyopt.spec.builder import Builder


def cast_always_holds(source: MemRefType, target: MemRefType) -> bool:
    """Whether a `memref.cast` is valid, and claims no stride or offset that may be false."""
    if not memref.Cast.can_cast(source, target):
        return False
    if not (source.ranked and target.ranked):
        return not target.ranked
    known, claimed = strided_layout(source), strided_layout(target)
    if known is None or claimed is None:
        return False
    pairs = zip((*known.strides, known.offset), (*claimed.strides, claimed.offset), strict=True)
    return all(before != DYNAMIC or after == DYNAMIC for before, after in pairs)


def cast_or_copy(b: Builder, buffer: Value, type: MemRefType, alignment: int = 0) -> Value | None:
    """`buffer` as a `type`: by a cast if that always holds, else in a new buffer. None if neither."""
    source = memref_type(buffer)
    if source is type or cast_always_holds(source, type):
        return memref_builders.cast_if_needed(b, buffer, type)
    if not (source.ranked and type.ranked):
        return None
    if source.element is not type.element or source.rank != type.rank:
        return None
    layout = strided_layout(type)
    if type.layout is not None and (layout is None or DYNAMIC in (*layout.strides, layout.offset)):
        return None  # an allocation would need values for them
    sizes = [
        memref_builders.dim(b, buffer, d) for d, size in enumerate(type.shape) if size == DYNAMIC
    ]
    copy = b.value(memref.Alloc, sizes, memref=type, alignment=alignment or None)
    b.op(memref.Copy, buffer, copy)
    return copy
