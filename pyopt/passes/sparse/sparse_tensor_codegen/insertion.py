"""Inserting entries, which come in the order in which they are stored."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

from pyopt.dialects import arith, scf, sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.dialects.sparse_tensor.layout import COORDINATES, POSITIONS, VALUES
from pyopt.dialects.sparse_tensor.levels import COMPRESSED, LOOSE_COMPRESSED, SINGLETON, STRUCTURED
from pyopt.ir import DYNAMIC, Operation, Value, i1, index, types_of
from pyopt.passes.sparse.sparse_tensor_codegen.batches import deal_out, unfinished
from pyopt.passes.sparse.sparse_tensor_codegen.bitmaps import allocate_bitmaps, sort_distinct
from pyopt.passes.sparse.sparse_tensor_codegen.storage import (
    LEVEL_SIZE,
    Codegen,
    Storage,
    may_use_sign_bit,
    sort_records,
)
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.loops import EMITTED_FROM
from pyopt.transforms.sparse.scalars import all_of, is_nonzero
from pyopt.transforms.sparse.storage.back_end import allocate_row, free_row, place_row, too_early

PATTERNS: OpTable[ConversionPattern] = OpTable()


def open_entry(storage: Storage, first: int) -> None:
    """Append what an entry with nothing in it takes in the levels from `first` down."""
    e, type = storage.e, storage.type
    count = e.constant(1)
    for number, level in list(enumerate(type.levels))[first:]:
        if level.has_positions:
            position = e.zero(type.encoding.pos_type)
            count = e.multiply(count, 2) if level.format == LOOSE_COMPRESSED else count
            return storage.append(POSITIONS, number, position, count)
        if level.format == SINGLETON:
            return None
        if level.format == STRUCTURED:
            count = e.multiply(count, level.n)
            _open_blocks(storage, count)
        else:
            count = e.multiply(count, storage.size(LEVEL_SIZE, number))
    return storage.append(VALUES, None, e.zero(type.element), count)


def _open_blocks(storage: Storage, count: Value) -> None:
    """Each block of a structured level starts with zeros at its first `n` coordinates."""
    e, last = storage.e, storage.type.lvl_rank - 1
    storage.append(COORDINATES, last, e.constant(0), count)

    def number(slot: Value) -> None:
        place = e.remainder(slot, storage.type.levels[last].n)
        element = storage.type.encoding.crd_type
        e.store(e.cast(place, element), storage.buffer(COORDINATES, last), slot)

    e.loop(0, count, number)


def _enter_block(storage: Storage, block: Value, coordinate: Value) -> Value:
    """The slot for `coordinate`. Past the first `n`, it pushes out the block's first zero."""
    e, last = storage.e, storage.type.lvl_rank - 1
    arrays = keys, values = storage.buffer(COORDINATES, last), storage.buffer(VALUES)
    slots = storage.type.levels[last].n
    start = e.multiply(block, slots)

    def close_gap(slot: Value, is_kept: Value) -> list[Value]:
        is_kept = e.b.value(arith.AndI, is_kept, is_nonzero(e.b, e.load(values, slot)))
        source = e.select(is_kept, slot, e.add(slot, 1))
        for array in arrays:
            e.store(e.load(array, source), array, slot)
        return [is_kept]

    def make_room() -> list[Value]:
        end = e.add(start, slots - 1)
        e.loop(start, end, close_gap, [e.constant(1, i1)])
        e.store(e.cast(coordinate, storage.type.encoding.crd_type), keys, end)
        return [end]

    has_slot = e.compare("ult", coordinate, slots)
    return e.branch(has_slot, lambda: [e.add(start, coordinate)], make_room)[0]


def _as_index(storage: Storage, number: Value, kind: str, level: int) -> Value:
    return storage.e.cast(number, index, may_use_sign_bit(storage.type, kind, level))


