"""Questions about whole tensors, and small changes to them."""

from collections.abc import Sequence

from pyopt.dialects import bufferization, linalg, sparse_tensor, tensor
from pyopt.dialects.linalg import builders as linalg_builders
from pyopt.dialects.sparse_tensor import Encoding, SparseType, encoding_of
from pyopt.dialects.sparse_tensor.layout import POSITIONS, VALUES, Array
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.ir import DYNAMIC, MemRefType, Operation, StridedLayout, Type, Value, index
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.transforms.sparse.scalars import zero

SORTED = "sorted"
"""The attribute that marks a linalg.generic whose loops are in the order to emit them in."""

SEMIRING_OPS = (
    sparse_tensor.Unary,
    sparse_tensor.Binary,
    sparse_tensor.Reduce,
    sparse_tensor.Select,
)


def has_sparse_values(op: Operation) -> bool:
    return any(encoding_of(value) for value in [*op.operands, *op.results])


def is_fresh(value: Value) -> bool:
    """Whether nothing was put into this tensor yet. A sparse one then has no entries."""
    op = value.producer
    if isinstance(op, bufferization.AllocTensor):
        return op.copy is None or is_fresh(op.copy)
    if isinstance(op, sparse_tensor.ReinterpretMap):
        return is_fresh(op.source)
    return isinstance(op, tensor.Empty)


def values_buffer(b: Builder, source: Value) -> Value:
    """The elements of a dense tensor, or the stored values of a sparse one."""
    type = SparseType(source)
    if type.is_sparse:
        return b.value(sparse_tensor.Values, source)
    is_view = isinstance(source.producer, tensor.ExtractSlice)
    layout = StridedLayout.get([DYNAMIC] * type.dim_rank, DYNAMIC) if is_view else None
    buffer = MemRefType.get(type.dim_shape, type.element, layout)
    return b.value(bufferization.ToBuffer, source, buffer=buffer)


def array_view(b: Builder, source: Value, array: Array) -> Value:
    """One of the arrays that hold a sparse tensor."""
    if array.kind == VALUES:
        return b.value(sparse_tensor.Values, source)
    if array.width > 1:
        return b.value(sparse_tensor.CoordinatesBuffer, source)
    query = sparse_tensor.Positions if array.kind == POSITIONS else sparse_tensor.Coordinates
    return b.value(query, source, level=array.level)


def translate(
    b: Builder, encoding: Encoding, coordinates: Sequence[Value], direction: str
) -> list[Value]:
    """`direction` is "dim_to_lvl" or "lvl_to_dim"."""
    map = encoding.dim_to_lvl
    types = [index] * (len(map.results) if direction == "dim_to_lvl" else map.dim_count)
    return b.op(
        sparse_tensor.CrdTranslate,
        list(coordinates),
        direction=direction,
        encoder=encoding,
        out_crds=types,
    ).results


def reinterpret(b: Builder, source: Value, type: Type) -> Value:
    if source.type is type:
        return source
    return b.value(sparse_tensor.ReinterpretMap, source, dest=type)


def convert_input(rw: Rewriter, op: Operation, position: int, type: Type) -> None:
    """Give `op` a copy of one operand in another format, which is freed after it."""
    with rw.saved():
        rw.before(op)
        converted = rw.value(sparse_tensor.Convert, op.operands[position], dest=type)
        rw.set_use(op.operand_uses[position], converted)
        rw.after(op)
        rw.op(bufferization.DeallocTensor, converted)


def allocate_like(b: Builder, model: Value, type: Type) -> Value:
    sizes = [n for n in tensor_builders.mixed_sizes(b, model) if isinstance(n, Value)]
    return b.value(bufferization.AllocTensor, sizes, result=type)


def route_output(rw: Rewriter, op: linalg.Generic, number: int) -> None:
    """Have `op` compute a sparse output as a dense tensor, and convert that afterwards."""
    use, result = op.destination_uses[number], op.results[number]
    type = SparseType(result)
    dense = type.with_encoding(None)
    with rw.saved():
        rw.before(op)
        if is_fresh(use.value):
            init = allocate_like(rw, use.value, dense)
            init = linalg_builders.fill(rw, zero(rw, type.element), init).results[0]
        else:
            init = rw.value(sparse_tensor.Convert, use.value, dest=dense)
        rw.set_use(use, init)
        result.type = dense
        rw.after(op)
        sparse = rw.value(sparse_tensor.Convert, result, dest=type.type)
        rw.replace_uses(result, sparse, lambda use: use.op is not sparse.producer)
        rw.op(bufferization.DeallocTensor, result)
