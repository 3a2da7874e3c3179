from pyopt.dialects import bufferization
from pyopt.dialects.memref.casts import bypass_casts
from pyopt.rewrite.rules import IN_PLACE, Folded, folds


@folds(bufferization.Clone)
def clone_cast_source(op: bufferization.Clone) -> Folded:
    """clone(memref.cast(x)) = clone(x)"""
    return IN_PLACE if bypass_casts(op) else None


@folds(bufferization.ToTensor)
def tensor_of_buffer(op: bufferization.ToTensor) -> Folded:
    """to_tensor(to_buffer(t)) = t, if nothing between them could write to the buffer."""
    first = op.buffer.producer
    if not (isinstance(first, bufferization.ToBuffer) and first.next_op is op):
        return None
    return first.tensor if first.tensor.type is op.result.type else None


@folds(bufferization.ToBuffer)
def buffer_of_tensor(op: bufferization.ToBuffer) -> Folded:
    """to_buffer(to_tensor(m)) = m"""
    first = op.tensor.producer
    if not isinstance(first, bufferization.ToTensor):
        return None
    return first.buffer if first.buffer.type is op.buffer.type else None