def _enter_compressed(storage: Storage, level: int, parent: Value, key: list[Value]) -> Value:
    """The position of an entry below `parent`: the last one there, or else a new one.

    `key` has its coordinates from `level` on, for as many levels as are entered together.
    """
    e, type = storage.e, storage.type
    positions, width = storage.buffer(POSITIONS, level), storage.array(COORDINATES, level).width
    one = e.constant(1)
    after_parent = e.add(parent, one)
    start, stop = e.load(positions, parent), e.load(positions, after_parent)
    count = storage.size(COORDINATES, level)
    stride = e.constant(width) if width > 1 else None
    count = count if stride is None else e.divide(count, stride)
    last = e.subtract(_as_index(storage, stop, POSITIONS, level), one)

    def is_last() -> list[Value]:
        place = last if stride is None else e.multiply(last, stride)
        matches = None
        for number, coordinate in enumerate(key, level):
            slot = e.add(place, number - level) if level < number < level + width else place
            stored = e.load(storage.buffer(COORDINATES, number), slot)
            is_same = e.compare("eq", _as_index(storage, stored, COORDINATES, number), coordinate)
            matches = all_of(e.b, matches, is_same)
        assert matches is not None
        return [matches]

    def start_segment() -> list[Value]:
        if level:
            e.store(e.cast(count, type.encoding.pos_type), positions, parent)
        return [e.constant(0, i1)]

    def append() -> list[Value]:
        grown = storage.holding(storage.fields)
        e.store(e.cast(e.add(count, one), type.encoding.pos_type), positions, after_parent)
        for number, coordinate in enumerate(key, level):
            grown.append(COORDINATES, number, coordinate)
        if level + len(key) < type.lvl_rank:
            open_entry(grown, level + len(key))
        return [*grown.fields, count]

    is_present = e.branch(e.compare("ult", start, stop), is_last, start_segment)[0]
    if not type.entered_together(level):
        is_present = e.constant(0, i1)
    *storage.fields, position = e.branch(is_present, lambda: [*storage.fields, last], append)
    return position


def _insert(tensor: Storage, *parameters: Value) -> list[Value]:
    """The body of an insertion function, which takes the fields, the coordinates and the value."""
    storage = tensor.holding(parameters[: len(tensor.fields)])
    *coordinates, value = parameters[len(tensor.fields) :]
    e, levels = storage.e, storage.type.levels
    position, entered = e.constant(0), 0
    for number, (level, coordinate) in enumerate(zip(levels, coordinates, strict=True)):
        if number < entered:
            continue
        if level.has_positions:
            entered = number + max(storage.type.entered_together(number), 1)
            position = e.multiply(position, 2) if level.format == LOOSE_COMPRESSED else position
            position = _enter_compressed(storage, number, position, coordinates[number:entered])
        elif level.format == STRUCTURED:
            position = _enter_block(storage, position, coordinate)
        elif level.format == SINGLETON:
            storage.append(COORDINATES, number, coordinate)
            if number + 1 < len(levels) and levels[number + 1].format != SINGLETON:
                open_entry(storage, number + 1)
        else:
            position = e.add(e.multiply(storage.size(LEVEL_SIZE, number), position), coordinate)
    if levels[-1].is_dense or levels[-1].format == STRUCTURED:
        e.store(value, storage.buffer(VALUES), position)
    else:
        storage.append(VALUES, None, value)
    return storage.fields


def _function_name(type: SparseType) -> str:
    """As in `_insert_dense_compressed_8_8_f64_0_0`."""
    levels = [re.sub("[(,]", "_", re.sub("[) ]", "", str(level))) for level in type.levels]
    sizes = [-(2**63) if size == DYNAMIC else size for size in type.dim_shape]
    parts = [*levels, *sizes, type.element, type.encoding.crd_width, type.encoding.pos_width]
    return "_insert_" + "_".join(map(str, parts))


def _call_insert(storage: Storage, coordinates: Sequence[Value], value: Value) -> list[Value]:
    e, fields = storage.e, storage.fields
    name, arguments = _function_name(storage.type), [*fields, *coordinates, value]
    return e.functions.call_helper(
        e.b, name, arguments, types_of(fields), partial(_insert, storage)
    )


