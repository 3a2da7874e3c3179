"""A product of tensors as calls to the device's sparse library."""

from pyopt.dialects import arith, bufferization, gpu, linalg, sparse_tensor
from pyopt.dialects._shaped import memref_type
from pyopt.dialects._shaped_builders import folded_dim
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.memref.builders import alloc
from pyopt.dialects.sparse_tensor.layout import buffer_types
from pyopt.dialects.sparse_tensor.sparse_type import SparseType, encoding_of
from pyopt.ir import Operation, TensorType, Value, i8, index
from pyopt.passes.gpu._declined import Declined
from pyopt.passes.gpu.sparse_gpu_codegen import recognition
from pyopt.passes.gpu.sparse_gpu_codegen.recognition import format_of
from pyopt.passes.gpu.sparse_gpu_codegen.streams import Stream, Uploads
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.transforms.sparse.tensors import has_sparse_values, is_fresh, values_buffer

_CREATORS = {"COO": gpu.CreateCoo, "CSR": gpu.CreateCsr, "CSC": gpu.CreateCsc}


def call_library(op: Operation, rw: Rewriter, has_coo: bool) -> None:
    assert isinstance(op, linalg.Generic)
    if not has_sparse_values(op):
        raise Declined("")
    is_matmul = recognition.is_matrix_times_matrix(op)
    if not (is_matmul or recognition.is_matrix_times_vector(op)) or not op.is_on_tensors:
        raise Declined("its loops are not those of a matrix product")
    a, b, c = op.operands
    if is_matmul and recognition.adds_sampled_product(op):
        _require(c, ["CSR", "BSR"], a, b)
        result = _sampled(rw, a, b, c)
    elif not recognition.adds_product(op):
        raise Declined("its body does not add a product")
    elif is_matmul and encoding_of(a) and encoding_of(b):
        for matrix in a, b, c:
            _require(matrix, ["CSR"])
        if not (is_fresh(c) and SparseType(c).type.is_static):
            raise Declined("a sparse result must start empty, and have a static shape")
        result = _sparse_times_sparse(rw, a, b, SparseType(c))
    elif is_matmul and (dense := recognition.dense_source_of_two_in_four(a)):
        _require_dense(b, c)
        result = _two_in_four(rw, dense, b, c)
    else:
        _require(a, ["COO"] * has_coo + ["CSR", "CSC"], b, c)
        result = _sparse_times_dense(rw, a, b, c, is_matmul)
    rw.replace(op, result)


def _require(matrix: Value, formats: list[str], *dense: Value) -> None:
    if format_of(matrix) not in formats:
        raise Declined(
            f"the library takes {' or '.join(formats)} here, with indices of 16 bits or more"
        )
    _require_dense(*dense)


def _require_dense(*tensors: Value) -> None:
    if any(map(encoding_of, tensors)):
        raise Declined("the library needs the other operands to be dense")


def _arrays(b: Builder, matrix: Value) -> list[Value]:
    """Positions or rows, then coordinates, then values."""
    if format_of(matrix) == "COO":
        first = b.value(sparse_tensor.Coordinates, matrix, level=0)
    else:
        first = b.value(sparse_tensor.Positions, matrix, level=1)
    return [first, b.value(sparse_tensor.Coordinates, matrix, level=1), values_buffer(b, matrix)]


def _sparse_handle(s: Stream, matrix: Value, sizes: list[Value], arrays: list[Value]) -> Value:
    """`sizes` counts rows, columns and entries."""
    format, b = format_of(matrix), s.b
    if format != "BSR":
        return s.run(_CREATORS[format], *sizes, *arrays)[0]
    size = recognition.block_size(matrix)
    side = constant(b, size)
    rows, columns = [b.value(arith.DivUI, count, side) for count in sizes[:2]]
    blocks = b.value(arith.DivUI, sizes[2], constant(b, size * size))
    return s.run(gpu.CreateBsr, rows, columns, blocks, side, side, *arrays)[0]


def _dense_handle(s: Stream, buffer: Value, *sizes: Value) -> Value:
    return s.run(gpu.CreateDnTensor, buffer, list(sizes))[0]


def _destroy(s: Stream, *handles: Value) -> None:
    for handle in handles:
        is_dense = isinstance(handle.type, gpu.DenseHandleType)
        s.run(gpu.DestroyDnTensor if is_dense else gpu.DestroySpMat, handle)


def _to_tensor(b: Builder, buffer: Value) -> Value:
    type = memref_type(buffer)
    return b.value(bufferization.ToTensor, buffer, result=TensorType.get(type.shape, type.element))


def _multiply_matrices(s: Stream, handles: list[Value], output: Value, pieces: int) -> list[Value]:
    """Returns the scratch buffers."""
    type = memref_type(output).element
    sizes = s.run(gpu.SpMMBufferSize, *handles, compute_type=type, buffer_szs=[index] * pieces)
    scratch = [s.allocate(size, i8) for size in sizes]
    s.run(gpu.SpMM, *handles, scratch, compute_type=type)
    return scratch


