from pyopt.dialects import gpu, memref
from pyopt.dialects.memref.casts import bypass_casts
from pyopt.ir import Type, Value, compatible_types
from pyopt.rewrite.rules import IN_PLACE, Folded, folds


@folds(gpu.Memset)
def fill_cast_source(op: gpu.Memset) -> Folded:
    """memset(cast(m), x) = memset(m, x)"""
    return IN_PLACE if bypass_casts(op, kept=len(op.operands) - 1) else None


@folds(gpu.Memcpy)
def copy_cast_sources(op: gpu.Memcpy) -> Folded:
    """memcpy(cast(a), cast(b)) = memcpy(a, b)"""
    is_valid = compatible_types(_uncast_type(op.dst), _uncast_type(op.src))
    return IN_PLACE if is_valid and bypass_casts(op) else None


def _uncast_type(value: Value) -> Type:
    cast = value.producer
    return cast.source.type if isinstance(cast, memref.Cast) else value.type


@folds(gpu.SubgroupReduce)
def reduce_one_lane(op: gpu.SubgroupReduce) -> Folded:
    return op.value if op.cluster_size == 1 else None


@folds(gpu.AllReduce, gpu.SubgroupReduce)
def mark_uniform(op: gpu.AllReduce | gpu.SubgroupReduce) -> Folded:
    """Every thread runs the first block of a launch."""
    assert op.block is not None
    if op.uniform or not (isinstance(op.parent, gpu.Launch) and op.block.is_entry):
        return None
    op.update(uniform=True)
    return IN_PLACE


@folds(gpu.SubgroupBroadcast)
def broadcast_again(op: gpu.SubgroupBroadcast) -> Folded:
    """broadcast(broadcast(x)) = broadcast(x)"""
    return op.src if isinstance(op.src.producer, gpu.SubgroupBroadcast) else None
