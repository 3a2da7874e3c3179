"""Moving elements. An n-D vector is nested arrays of 1-D ones, and a 0-D vector has one lane."""

from __future__ import annotations

from pyopt.dialects import llvm, vector
from pyopt.dialects._shaped import listable, positions
from pyopt.dialects.llvm.builders import (
    constant,
    extract_value,
    insert_value,
    poison,
    shuffle,
)
from pyopt.dialects.vector.shapes import POISON_INDEX, UNIT_DIM, dims_of, rank_of, vector_type
from pyopt.ir import Value, VectorType, i32, i64
from pyopt.spec.mixed import Mixed
from pyopt.spec.op import Op
from pyopt.transforms.to_llvm.elementwise import one_to_one
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.vector.table import PATTERNS, REWRITES, VectorOptions
from pyopt.transforms.vector.masks import lanes_below

_SAME_MEANING: dict[type[Op], type[Op]] = {
    vector.BitCast: llvm.Bitcast,
    vector.FMA: llvm.FMulAdd,
    vector.VScale: llvm.VScale,
}


@PATTERNS.on(*_SAME_MEANING)
def lower_directly(op: Op, rw: Lowering) -> bool:
    return rank_of(op.results[0].type) <= 1 and one_to_one(op, rw, _SAME_MEANING[type(op)], {})


def _split_position(op: vector.AtPosition, whole: Value) -> tuple[list[int], Mixed | None] | None:
    """The position among the arrays, which must be constant and not poison, and the lane if there is one."""
    position, rank = op.position, rank_of(whole.type)
    lane = (position.pop() if rank else 0) if len(position) == rank else None
    rows = [index for index in position if isinstance(index, int) and index != POISON_INDEX]
    return (rows, lane) if len(rows) == len(position) else None


def _lane_number(rw: Lowering, lane: Mixed) -> Value:
    return constant(rw, lane, i64) if isinstance(lane, int) else rw.converted(lane)


@PATTERNS.on(vector.Extract)
def lower_extract(op: vector.Extract, rw: Lowering) -> bool:
    """v[i, j]  =>  extractelement (extractvalue v[i])[j]"""
    split = _split_position(op, op.source)
    if split is None:
        return False
    (rows, lane), part = split, rw.converted(op.source)
    if rows:
        part = extract_value(rw, part, *rows)
    if lane is not None:
        part = rw.value(llvm.ExtractElement, part, _lane_number(rw, lane))
    rw.replace(op, part)
    return True


@PATTERNS.on(vector.Insert)
def lower_insert(op: vector.Insert, rw: Lowering) -> bool:
    """insert x, v[i, j]  =>  insertvalue (insertelement x, (extractvalue v[i])[j]), v[i]"""
    split = _split_position(op, op.dest)
    if split is None:
        return False
    (rows, lane), part, whole = split, rw.converted(op.value_to_store), rw.converted(op.dest)
    if lane is not None:
        row = extract_value(rw, whole, *rows) if rows else whole
        part = rw.value(llvm.InsertElement, row, part, _lane_number(rw, lane))
    rw.replace(op, insert_value(rw, whole, part, *rows) if rows else part)
    return True


@PATTERNS.on(vector.Shuffle)
def lower_shuffle(op: vector.Shuffle, rw: Lowering) -> bool:
    """One shufflevector if both operands are alike and flat; else element by element."""
    first, second = rw.converted_all(op.operands)
    type = vector_type(op.v1)
    if type.rank <= 1 and op.v2.type is type:
        rw.replace(op, shuffle(rw, first, second, op.mask))
        return True
    whole = poison(rw, rw.type(op.result.type))
    for target, index in enumerate(op.mask):
        source, index = (first, index) if index < type.shape[0] else (second, index - type.shape[0])
        if type.rank == 1:
            lane = rw.value(llvm.ExtractElement, source, rw.index_constant(index))
            whole = rw.value(llvm.InsertElement, whole, lane, rw.index_constant(target))
        elif index != POISON_INDEX:
            whole = insert_value(rw, whole, extract_value(rw, source, index), target)
    rw.replace(op, whole)
    return True


