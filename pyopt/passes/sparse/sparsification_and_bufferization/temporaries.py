"""Freeing the storage that a block makes, and that nothing can reach once the block ends."""

from __future__ import annotations

from pyopt.analysis.value_flow import flow_targets
from pyopt.dialects import bufferization, memref, sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import encoding_of
from pyopt.ir import MemRefType, Operation, Use, Value, traits
from pyopt.spec.builder import Builder
from pyopt.spec.effects import FREE, own_effects

_VIEWS = (
    *(sparse_tensor.Positions, sparse_tensor.Coordinates, sparse_tensor.CoordinatesBuffer),
    *(sparse_tensor.Values, sparse_tensor.ReinterpretMap, sparse_tensor.ReorderCoo),
    *(tensor.Cast, tensor.ExtractSlice),
)
_QUERIES = (sparse_tensor.Lvl, sparse_tensor.SliceOffset, sparse_tensor.SliceStride)


def free_sparse(module: Operation) -> None:
    """A tensor is finished, and its buffers stay where they are, once its insertions have ended."""
    for op in module.walk():
        is_finished = isinstance(op, sparse_tensor.Load) and op.has_inserts and _is_local(op.tensor)
        if is_finished or isinstance(op, sparse_tensor.New):
            _free_at_end(op.results[0], bufferization.DeallocTensor)


def free_dense(module: Operation) -> None:
    """Bufferization marks its own allocations with an alignment."""
    for op in module.find_all(memref.Alloc):
        if op.alignment is not None:
            _free_at_end(op.memref, memref.Dealloc)


def _is_local(built: Value) -> bool:
    """Whether it is a new tensor of its own block, with some entries inserted."""
    op = built.producer
    while op is not None and op.block is built.block:
        if isinstance(op, bufferization.AllocTensor):
            return True
        tensors = [value for value in op.operands if encoding_of(value)]
        if len(tensors) != 1 or op.info.dialect == "func" or isinstance(op, sparse_tensor.Assemble):
            return False
        op = tensors[0].producer
    return False


def _free_at_end(storage: Value, dealloc: type[Operation]) -> None:
    block = storage.block
    if (
        block.last_op is not None
        and block.last_op.has(traits.TERMINATOR)
        and _stays_inside(storage)
    ):
        Builder(block.last_op).op(dealloc, storage)


def _stays_inside(storage: Value) -> bool:
    """Whether only its own block uses it or a view of it, and nothing there frees or keeps it."""
    block, aliases, seen = storage.block, [storage], {storage}
    for alias in aliases:
        for use in alias.uses:
            targets = _aliases_after(use)
            if targets is None or block.ancestor_of(use.op) in (None, block.last_op):
                return False
            aliases += [target for target in targets if target not in seen]
            seen.update(targets)
    return True


def _aliases_after(use: Use) -> list[Value] | None:
    """None if the op may free or keep the storage."""
    op = use.op
    if isinstance(op, _VIEWS) or (isinstance(op, sparse_tensor.Load) and not op.has_inserts):
        return op.results
    if isinstance(op, (*_QUERIES, sparse_tensor.NumberOfEntries)):
        return []
    if not isinstance(use.value.type, MemRefType):
        return None
    if targets := flow_targets(use):
        return targets
    effects = own_effects(op)
    is_accessed = any(effect.value is use.value for effect in effects or ())
    if isinstance(op, memref.Dim) or (is_accessed and all(e.kind != FREE for e in effects or ())):
        return []
    return None
