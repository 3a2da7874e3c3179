"""Freeing the storage that a block makes, and that nothing can reach once the block ends."""

from __future__ import annotations

from pyopt.analysis.value_flow import flow_targets
from pyopt.dialects import bufferization, memref, sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import encoding_of
from pyopt.ir import MemRefType, Operation, TensorType, Use, Value, traits
from pyopt.spec.builder import Builder
from pyopt.spec.effects import FREE, own_effects
from pyopt.transforms.sparse.storage.staging import copies_arrays

_VIEWS = (
    *(sparse_tensor.Positions, sparse_tensor.Coordinates, sparse_tensor.CoordinatesBuffer),
    *(sparse_tensor.Values, sparse_tensor.ReinterpretMap, sparse_tensor.ReorderCoo),
    *(sparse_tensor.Convert, tensor.Cast, tensor.ExtractSlice),
)
_QUERIES = (sparse_tensor.Lvl, sparse_tensor.SliceOffset, sparse_tensor.SliceStride)
_INSERTIONS = (
    tensor.Insert,
    sparse_tensor.Compress,
    sparse_tensor.Load,
    sparse_tensor.ReinterpretMap,
)


def free_sparse(module: Operation) -> None:
    """A tensor is finished, and its buffers stay where they are, once its insertions have ended."""
    for op in module.walk():
        is_finished = isinstance(op, sparse_tensor.Load) and op.has_inserts and _is_local(op)
        if is_finished or isinstance(op, sparse_tensor.New) or copies_arrays(op):
            _free_at_end(op.results[0], bufferization.DeallocTensor)


def free_dense(module: Operation) -> None:
    """Bufferization marks its own allocations with an alignment."""
    for op in module.find_all(memref.Alloc):
        if op.alignment is not None:
            _free_at_end(op.memref, memref.Dealloc)


def _is_local(end: Operation) -> bool:
    """Whether a chain of insertions in its block leads to it from a new tensor, with no branch."""
    op = end
    while not isinstance(op, bufferization.AllocTensor):
        tensors = [value for value in op.operands if encoding_of(value)]
        if len(tensors) != 1 or not _only_inserts(op):
            return False
        others = [user for user in tensors[0].users if user is not op]
        earlier = tensors[0].producer
        if earlier is None or earlier.block is not end.block:
            return False
        if not all(isinstance(user, (*_QUERIES, sparse_tensor.Expand)) for user in others):
            return False
        op = earlier
    return True


def _only_inserts(op: Operation) -> bool:
    """Whether its sparse result is its sparse operand, with more entries."""
    for inner in op.walk():
        is_link = inner.info.dialect == "scf" or isinstance(inner, _INSERTIONS)
        if not is_link and any(map(encoding_of, inner.results)):
            return False
        taken = [value for value in inner.operands if encoding_of(value)]
        if is_link and inner is not op and not all(map(op.defines, taken)):
            return False
    return True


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
    if copies_arrays(op):
        return []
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
        return [result for result in op.results if isinstance(result.type, TensorType | MemRefType)]
    return None
