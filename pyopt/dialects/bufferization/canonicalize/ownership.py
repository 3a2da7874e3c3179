"""clone and dealloc."""

from pyopt.dialects import arith, bufferization, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.bufferization.builders import cast_always_holds
from pyopt.dialects.memref.builders import cast_if_needed
from pyopt.ir import FALSE, MemRefType, Operation, Value, i1
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.effects import ALLOCATE, FREE, own_effects
from pyopt.spec.interfaces import Call, View
from pyopt.spec.mixed import constant_of


def _deallocations(rw: Rewriter, buffer: Value) -> list[Operation]:
    known = rw.notes(_deallocations)
    if buffer not in known:
        known[buffer] = [
            user
            for user in buffer.users
            if any(each.kind == FREE and each.value is buffer for each in own_effects(user) or [])
        ]
    return [dealloc for dealloc in known[buffer] if not dealloc.erased]


def _viewed_buffer(value: Value) -> Value:
    while isinstance(value.producer, View) and value.index == 0:
        value = value.producer.view_source
    return value


def _may_free(op: Operation, buffer: Value | None) -> bool:
    """A call may free what it is given. As in mlir-opt, an unregistered op is taken not to.

    None stands for any buffer.
    """
    effects = own_effects(op)
    if effects is not None:
        return any(effect.kind == FREE for effect in effects)
    given = [_viewed_buffer(v) for v in op.operands if isinstance(v.type, MemRefType)]
    is_given = bool(given) if buffer is None else buffer in given
    return isinstance(op, bufferization.Dealloc) or (is_given and isinstance(op, Call))


def _next_that_may_free(rw: Rewriter, first: Operation) -> Operation | None:
    """Each op passed notes the last, so that many live clones share one search."""
    skips = rw.notes(_next_that_may_free)
    passed = [first]
    while True:
        skip = skips.get(passed[-1])
        if skip is not None and skip is not passed[-1] and skip.block is first.block:
            passed.append(skip)
            continue
        op = passed[-1].next_op
        if op is None or any(_may_free(inner, None) for inner in op.walk()):
            skips.update(dict.fromkeys(passed, passed[-1]))
            return op
        passed.append(op)


def _lasts_until(rw: Rewriter, buffer: Value, first: Operation, last: Operation) -> bool:
    op = _next_that_may_free(rw, first)
    while op is not None and op is not last:
        if any(_may_free(inner, buffer) for inner in op.walk()):
            return False
        op = _next_that_may_free(rw, op)
    return op is last


def _can_stand_in(source: MemRefType, clone: MemRefType) -> bool:
    """A clone has the sizes of its source, but may have other strides."""
    if source.ranked and clone.ranked and source.layout is clone.layout:
        return memref.Cast.can_cast(source, clone)
    return source is clone or cast_always_holds(source, clone)


@canonicalizes(bufferization.Clone)
def share_instead_of_clone(op: bufferization.Clone, rw: Rewriter) -> bool:
    """%b = clone %a; ...; dealloc %b (or %a)  =>  use %a, and free it once."""
    if not op.is_used:
        rw.erase(op)
        return True
    source, type = _viewed_buffer(op.input), memref_type(op.output)
    if not _can_stand_in(memref_type(op.input), type):
        return False
    of_clone, of_source = _deallocations(rw, op.output), _deallocations(rw, source)
    if len(of_clone) > 1 or len(of_source) > 1:
        return False
    nearby = [dealloc for dealloc in of_clone + of_source if dealloc.block is op.block]
    if len(nearby) != 1 or nearby[0].results:
        return False
    if not _lasts_until(rw, source if nearby == of_clone else op.output, op, nearby[0]):
        return False
    shared = cast_if_needed(rw, op.input, type)
    rw.erase(nearby[0])
    rw.replace(op, shared)
    return True


def free_only(rw: Rewriter, op: bufferization.Dealloc, pairs: list[tuple[Value, Value]]) -> bool:
    """Have `op` free just these buffers, each under its condition. Returns whether that is a change."""
    memrefs, conditions = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
    if (memrefs, conditions) == (op.memrefs, op.conditions):
        return False
    rw.update(op, memrefs=memrefs, conditions=conditions)
    return True


def freed_pairs(op: bufferization.Dealloc) -> list[tuple[Value, Value]]:
    return list(zip(op.memrefs, op.conditions, strict=True))


@canonicalizes(bufferization.Dealloc)
def merge_repeated_buffers(op: bufferization.Dealloc, rw: Rewriter) -> bool:
    """dealloc (a, a) if (p, q) = dealloc (a) if (p | q)"""
    merged: dict[Value, Value] = {}
    for buffer, condition in freed_pairs(op):
        earlier = merged.get(buffer, condition)
        merged[buffer] = (
            condition if earlier is condition else rw.value(arith.OrI, earlier, condition)
        )
    return free_only(rw, op, list(merged.items()))


@canonicalizes(bufferization.Dealloc)
def merge_repeated_retained(op: bufferization.Dealloc, rw: Rewriter) -> bool:
    """retain (a, a) = retain (a)"""
    retained = list(dict.fromkeys(op.retained))
    if retained == op.retained:
        return False
    new = rw.op(bufferization.Dealloc, op.memrefs, op.conditions, retained)
    results = dict(zip(retained, new.results, strict=True))
    rw.replace(op, [results[buffer] for buffer in op.retained])
    return True


@canonicalizes(bufferization.Dealloc)
def erase_empty_dealloc(op: bufferization.Dealloc, rw: Rewriter) -> bool:
    """dealloc () retain (a) = false"""
    if op.memrefs:
        return False
    rw.replace(op, [constant(rw, 0, i1)] * len(op.results))
    return True


@canonicalizes(bufferization.Dealloc)
def drop_false_conditions(op: bufferization.Dealloc, rw: Rewriter) -> bool:
    """dealloc (a, b) if (false, q) = dealloc (b) if (q)"""
    return free_only(
        rw, op, [pair for pair in freed_pairs(op) if constant_of(pair[1]) is not FALSE]
    )


def _is_fresh(buffer: Value) -> bool:
    """Whether the op that gives it does nothing but allocate it."""
    effects = buffer.producer and own_effects(buffer.producer)
    return bool(effects) and all(e.kind == ALLOCATE and e.value is buffer for e in effects or [])


def _allocation_of_base(buffer: Value) -> Value:
    metadata = buffer.producer
    if isinstance(metadata, memref.ExtractStridedMetadata) and metadata.source.producer:
        effects = own_effects(metadata.source.producer) or []
        if any(effect.kind == ALLOCATE and effect.value is metadata.source for effect in effects):
            return metadata.source
    return buffer


@canonicalizes(bufferization.Dealloc)
def free_allocation_itself(op: bufferization.Dealloc, rw: Rewriter) -> bool:
    """dealloc (base buffer of alloc) = dealloc (alloc)"""
    return free_only(
        rw, op, [(_allocation_of_base(buffer), condition) for buffer, condition in freed_pairs(op)]
    )


@canonicalizes(bufferization.Dealloc)
def drop_unused_allocations(op: bufferization.Dealloc, rw: Rewriter) -> bool:
    """A buffer that is only allocated and freed need not exist."""
    unused = {buffer: None for buffer in op.memrefs if buffer.has_one_use and _is_fresh(buffer)}
    changed = free_only(rw, op, [pair for pair in freed_pairs(op) if pair[0] not in unused])
    for buffer in unused:
        assert buffer.producer is not None
        rw.erase(buffer.producer)
    return changed
