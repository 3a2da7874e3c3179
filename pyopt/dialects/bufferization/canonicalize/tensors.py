"""alloc_tensor, to_tensor and to_buffer."""

from pyopt.dialects import bufferization, memref, tensor
from pyopt.dialects._shaped import memref_type, tensor_type
from pyopt.dialects._slice_lists import with_constants
from pyopt.dialects.bufferization.builders import cast_or_copy
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.ir import DYNAMIC, MemRefType, Operation, Value
from pyopt.ir.traits import TERMINATOR
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.effects import READ, own_effects
from pyopt.spec.mixed import merge_mixed, split_mixed


@canonicalizes(tensor.Dim)
def size_of_allocation(op: tensor.Dim, rw: Rewriter) -> bool:
    """dim(alloc_tensor(%n), 0) = %n"""
    alloc, dim = op.source.producer, op.constant_index
    if not isinstance(alloc, bufferization.AllocTensor) or dim is None:
        return False
    shape = tensor_type(op.source).shape
    if shape[dim] != DYNAMIC:
        return False
    if alloc.copy is None:
        rw.replace(op, alloc.dynamic_sizes[shape[:dim].count(DYNAMIC)])
    else:
        rw.replace(op, tensor_builders.dim(rw, alloc.copy, dim))
    return True


@canonicalizes(bufferization.AllocTensor)
def allocate_static(op: bufferization.AllocTensor, rw: Rewriter) -> bool:
    """alloc_tensor(%c4) : ?xf32 = cast(alloc_tensor() : 4xf32)"""
    if op.copy is not None:
        return False
    type = tensor_type(op.result)
    dynamic, shape = split_mixed(with_constants(merge_mixed(type.shape, op.dynamic_sizes)))
    if len(dynamic) == type.dynamic_count:
        return False
    new = rw.op(
        bufferization.AllocTensor,
        dynamic,
        memory_space=op.memory_space,
        result=type.with_shape(shape),
    )
    rw.replace_with(op, tensor.Cast, new.result, dest=type)
    return True


@canonicalizes(tensor.Dim)
def size_of_buffer(op: tensor.Dim, rw: Rewriter) -> bool:
    """tensor.dim(to_tensor(m), i) = memref.dim(m, i)"""
    view = op.source.producer
    if not isinstance(view, bufferization.ToTensor):
        return False
    rw.replace_with(op, memref.Dim, view.buffer, op.index)
    return True


@canonicalizes(memref.Dim)
def size_of_tensor(op: memref.Dim, rw: Rewriter) -> bool:
    """memref.dim(to_buffer(t), i) = tensor.dim(t, i)"""
    view = op.source.producer
    if not isinstance(view, bufferization.ToBuffer):
        return False
    rw.replace_with(op, tensor.Dim, view.tensor, op.index)
    return True


def _is_only_read(buffer: Value) -> bool:
    """Whether nothing writes to it, through it or through a view of it."""
    use = buffer.first_use
    while use is not None:
        user, use = use.op, use.next_use
        effects = own_effects(user)
        if effects is None or user.regions or user.has(TERMINATOR):
            return False
        if any(effect.kind != READ and effect.value in (None, buffer) for effect in effects):
            return False
        if isinstance(user, memref.Store | memref.ExtractAlignedPointerAsIndex):
            return False
        views = [result for result in user.results if isinstance(result.type, MemRefType)]
        if not all(map(_is_only_read, views)):
            return False
    return True


def _leading_loads(view: bufferization.ToBuffer) -> list[Operation]:
    """Those in its block that come before any other use."""
    block = view.block
    assert block is not None
    users = view.buffer.users
    loads = [user for user in users if isinstance(user, memref.Load) and user.block is block]
    for user in users:  # a cast touches nothing, but its users may
        users += user.users if isinstance(user, memref.Cast) else []
    first = None
    for user in set(users).difference(loads):
        holder = None if isinstance(user, memref.Cast) else block.ancestor_of(user)
        if holder is not None and (first is None or holder.is_before(first)):
            first = holder
    return [load for load in loads if first is None or load.is_before(first)]


@canonicalizes(memref.Load)
def load_from_tensor(op: memref.Load, rw: Rewriter) -> bool:
    """load(to_buffer(t), i) = t[i], if the buffer is not written before the load.

    It takes all such loads at once, so that the buffer's uses are checked once.
    """
    view = op.memref.producer
    if not (isinstance(view, bufferization.ToBuffer) and tensor_type(view.tensor).ranked):
        return False
    checked = rw.notes(load_from_tensor)
    if view in checked:
        return False
    checked[view] = True
    is_constant = view.read_only or _is_only_read(view.buffer)
    users = view.buffer.users if is_constant else _leading_loads(view)
    loads = [user for user in users if isinstance(user, memref.Load)]
    for load in loads:
        rw.before(load)
        rw.locate(load)
        rw.replace_with(load, tensor.Extract, view.tensor, load.indices)
    return bool(loads)


@canonicalizes(bufferization.ToBuffer)
def buffer_before_cast(op: bufferization.ToBuffer, rw: Rewriter) -> bool:
    """to_buffer(tensor.cast(t)) = memref.cast(to_buffer(t))"""
    cast, type = op.tensor.producer, memref_type(op.buffer)
    if not (isinstance(cast, tensor.Cast) and tensor_type(cast.source).ranked):
        return False
    source_type = type.with_shape(tensor_type(cast.source).shape)
    buffer = rw.value(
        bufferization.ToBuffer, cast.source, read_only=op.read_only, buffer=source_type
    )
    rw.replace_with(op, memref.Cast, buffer, dest=type)
    return True


@canonicalizes(bufferization.ToBuffer)
def convert_buffer(op: bufferization.ToBuffer, rw: Rewriter) -> bool:
    """to_buffer(to_tensor(m)) = m, cast or copied to the type that is wanted."""
    view = op.tensor.producer
    if not isinstance(view, bufferization.ToTensor):
        return False
    buffer = cast_or_copy(rw, view.buffer, memref_type(op.buffer))
    if buffer is not None:
        rw.replace(op, buffer)
    return buffer is not None
