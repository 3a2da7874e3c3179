"""Making a tensor with batch levels, whose arrays have a row for each batch.

The specifier has room for only one size of each array, and batches may differ. So the tensor is built
with dense levels in their place, and dealt out into rows when its insertions end.
"""

from __future__ import annotations

from functools import partial

from pyopt.analysis.value_flow import flow_sources, flow_targets
from pyopt.dialects import arith, bufferization, sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.dialects.sparse_tensor.layout import POSITIONS, Array, buffer_types
from pyopt.dialects.sparse_tensor.levels import BATCH, COMPRESSED, DENSE, LOOSE_COMPRESSED
from pyopt.ir import IRError, Operation, TensorType, Value
from pyopt.passes.sparse.sparse_tensor_codegen.storage import LEVEL_SIZE, Storage
from pyopt.spec.builder import Builder

_INSERTIONS = (tensor.Insert, sparse_tensor.Compress)
_LINKS = (*_INSERTIONS, sparse_tensor.ReinterpretMap)
_QUERIES = (sparse_tensor.Lvl, sparse_tensor.Expand)
_WHILE_BUILT = {BATCH: DENSE, LOOSE_COMPRESSED: COMPRESSED}

Span = tuple[Value, Value]
"""A first position, and the one past the last."""


def unfinished(op: Operation) -> IRError:
    """The error for an op that meets a tensor with batch levels at the wrong time."""
    error = op.error("breaks the chain of insertions into a tensor with batch levels")
    return error.hint(
        "allocate it, insert, and end with 'sparse_tensor.load hasInserts', in one function"
    )


def build_without_batches(module: Operation) -> None:
    """Changes the types from each allocation up to the operand of its `load hasInserts`."""
    built: dict[Value, None] = {}
    for op in module.walk():
        is_new = isinstance(op, bufferization.AllocTensor) and op.copy is None
        if (is_new or isinstance(op, tensor.Empty)) and _has_batches(op.results[0]):
            built |= dict.fromkeys(_while_built(op.results[0]))
    for value in built:
        if not all(source in built for source in flow_sources(value)):
            raise unfinished(value.producer or value.block.terminator)
        value.type = _without_batches(SparseType(value))


def _has_batches(value: Value) -> bool:
    return bool(encoding_of(value) and SparseType(value).batch_shape)


def _without_batches(type: SparseType) -> TensorType:
    levels = [
        level._replace(format=_WHILE_BUILT.get(level.format, level.format)) for level in type.levels
    ]
    # Its positions count the entries of every batch, so they may need more bits.
    return type.with_encoding(type.encoding.replace(levels=tuple(levels), pos_width=0))


def _ends_insertions(op: Operation) -> bool:
    return isinstance(op, sparse_tensor.Load) and op.has_inserts


def _while_built(new: Value) -> list[Value]:
    """What a new tensor becomes until it is finished. One that gets no entry is finished at once."""
    values, seen = [new], {new}
    strangers: list[Operation] = []
    for value in values:
        for use in value.uses:
            later = use.op.results if isinstance(use.op, _LINKS) else flow_targets(use)
            values += [target for target in later if target not in seen]
            seen.update(later)
            if not (later or isinstance(use.op, _QUERIES) or _ends_insertions(use.op)):
                strangers.append(use.op)
    if not strangers:
        return values
    if any(isinstance(user, _INSERTIONS) for value in values for user in value.users):
        raise unfinished(strangers[0])
    uses, b = new.uses, Builder(new.producer)
    b.after_value(new)
    empty = b.value(sparse_tensor.Load, new, has_inserts=True)
    for use in uses:
        use.set(empty)
    return [new]


def deal_out(flat: Storage, type: SparseType) -> Storage:
    """Copies each batch to its rows, which are as long as the longest needs, and frees `flat`."""
    e = flat.e
    sizes = [flat.size(LEVEL_SIZE, level) for level in range(type.lvl_rank)]
    batch_sizes = sizes[: len(type.batch_shape)]

    def widen(batch: list[Value], *widths: Value) -> list[Value]:
        needs = map(partial(_row_length, flat, type), flat.arrays, _spans(flat, sizes, batch))
        return [e.b.value(arith.MaxUI, *pair) for pair in zip(widths, needs, strict=True)]

    def copy(batch: list[Value]) -> None:
        for array, span in zip(flat.arrays, _spans(flat, sizes, batch), strict=True):
            _copy_row(flat, rows, array, span, batch)

    widths = e.nest(batch_sizes, widen, [e.constant(0)] * len(flat.arrays))
    buffers = []
    for buffer_type, width in zip(buffer_types(type), widths, strict=True):
        buffers.append(e.allocate_as(buffer_type, [*batch_sizes, width]))
        e.fill(e.zero(buffer_type.element), buffers[-1])
    rows = Storage.around(e, type, buffers)
    for level, size in enumerate(sizes):
        rows.set_size(LEVEL_SIZE, level, size)
    for array, width in zip(flat.arrays, widths, strict=True):
        rows.set_size(array.kind, array.level, width)
    e.nest(batch_sizes, copy)
    e.free(*flat.buffers)
    return rows


def _spans(flat: Storage, sizes: list[Value], batch: list[Value]) -> list[Span]:
    """For each array, a batch's entries; for positions, the entries of the level above."""
    e, first = flat.e, batch[0]
    for size, coordinate in zip(sizes[1:], batch[1:], strict=False):
        first = e.add(e.multiply(first, size), coordinate)
    below = {len(batch) - 1: (first, e.add(first, 1))}
    for number in range(len(batch), len(sizes)):
        level, ends = flat.type.levels[number], list(below[number - 1])
        if level.has_positions:
            ends = [e.load_index(flat.buffer(POSITIONS, number), end) for end in ends]
        elif level.is_dense:
            ends = [e.multiply(end, sizes[number]) for end in ends]
        below[number] = ends[0], ends[1]
    return [
        below[len(sizes) - 1 if array.level is None else array.level - (array.kind == POSITIONS)]
        for array in flat.arrays
    ]


def _is_loose(type: SparseType, array: Array) -> bool:
    return array.level is not None and type.levels[array.level].format == LOOSE_COMPRESSED


def _row_length(flat: Storage, type: SparseType, array: Array, span: Span) -> Value:
    e = flat.e
    count = e.subtract(span[1], span[0])
    if array.kind != POSITIONS:
        return e.multiply(count, array.width)
    return e.multiply(count, 2) if _is_loose(type, array) else e.add(count, 1)


def _copy_row(flat: Storage, rows: Storage, array: Array, span: Span, batch: list[Value]) -> None:
    """Positions start again from zero in each row. A loose level has two for each parent."""
    e = flat.e
    source, target = flat.buffer(array.kind, array.level), rows.buffer(array.kind, array.level)
    first = e.multiply(span[0], array.width)

    def copy(slot: Value) -> None:
        is_pair = array.kind == POSITIONS and _is_loose(rows.type, array)
        item = e.load(source, e.add(first, e.halve(e.add(slot, 1)) if is_pair else slot))
        if array.kind == POSITIONS:
            item = e.subtract(item, e.load(source, first))
        e.store(e.cast(item, array.element(rows.type)), target, *batch, slot)

    e.loop(0, _row_length(flat, rows.type, array, span), copy)
