from pyopt.dialects import arith, bufferization, memref
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.memref.builders import alloc, cast_if_needed, mixed_sizes
from pyopt.dialects.scf.builders import build_for, build_if
from pyopt.ir import DYNAMIC, MemRefType, Operation, Value, index
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Conversion, ConversionPattern, Target, convert
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable

PATTERNS: OpTable[ConversionPattern] = OpTable()


@define_pass(title="ConvertBufferizationToMemRefPass", separable=True)
def convert_bufferization_to_memref(op: Operation) -> None:
    """Lower bufferization.clone, and a bufferization.dealloc of one buffer, to the memref dialect.

    Any other op of the bufferization dialect is an error.

        %1 = bufferization.clone %0   =>   %1 = memref.alloc()
                                           memref.copy %0, %1
    """
    target = Target(legal=["memref", "scf", "arith", "func"], illegal=["bufferization"])
    convert(op, target, Conversion(rewrites=PATTERNS))


@PATTERNS.on(bufferization.Clone)
def lower_clone(op: bufferization.Clone, rw: Conversion) -> bool:
    type = op.output.type
    assert isinstance(type, MemRefType)
    if not type.ranked:
        copy = _allocate_unranked(rw, op.input, type)
    elif memref.Cast.can_cast(type.with_layout(None), type):
        dynamic = mixed_sizes(rw, op.input)
        sizes = [dynamic[dim] if size == DYNAMIC else size for dim, size in enumerate(type.shape)]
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


@PATTERNS.on(bufferization.Dealloc)
def lower_single_dealloc(op: bufferization.Dealloc, rw: Conversion) -> bool:
    """bufferization.dealloc (%m) if (%c)   =>   scf.if %c { memref.dealloc %m }"""
    if len(op.memrefs) != 1 or op.retained:
        return False

    def free(b: Builder) -> None:
        b.op(memref.Dealloc, op.memrefs[0])

    build_if(rw, op.conditions[0], free)
    rw.erase(op)
    return True