@PATTERNS.on(vector.Broadcast)
def lower_splat(op: vector.Broadcast, rw: Lowering) -> bool:
    """broadcast x  =>  shufflevector (insertelement x, poison[0]) [0, 0, ...], in every row"""
    type = rw.types.convert(op.result.type)
    if type is None or isinstance(op.source.type, VectorType):
        return False
    sizes, row_type = llvm.innermost(type)
    whole = poison(rw, type)
    empty = poison(rw, row_type) if sizes else whole
    row = rw.value(llvm.InsertElement, empty, rw.converted(op.source), constant(rw, 0, i32))
    mask = [0] * vector_type(row).shape[0]
    if sizes:
        row = shuffle(rw, row, row, mask)
        for position in positions(tuple(sizes)):
            whole = insert_value(rw, whole, row, *position)
    else:
        whole = row if dims_of(type) == [UNIT_DIM] else shuffle(rw, row, empty, mask)
    rw.replace(op, whole)
    return True


@PATTERNS.on(vector.FromElements)
def lower_from_elements(op: vector.FromElements, rw: Lowering) -> bool:
    if rank_of(op.dest.type) > 1:
        return False
    whole = poison(rw, rw.type(op.dest.type))
    for lane, element in enumerate(rw.converted_all(op.operands)):
        whole = rw.value(llvm.InsertElement, whole, element, constant(rw, lane, i64))
    rw.replace(op, whole)
    return True


@PATTERNS.on(vector.ToElements)
def lower_to_elements(op: vector.ToElements, rw: Lowering) -> bool:
    """Only the elements that are used are extracted."""
    if rank_of(op.source.type) > 1:
        return False
    whole = rw.converted(op.source)
    groups = [
        [rw.value(llvm.ExtractElement, whole, constant(rw, result.index, rw.index))]
        if result.is_used
        else []
        for result in op.results
    ]
    rw.replace_groups(op, groups)
    return True


@PATTERNS.on(vector.Interleave)
def lower_interleave(op: vector.Interleave, rw: Lowering) -> bool:
    type = vector_type(op.result)
    if type.rank != 1:
        return False
    if type.is_scalable:
        return one_to_one(op, rw, llvm.VectorInterleave2, {})
    half = type.shape[0] // 2
    mask = [index for lane in range(half) for index in (lane, half + lane)]
    rw.replace(op, shuffle(rw, rw.converted(op.lhs), rw.converted(op.rhs), mask))
    return True


@PATTERNS.on(vector.Deinterleave)
def lower_deinterleave(op: vector.Deinterleave, rw: Lowering) -> bool:
    type = vector_type(op.source)
    if type.rank != 1:
        return False
    if type.is_scalable:
        return one_to_one(op, rw, llvm.VectorDeinterleave2, {})
    whole = rw.converted(op.source)
    unused = poison(rw, whole.type)
    rw.replace(
        op,
        [shuffle(rw, whole, unused, range(start, listable(type.shape[0]), 2)) for start in (0, 1)],
    )
    return True


@PATTERNS.on(vector.ScalableInsert)
def lower_scalable_insert(op: vector.ScalableInsert, rw: Lowering) -> bool:
    part, whole = rw.converted_all(op.operands)
    rw.replace_with(op, llvm.VectorInsert, whole, part, pos=op.pos)
    return True


@PATTERNS.on(vector.ScalableExtract)
def lower_scalable_extract(op: vector.ScalableExtract, rw: Lowering) -> bool:
    return one_to_one(op, rw, llvm.VectorExtract, {"pos": op.attrs["pos"]})


@PATTERNS.on(vector.Step)
def lower_scalable_step(op: vector.Step, rw: Lowering) -> bool:
    return vector_type(op.result).is_scalable and one_to_one(op, rw, llvm.StepVector, {})


@REWRITES.on(vector.CreateMask)
def lower_scalable_mask(op: vector.CreateMask, rw: Lowering) -> bool:
    """create_mask n  =>  stepvector < broadcast n"""
    type = vector_type(op.result)
    if type.scalable != (True,):
        return False
    lanes = rw.value(llvm.StepVector, res=type.with_element(rw.options(VectorOptions).lane_type))
    rw.replace(op, lanes_below(rw, lanes, rw.replacement(op.bounds[0])[0]))
    return True
