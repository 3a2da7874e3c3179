"""Which elements a load or a store touches, followed through views to the buffer under them."""

from __future__ import annotations

from functools import cache
from typing import Final, cast

from pyopt.analysis.nest_variables import NestVariables
from pyopt.analysis.value_flow import viewed_buffer
from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied, map_of
from pyopt.ir import (
    DYNAMIC,
    AffineExpr,
    ArrayAttr,
    DenseArrayAttr,
    IntegerAttr,
    MemRefType,
    Operation,
    StridedLayout,
    Type,
    Value,
    VectorType,
    affine_constant,
)
from pyopt.ir.affine_expr import ADD, CONSTANT, DIM, FLOORDIV, MOD, MUL
from pyopt.spec.declaration import declaration_of
from pyopt.spec.mixed import constant_int, merge_mixed

Subscripts = list[AffineExpr | None]

_AFFINE: Final = {
    "affine.load": 0,
    "affine.vector_load": 0,
    "affine.store": 1,
    "affine.vector_store": 1,
}
"""The position of the memref among the operands."""
_INDEXED: Final = {
    "memref.load": True,
    "memref.store": True,
    "memref.atomic_rmw": True,
    "memref.generic_atomic_rmw": True,
    "vector.load": True,
    "vector.store": True,
    "vector.maskedload": False,
    "vector.maskedstore": False,
    "vector.expandload": False,
    "vector.compressstore": False,
    "vector.transfer_read": False,
    "vector.transfer_write": False,
}
"""Ops with `indices`, and whether they touch the whole block that starts there."""
_SAME_SUBSCRIPTS: Final = ("memref.cast", "memref.assume_alignment", "memref.memory_space_cast")


class Elements:
    """In `buffer`, the block of `extents` elements that starts at `subscripts`.

    An unknown subscript is None. Unless `is_exact`, only some of the block may be touched.
    """

    def __init__(
        self, buffer: Value, subscripts: Subscripts, extents: list[int], is_exact: bool
    ) -> None:
        self.buffer = buffer
        self.subscripts = subscripts
        self.extents = extents
        self.is_exact = is_exact


def touched_elements(op: Operation, memref: Value, variables: NestVariables) -> Elements | None:
    """`own_elements`, in the buffer under as many views as can be followed."""
    elements = own_elements(op, memref, variables)
    if elements is None:
        return None
    while _step_to_source(elements, variables):
        pass
    return elements if _is_injective(cast(MemRefType, elements.buffer.type)) else None


def own_elements(op: Operation, memref: Value, variables: NestVariables) -> Elements | None:
    """None if `op` may touch anything in the buffer that `memref` views."""
    name = op.info.name
    type = cast(MemRefType, memref.type)
    if isinstance(op, affine.DmaStart):
        return _transferred(op, memref, variables)
    if (name == "memref.copy" or op.info.dialect == "linalg") and type.is_static:
        return Elements(memref, [affine_constant(0) for _ in type.shape], list(type.shape), False)
    if name in _AFFINE:
        subscripts = variables.results(Applied(map_of(op), op.operands[_AFFINE[name] + 1 :]))
    elif name in _INDEXED:
        subscripts = [variables.expr_of(value) for value in _group(op, "indices")]
    else:
        return None
    moved = op.results[0].type if op.results else op.operands[-1 if _ends_in_value(op) else 0].type
    extents = _extents(op, type, moved)
    return (
        None if extents is None else Elements(memref, subscripts, extents, _INDEXED.get(name, True))
    )


def _transferred(op: affine.DmaStart, memref: Value, variables: NestVariables) -> Elements | None:
    """The consecutive elements of a DMA, where they make a block. A stride is on the slower side."""
    sides = [at for buffer, at in (op.source, op.destination) if buffer is memref]
    type, count = cast(MemRefType, memref.type), constant_int(op.sizes[0])
    if len(sides) != 1 or op.tag[0] is memref or type.layout or not count or count < 0:
        return None
    spaces = [memory_space(buffer) for buffer, _ in (op.source, op.destination)]
    if len(op.sizes) > 1 and memory_space(memref) == min(spaces):
        return None
    subscripts, extents = variables.results(sides[0]), [1] * type.rank
    if len(subscripts) != type.rank:  # the verifier, like mlir-opt's, lets this pass
        return None
    for axis in range(type.rank - 1, -1, -1):
        size, start = type.shape[axis], subscripts[axis]
        first = start.value if start is not None and start.kind == CONSTANT else None
        if axis == 0 or count == 1 or (first is not None and first + count <= size):
            extents[axis] = count
            break
        if first != 0 or size <= 0 or count % size:
            return None
        extents[axis], count = size, count // size
    return Elements(memref, subscripts, extents, True)


def memory_space(memref: Value) -> int:
    """A greater one is faster. One that is not a number counts as 0."""
    space = cast(MemRefType, memref.type).space
    return space.value if isinstance(space, IntegerAttr) else 0


def _ends_in_value(op: Operation) -> bool:
    return op.info.name in ("vector.maskedstore", "vector.compressstore")


def _group(op: Operation, field: str) -> list[Value]:
    values: list[Value] = declaration_of(op.info).fields[field].values(op)
    return values