def _sparse_times_dense(b: Builder, a: Value, x: Value, y: Value, is_matmul: bool) -> Value:
    """y += A x, for vectors or matrices."""
    entries = b.value(sparse_tensor.NumberOfEntries, a)
    rows, depth = folded_dim(b, a, 0), folded_dim(b, a, 1)
    columns = [folded_dim(b, x, 1)] if is_matmul else []
    uploads = Uploads(b)
    arrays = [uploads.add(array) for array in _arrays(b, a)]
    factor = uploads.add(values_buffer(b, x))
    host = values_buffer(b, y)
    output = uploads.add(host)
    uploads.finish()
    s = Stream(b)
    handles = [
        _sparse_handle(s, a, [rows, depth, entries], arrays),
        _dense_handle(s, factor, depth, *columns),
        _dense_handle(s, output, rows, *columns),
    ]
    if is_matmul:
        scratch = _multiply_matrices(s, handles, output, 1)
    else:
        type = memref_type(output).element
        scratch = [s.allocate(s.run(gpu.SpMVBufferSize, *handles, compute_type=type)[0], i8)]
        s.run(gpu.SpMV, *handles, *scratch, compute_type=type)
    _destroy(s, *handles)
    s.free(*arrays, *scratch, factor)
    s.bring_back(host, output)
    s.finish()
    return _to_tensor(b, host)


def _two_in_four(b: Builder, *tensors: Value) -> Value:
    """C += A B, where the library finds the zeros of a dense A."""
    uploads, matrices = Uploads(b), []
    for tensor in tensors:
        host = values_buffer(b, tensor)
        matrices.append(uploads.add(host))
    uploads.finish()
    left, right, output = matrices
    rows, depth, columns = folded_dim(b, left, 0), folded_dim(b, right, 0), folded_dim(b, output, 1)
    s = Stream(b)
    handles = [
        s.run(gpu.Create2To4SpMat, rows, depth, left)[0],
        _dense_handle(s, right, depth, columns),
        _dense_handle(s, output, rows, columns),
    ]
    scratch = _multiply_matrices(s, handles, output, 3)
    _destroy(s, *handles)
    s.free(*scratch, left, right)
    s.bring_back(host, output)
    s.finish()
    return _to_tensor(b, host)


def _sampled(b: Builder, x: Value, y: Value, c: Value) -> Value:
    """C += X Y, at the entries of C."""
    entries = b.value(sparse_tensor.NumberOfEntries, c)
    rows, depth, columns = folded_dim(b, x, 0), folded_dim(b, x, 1), folded_dim(b, y, 1)
    uploads = Uploads(b)
    left, right = [uploads.add(values_buffer(b, tensor)) for tensor in (x, y)]
    host = _arrays(b, c)
    arrays = [uploads.add(array) for array in host]
    uploads.finish()
    s, type = Stream(b), SparseType(c).element
    handles = [
        _dense_handle(s, left, rows, depth),
        _dense_handle(s, right, depth, columns),
        _sparse_handle(s, c, [rows, columns, entries], arrays),
    ]
    scratch = s.allocate(s.run(gpu.SDDMMBufferSize, *handles, compute_type=type)[0], i8)
    s.run(gpu.SDDMM, *handles, scratch, compute_type=type)
    _destroy(s, *handles)
    s.free(scratch, left, right, *arrays[:2])
    s.bring_back(host[2], arrays[2])
    s.finish()
    return b.value(sparse_tensor.Load, c)


def _sparse_times_sparse(b: Builder, x: Value, y: Value, result: SparseType) -> Value:
    """The library first counts the entries of X Y, and then writes them to buffers of that size."""
    entries = [b.value(sparse_tensor.NumberOfEntries, matrix) for matrix in (x, y)]
    rows, depth, columns = folded_dim(b, x, 0), folded_dim(b, x, 1), folded_dim(b, y, 1)
    uploads = Uploads(b)
    inputs = [uploads.add(array) for array in _arrays(b, x) + _arrays(b, y)]
    uploads.finish()
    s, elements = Stream(b), [type.element for type in buffer_types(result)]
    left = _sparse_handle(s, x, [rows, depth, entries[0]], inputs[:3])
    right = _sparse_handle(s, y, [depth, columns, entries[1]], inputs[3:])
    zero = constant(b, 0)
    row_ends = b.value(arith.AddI, rows, constant(b, 1))
    empty = [s.allocate(*pair) for pair in zip([row_ends, zero, zero], elements, strict=True)]
    (product,) = s.run(gpu.CreateCsr, rows, columns, zero, *empty)
    operands = *s.run(gpu.SpGEMMCreateDescr), left, right, product
    scratch = []
    for stage in gpu.ProductStage.cases:
        fields = {"kind": stage, "compute_type": result.element}
        (size,) = s.run(gpu.SpGEMMWorkEstimationOrCompute, *operands, zero, empty[2], **fields)
        scratch.append(s.allocate(size, i8))
        s.run(gpu.SpGEMMWorkEstimationOrCompute, *operands, size, scratch[-1], **fields)
    count = s.run(gpu.SpMatGetSize, product)[2]
    arrays = [empty[0], *[s.allocate(count, element) for element in elements[1:]]]
    s.run(gpu.SetCsrPointers, product, *arrays)
    s.run(gpu.SpGEMMCopy, *operands, compute_type=result.element)
    host = [alloc(b, [n], type) for n, type in zip([row_ends, count, count], elements, strict=True)]
    s.run(gpu.SpGEMMDestroyDescr, operands[0])
    _destroy(s, left, right, product)
    for pair in zip(host, arrays, strict=True):
        s.run(gpu.Memcpy, *pair)
    s.free(*inputs, *arrays, *scratch)
    s.finish()
    values, *levels = [_to_tensor(b, buffer) for buffer in (host[2], *host[:2])]
    return b.value(sparse_tensor.Assemble, levels, values, result=result.type)
