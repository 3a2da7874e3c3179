from pyopt.dialects import arith, bufferization, memref
from pyopt.dialects._shaped_builders import folded_dim
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.memref.builders import alloc, cast_if_needed
from pyopt.dialects.scf.builders import build_for
from pyopt.ir import DYNAMIC, MemRefType, Operation, Value, index
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Conversion, Target, convert
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import Mixed
from pyopt.transforms.deallocation.lowering import LOWERED_DIALECTS, dealloc_patterns


@define_pass(title="ConvertBufferizationToMemRefPass", separable=True)
def convert_bufferization_to_memref(op: Operation) -> None:
    """Lower bufferization.clone and bufferization.dealloc to the memref dialect.

    Any other op of the bufferization dialect is an error.

        %1 = bufferization.clone %0   =>   %1 = memref.alloc()
                                           memref.copy %0, %1
    """
    patterns = dealloc_patterns(op)
    patterns.add(lower_clone, bufferization.Clone)
    target = Target(legal=LOWERED_DIALECTS, illegal=["bufferization"])
    convert(op, target, Conversion(rewrites=patterns))


def lower_clone(op: bufferization.Clone, rw: Conversion) -> bool:
    type = op.output.type
    assert isinstance(type, MemRefType)
    if not type.ranked:
        copy = _allocate_unranked(rw, op.input, type)
    elif memref.Cast.can_cast(type.with_layout(None), type):
        sizes: list[Mixed] = [
            folded_dim(rw, op.input, dim) if size == DYNAMIC else size
            for dim, size in enumerate(type.shape)
        ]
        copy = cast_if_needed(rw, alloc(rw, sizes, type.element, type.space), type)
    else:
        return False
    rw.op(memref.Copy, op.input, copy)
    rw.replace(op, copy)
    return True


def _allocate_unranked(b: Builder, source: Value, type: MemRefType) -> Value:
    """A flat buffer, reshaped by the sizes of `source`."""
    zero, one = constant(b, 0), constant(b, 1)
    rank = b.value(memref.Rank, source)
    shape = b.value(memref.Alloca, [rank], memref=MemRefType.get([DYNAMIC], index))

    def record_size(b: Builder, dim: Value, count: list[Value]) -> list[Value]:
        size = b.value(memref.Dim, source, dim)
        b.op(memref.Store, size, shape, [dim])
        return [b.value(arith.MulI, count[0], size)]

    count = build_for(b, zero, rank, one, [one], record_size).results[0]
    flat = alloc(b, [count], type.element, type.space)
    return b.value(memref.Reshape, flat, shape, result=type)