def _insertable(op: Operation, rw: Codegen, dest: Value) -> Storage:
    if SparseType(dest).batch_shape:
        raise unfinished(op)
    return rw.storage(dest)


@PATTERNS.on(tensor.Insert)
def insert_entry(op: tensor.Insert, rw: Codegen) -> bool:
    if not encoding_of(op.dest):
        return False
    if not SparseType(op.dest).is_identity:
        raise too_early(op)
    return rw.replace_tensor(op, _call_insert(_insertable(op, rw, op.dest), op.indices, op.scalar))


@PATTERNS.on(sparse_tensor.Load)
def finish_insertions(op: sparse_tensor.Load, rw: Codegen) -> bool:
    """Parents that got no entry still have the position 0: each takes the one before it."""
    storage, type = rw.storage(op.tensor), SparseType(op.result)
    if op.has_inserts and not storage.type.batch_shape:
        for number, level in enumerate(storage.type.levels):
            if number and level.format == COMPRESSED:
                _carry_positions(storage, number)
        if type.batch_shape:
            storage = deal_out(storage, type)
    return rw.replace_tensor(op, storage.fields)


def _carry_positions(storage: Storage, level: int) -> None:
    e, positions = storage.e, storage.buffer(POSITIONS, level)
    count = storage.size(POSITIONS, level)
    start, one = e.constant(0), e.constant(1)
    first = e.load(positions, start)

    def carry(parent: Value, before: Value) -> list[Value]:
        own = e.load(positions, parent)

        def inherit() -> list[Value]:
            e.store(before, positions, parent)
            return [before]

        return e.branch(e.compare("eq", own, e.zero(own.type)), inherit, lambda: [own])

    e.loop(one, count, carry, [first])


@PATTERNS.on(sparse_tensor.Expand)
def expand_row(op: sparse_tensor.Expand, rw: Codegen) -> bool:
    storage = rw.storage(op.tensor)
    place_row(rw, op)
    size = storage.size(LEVEL_SIZE, storage.type.lvl_rank - 1)
    row = allocate_row(rw.e, op, size)
    if rw.sorts_by_bitmap and storage.type.levels[-1].ordered and _is_from_a_kernel(op):
        rw.bitmaps[row[2]] = allocate_bitmaps(rw.e, size)
    rw.replace(op, row)
    return True


def _is_from_a_kernel(op: sparse_tensor.Expand) -> bool:
    """Code written by hand might add a coordinate twice."""
    compressions = [user for user in op.added.users if isinstance(user, sparse_tensor.Compress)]
    stores = [user for user in op.added.users if user not in compressions]
    loops = [user.enclosing(scf.For) or user.enclosing(scf.While) for user in stores]
    return len(compressions) == 1 and all(loop and EMITTED_FROM in loop.attrs for loop in loops)


@PATTERNS.on(sparse_tensor.Compress)
def compress_row(op: sparse_tensor.Compress, rw: Codegen) -> bool:
    """sort(added); for i in added { insert values[i]; values[i] = 0; filled[i] = false }"""
    e, storage = rw.e, _insertable(op, rw, op.tensor)
    values, filled, added, count = rw.converted_all(op.operands[:4])
    bitmaps = rw.bitmaps.get(added, [])
    compare = partial(sort_records, e, count, added, 1, [], "hybrid_quick_sort")
    if bitmaps:
        sort_distinct(e, count, added, bitmaps, compare)
    elif storage.type.levels[-1].ordered:
        compare()

    def insert(number: Value, *fields: Value) -> list[Value]:
        last = e.load(added, number)
        grown = _call_insert(storage.holding(fields), [*op.lvl_coords, last], e.load(values, last))
        e.store(e.zero(storage.type.element), values, last)
        e.store(e.zero(i1), filled, last)
        return grown

    fields = e.loop(0, count, insert, storage.fields)
    free_row(rw, op)
    e.free(*bitmaps)
    return rw.replace_tensor(op, fields)
