"""What the two back ends do alike: checking their input, sizes, and the scratch arrays of a row."""

from __future__ import annotations

from pyopt.dialects import bufferization, sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import SparseType
from pyopt.dialects.sparse_tensor.layout import array_number
from pyopt.ir import DYNAMIC, IRError, MemRefType, Operation, Value, i1, index
from pyopt.rewrite.conversion import Conversion, Target, TypeConverter
from pyopt.transforms.sparse.storage.emitter import Emitter
from pyopt.transforms.structural_conversion import require_converted_structure

_EARLIER_PASSES: dict[type[Operation], str] = {
    sparse_tensor.Concatenate: "--stage-sparse-ops --lower-sparse-ops-to-foreach",
    sparse_tensor.Convert: "--stage-sparse-ops --lower-sparse-ops-to-foreach",
    sparse_tensor.Out: "--lower-sparse-ops-to-foreach",
    sparse_tensor.New: "--lower-sparse-ops-to-foreach=enable-runtime-library=false",
    sparse_tensor.Print: "--pre-sparsification-rewrite",
    sparse_tensor.Foreach: "--lower-sparse-foreach-to-scf",
    sparse_tensor.CrdTranslate: "--lower-sparse-foreach-to-scf",
    tensor.Insert: "--sparse-reinterpret-map",
    tensor.Empty: "--sparse-reinterpret-map",
    bufferization.AllocTensor: "--sparse-reinterpret-map",
}


def too_early(op: Operation) -> IRError:
    """The error for an op that another pass has to lower first."""
    passes = _EARLIER_PASSES.get(type(op), "--sparsification --lower-sparse-iteration-to-scf")
    return op.error(f"cannot be given storage as it is; run {passes} first")


def refuse_too_early(op: Operation, rw: Conversion) -> bool:
    raise too_early(op)


def back_end_target(converter: TypeConverter, *legal: str | type[Operation]) -> Target:
    dialects = ("arith", "bufferization", "complex", "memref", "scf")
    ops = (tensor.FromElements, sparse_tensor.Yield)
    target = Target(legal=[*dialects, *ops, *legal], illegal=["sparse_tensor"])
    require_converted_structure(target, converter)
    owners = bufferization.AllocTensor, bufferization.DeallocTensor
    target.legal_if(converter.has_legal_types, *owners)
    return target


def new_tensor_sizes(e: Emitter, op: Operation) -> list[Value]:
    """Of the dimensions of an alloc_tensor or a tensor.empty."""
    dynamic = iter(op.operands)
    shape = SparseType(op.results[0]).dim_shape
    return [next(dynamic) if size == DYNAMIC else e.constant(size) for size in shape]


def array_buffer(e: Emitter, array: Value) -> Value:
    """Of a dense tensor that is, or is to hold, one of a sparse tensor's arrays."""
    type = SparseType(array)
    return e.b.value(
        bufferization.ToBuffer, array, buffer=MemRefType.get(type.dim_shape, type.element)
    )


def _outermost_loop(op: Operation, value: Value) -> Operation:
    """Among the loops and branches around `op` that `value` comes from outside of; else `op`."""
    outermost = op
    for around in op.ancestors():
        if around.info.dialect not in ("scf", "affine") or around.defines(value):
            break
        outermost = around
    return outermost


def place_row(rw: Conversion, op: sparse_tensor.Expand) -> None:
    """The scratch arrays are made where the tensor is, if `free_row` frees them in that block."""
    source = op.tensor if op.tensor.producer else rw.expanded(op.tensor)[-1]
    first_user = _outermost_loop(op, source)
    if first_user.block is source.block:
        rw.after_value(source)
    else:
        rw.before(first_user)


def allocate_row(e: Emitter, op: sparse_tensor.Expand, size: Value) -> list[Value]:
    """The results of `op`: values that are zero, flags that are false, and no coordinates yet."""
    element = SparseType(op.tensor).element
    values, filled, added = [e.allocate(size, type) for type in (element, i1, index)]
    count = e.constant(0)
    e.fill(e.zero(element), values)
    e.fill(e.zero(i1), filled)
    return [values, filled, added, count]


def free_row(rw: Conversion, op: sparse_tensor.Compress) -> None:
    """After the outermost loop that reuses the scratch arrays."""
    scratch = [rw.converted(array) for array in (op.values, op.filled, op.added)]
    last_user = _outermost_loop(op, scratch[0])
    if last_user is not op:
        rw.after(last_user)
    Emitter(rw).free(*scratch)


def refuse_missing_array(op: Operation, kind: str, level: int) -> None:
    encoding = SparseType(op.operands[0]).encoding
    if array_number(encoding, kind, level) is None:
        raise op.error(f"asks for an array that a {encoding.levels[level]} level does not have")


def is_viewable_slice(op: tensor.ExtractSlice) -> bool:
    """Whether the result can share the source's buffers.

    A slice has only its own sizes, and the size of an inner dense level is needed to find its rows.
    """
    whole, part = SparseType(op.source), SparseType(op.result)
    if (
        not part.is_slice
        or whole.batch_shape
        or whole.encoding.replace(slices=part.encoding.slices) is not part.encoding
    ):
        return False
    inner = zip(part.levels[1:], whole.lvl_shape[1:], part.lvl_shape[1:], strict=True)
    return all(old == new != DYNAMIC for level, old, new in inner if level.is_dense)
