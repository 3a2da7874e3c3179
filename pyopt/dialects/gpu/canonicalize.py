from pyopt.dialects import gpu, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.arith.builders import constant
from pyopt.ir import Operation, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.effects import ALLOCATE, FREE, own_effects
from pyopt.spec.mixed import constant_int, merge_mixed


@canonicalizes(gpu.Launch)
def only_id_is_zero(op: gpu.Launch, rw: Rewriter) -> bool:
    """Along a dimension of size 1, the id is 0."""
    sized = zip(op.body.args, op.grid_sizes + op.block_sizes, strict=False)
    ids = [id for id, size in sized if id.is_used and constant_int(size) == 1]
    if ids:
        rw.at_start(op.body.entry)
        zero = constant(rw, 0)
        for id in ids:
            rw.replace_uses(id, zero)
    return bool(ids)


@canonicalizes(gpu.Barrier)
def repeated_barrier(op: gpu.Barrier, rw: Rewriter) -> bool:
    if not isinstance(op.next_op, gpu.Barrier):
        return False
    rw.erase(op)
    return True


def _is_ready(token: Value) -> bool:
    return isinstance(token.producer, gpu.Wait) and not token.producer.operands


@canonicalizes(gpu.Wait)
def drop_ready_tokens(op: gpu.Wait, rw: Rewriter) -> bool:
    """%t = wait async; wait [%t, %u]  =>  wait [%u]"""
    pending = [token for token in op.operands if not _is_ready(token)]
    if len(pending) == len(op.operands):
        return False
    rw.update(op, async_dependencies=pending)
    return True


@canonicalizes(gpu.Wait)
def needless_wait(op: gpu.Wait, rw: Rewriter) -> bool:
    """One that blocks on nothing, passes one token on, or gives a token that nothing uses."""
    if op.results and len(op.operands) == 1:
        rw.replace(op, op.operands[0])
    elif not op.is_used if op.results else not op.operands:
        rw.erase(op)
    else:
        return False
    return True


def _only_does(op: Operation | None, kind: int, buffer: Value) -> bool:
    effects = None if op is None else own_effects(op)
    return bool(effects) and all(e.kind == kind and e.value is buffer for e in effects or ())


@canonicalizes(gpu.Memcpy)
def unread_copy(op: gpu.Memcpy, rw: Rewriter) -> bool:
    """%m = alloc; memcpy %m, %x; dealloc %m  =>  %m = alloc; dealloc %m"""
    target = op.dst
    if len(op.async_dependencies) != len(op.results):
        return False
    if not _only_does(target.producer, ALLOCATE, target):
        return False
    use = target.first_use
    while use is not None:
        if use.op is not op and not _only_does(use.op, FREE, target):
            return False
        use = use.next_use
    rw.replace(op, op.async_dependencies)
    return True


@canonicalizes(memref.Dim)
def size_of_allocation(op: memref.Dim, rw: Rewriter) -> bool:
    """dim(gpu.alloc(n), 0) = n"""
    alloc, dim = op.source.producer, op.constant_index
    if not isinstance(alloc, gpu.Alloc) or dim is None:
        return False
    size = merge_mixed(memref_type(op.source).shape, alloc.dynamic_sizes)[dim]
    if isinstance(size, int):
        return False
    rw.replace(op, size)
    return True