def _extents(op: Operation, type: MemRefType, moved: Type) -> list[int] | None:
    extents = [1] * type.rank
    if moved is type.element:
        return extents
    if not isinstance(moved, VectorType) or moved.is_scalable:
        return None
    if isinstance(type.element, VectorType):
        return None
    if "permutation_map" in op.attrs:
        for size, result in zip(moved.shape, map_of(op, "permutation_map").results, strict=True):
            if result.kind == DIM:
                extents[result.value] = size
        return extents
    return extents[moved.rank :] + list(moved.shape) if moved.rank <= type.rank else None


def _step_to_source(elements: Elements, variables: NestVariables) -> bool:
    """Restate the elements of a view as elements of its source, if that can be done."""
    view = elements.buffer.producer
    source = viewed_buffer(elements.buffer)
    if view is None or source is None:
        return False
    name = view.info.name
    source_type = source.type
    if not (isinstance(source_type, MemRefType) and source_type.ranked):
        return False
    if name == "memref.subview":
        done = _undo_subview(elements, view, source_type, variables)
    elif name in ("memref.expand_shape", "memref.collapse_shape"):
        done = _undo_reshape(elements, view, source_type, variables)
    else:
        done = name in _SAME_SUBSCRIPTS
    if done:
        elements.buffer = source
    return done


def _mixed_exprs(view: Operation, field: str, variables: NestVariables) -> Subscripts:
    static = cast(DenseArrayAttr, view.attrs["static_" + field]).values
    items = merge_mixed([int(number) for number in static], _group(view, field))
    return [affine_constant(x) if isinstance(x, int) else variables.expr_of(x) for x in items]


def _undo_subview(
    elements: Elements, view: Operation, source: MemRefType, variables: NestVariables
) -> bool:
    """view[i] = source[offset + i * stride]"""
    sizes = [int(size) for size in cast(DenseArrayAttr, view.attrs["static_sizes"]).values]
    kept = _kept_dims(sizes, cast(MemRefType, view.results[0].type).shape)
    offsets = _mixed_exprs(view, "offsets", variables)
    strides = _mixed_exprs(view, "strides", variables)
    subscripts, extents = offsets.copy(), [1] * source.rank
    for position, dim in enumerate(kept):
        if sizes[dim] == 1:
            continue
        scaled = variables.combine(MUL, elements.subscripts[position], strides[dim])
        subscripts[dim] = variables.combine(ADD, offsets[dim], scaled)
        extents[dim] = elements.extents[position]
        is_spread = extents[dim] > 1 and strides[dim] is not affine_constant(1)
        if is_spread or (subscripts[dim] is None and variables.is_fixed(view.results[0])):
            return False
    if any(elements.extents[position] > 1 for position, d in enumerate(kept) if sizes[d] == 1):
        return False
    elements.subscripts, elements.extents = subscripts, extents
    return True


def _kept_dims(sizes: list[int], shape: tuple[int, ...]) -> list[int]:
    """Which unit dimensions a subview drops does not matter: their subscripts are all 0."""
    kept: list[int] = []
    for dim, size in enumerate(sizes):
        if len(kept) < len(shape) and (size != 1 or shape[len(kept)] == 1):
            kept.append(dim)
    return kept


def _undo_reshape(
    elements: Elements, view: Operation, source: MemRefType, variables: NestVariables
) -> bool:
    """Of 4x8 and 32: expanded[i, j] = collapsed[i * 8 + j]"""
    expands = view.info.name == "memref.expand_shape"
    shape = cast(MemRefType, view.results[0].type).shape if expands else source.shape
    groups = [
        [cast(IntegerAttr, dim).value for dim in cast(ArrayAttr, group).items]
        for group in cast(ArrayAttr, view.attrs["reassociation"]).items
    ]
    has_inner_dynamic = any(shape[dim] == DYNAMIC for group in groups for dim in group[1:])
    if not groups or has_inner_dynamic or max(elements.extents) > 1:
        return False
    subscripts: Subscripts = []
    for position, group in enumerate(groups):
        rest = elements.subscripts[group[0] if expands else position]
        digits: Subscripts = []
        for dim in group[1:] if expands else group[:0:-1]:
            size = affine_constant(shape[dim])
            if expands:
                scaled = variables.combine(MUL, rest, size)
                rest = variables.combine(ADD, scaled, elements.subscripts[dim])
            else:
                digits.append(variables.combine(MOD, rest, size))
                rest = variables.combine(FLOORDIV, rest, size)
        subscripts += [rest, *digits[::-1]]
    elements.subscripts, elements.extents = subscripts, [1] * source.rank
    return True


@cache
def _is_injective(type: MemRefType) -> bool:
    """False where the strides show that two subscripts may name one element, as in a broadcast."""
    layout = type.layout
    if not isinstance(layout, StridedLayout):
        return True
    pairs = zip(layout.strides, type.shape, strict=True)
    span = 1
    for stride, size in sorted((abs(s), n) for s, n in pairs if n != 1 and s != DYNAMIC):
        if stride < span:
            return False
        span += stride * (1 if size == DYNAMIC else size - 1)
    return True
