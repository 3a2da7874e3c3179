"""Boxes around the elements that affine loads and stores touch, and their sizes in bytes."""

from __future__ import annotations

from collections.abc import Container, Sequence
from functools import lru_cache
from math import prod
from typing import cast

from pyopt.analysis.boxes import CACHED_BOXES, Box, union
from pyopt.analysis.conditions import Condition, equal
from pyopt.analysis.loop_constraints import Constraints, Formulas, Space, enclosing_counters
from pyopt.analysis.polyhedron import Polyhedron, strongest
from pyopt.dialects import affine
from pyopt.ir import (
    DYNAMIC,
    AffineExpr,
    FloatType,
    IntegerType,
    MemRefType,
    Operation,
    Type,
    Value,
    VectorType,
    affine_symbols,
    element_type,
)
from pyopt.ir.affine_simplify import Linear
from pyopt.ir.strides import has_identity_layout

Shape = tuple[int, ...]


def accessed_memref(access: Operation) -> Value:
    """Of an affine load or store."""
    return access.operands[1 - len(access.results)]


def memref_shape(value: Value) -> Shape:
    return cast(MemRefType, value.type).shape


def affine_accesses(op: Operation) -> list[Operation]:
    """The affine loads and stores in it, in order."""
    return [inner for inner in op.walk() if isinstance(inner, affine.Access)]


def touched_box(
    subscripts: Formulas,
    constraints: Constraints,
    fixed: Container[Value],
    shape: Shape | None = None,
    with_quotients: bool = False,
) -> Box | None:
    """What the subscripts cover while the `fixed` counters, and all symbols, stay as they are.

    Those are the parameters. With a `shape`, the box is cut to it. Keeping quotients makes the box
    tighter, but it cannot be joined with another. None if a subscript or a bound is not linear.
    """
    kept = [counter for counter in constraints.counters if counter in fixed] + constraints.symbols
    free = [counter for counter in constraints.counters if counter not in fixed]
    parameters, eliminated = constraints.variables(kept), constraints.variables(free)
    comparisons = constraints.comparisons
    return _touched_box(
        subscripts.exprs, comparisons, parameters, eliminated, shape, with_quotients
    )


@lru_cache(CACHED_BOXES)
def _touched_box(
    subscripts: tuple[AffineExpr, ...],
    comparisons: tuple[Condition, ...],
    parameters: tuple[AffineExpr, ...],
    eliminated: tuple[AffineExpr, ...],
    shape: Shape | None,
    with_quotients: bool,
) -> Box | None:
    axes = tuple(affine_symbols(len(subscripts)))
    definitions = [equal(axis, subscripts[k]) for k, axis in enumerate(axes)]
    system = Polyhedron.of([*comparisons, *definitions])
    if system is None:
        return None
    for variable in eliminated:
        system = system.without(variable)
    if not with_quotients:
        system = system.without_all(system.quotients)
    rows = system.rows + ([] if shape is None else _within(shape))
    return Box(system.with_rows(strongest(rows)), axes, parameters)


def _within(shape: Shape) -> list[Linear]:
    rows = []
    for axis, size in zip(affine_symbols(len(shape)), shape, strict=True):
        rows.append(Linear({axis: 1}, 0))
        if size != DYNAMIC:
            rows.append(Linear({axis: -1}, size - 1))
    return rows


def access_box(
    access: Operation, space: Space, fixed: Container[Value], shape: Shape | None = None
) -> Box | None:
    """`touched_box` of an affine load or store."""
    subscripts = space.subscripts(access)
    return touched_box(subscripts, Constraints(space, subscripts.values), fixed, shape)


@lru_cache(CACHED_BOXES)
def whole_box(shape: Shape, parameters: tuple[AffineExpr, ...]) -> Box | None:
    """All of a memref, if its shape is static."""
    if DYNAMIC in shape:
        return None
    return Box(Polyhedron([], _within(shape), []), tuple(affine_symbols(len(shape))), parameters)


class Window:
    """A block of constant `shape` that starts at `offsets`, in the parameters of a box."""

    def __init__(self, shape: Shape, offsets: tuple[AffineExpr, ...]) -> None:
        self.shape = shape
        self.offsets = offsets
        self.element_count = prod(shape)


@lru_cache(CACHED_BOXES)
def window_around(box: Box, shape: Shape) -> Window | None:
    """The least around the part of the box that is within `shape`. None if a size is not constant."""
    clipped = Box(box.system.with_rows(box.system.rows + _within(shape)), box.axes, box.parameters)
    sizes, offsets = [], []
    for axis in box.axes:
        span = clipped.span(axis, may_round=False)
        if span is None:
            return None
        sizes.append(span.size)
        offsets.append(span.start)
    return Window(tuple(sizes), tuple(offsets))


def element_bytes(type: Type) -> int | None:
    """Of an integer or a float, or a vector of them."""
    scalar = element_type(type) if isinstance(type, VectorType) else type
    if not isinstance(scalar, (IntegerType, FloatType)):
        return None
    return -(-scalar.width * (type.element_count if isinstance(type, VectorType) else 1) // 8)


def box_bytes(box: Box | None, memref: Value) -> int | None:
    """As in mlir-opt, a memref with a layout counts as 0."""
    type = cast(MemRefType, memref.type)
    if box is None or not has_identity_layout(type):
        return None if box is None else 0
    window, each = window_around(box, type.shape), element_bytes(type.element)
    return None if window is None or each is None else window.element_count * each


def footprint_bytes(loop: Operation, accesses: Sequence[Operation] | None = None) -> int | None:
    """The total size of a box around what one run of `loop` touches in each memref, if constant."""
    space, fixed = Space(), enclosing_counters(loop)
    boxes: dict[Value, Box] = {}
    for access in affine_accesses(loop) if accesses is None else accesses:
        memref = accessed_memref(access)
        box = access_box(access, space, fixed, memref_shape(memref))
        if box is not None and memref in boxes:
            box = union(boxes[memref], box)
        if box is None:
            return None
        boxes[memref] = box
    sizes = [box_bytes(box, memref) for memref, box in boxes.items()]
    return None if None in sizes else sum([size or 0 for size in sizes])
