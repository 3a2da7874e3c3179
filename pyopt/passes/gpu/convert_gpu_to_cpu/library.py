"""The device's sparse library, as loops. A handle must come straight from the op that creates it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from pyopt.dialects import arith, complex, gpu, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.arith.builders import convert
from pyopt.dialects.memref.builders import alloc
from pyopt.ir import ComplexType, FloatType, Operation, Type, Value, i1, index
from pyopt.passes.gpu.convert_gpu_to_cpu.code import Code
from pyopt.passes.gpu.convert_gpu_to_cpu.host import replace_op

OpT = TypeVar("OpT", bound=Operation)
_NOT_IN_THE_LIBRARY = (gpu.Launching, gpu.Wait, gpu.Alloc, gpu.Dealloc, gpu.Memcpy, gpu.Memset)


def lower_library_ops(module: Operation) -> None:
    ops = [op for op in module.find_all(gpu.AsyncOp) if not isinstance(op, _NOT_IN_THE_LIBRARY)]
    sizes = {op: _lower(Code(op), op) for op in ops}  # while every handle still has its op
    for op in reversed(ops):  # users first, as a size may be another of these ops' results
        replace_op(Code(op), op, sizes[op])


def _lower(c: Code, op: gpu.AsyncOp) -> list[Value]:
    """Returns the op's results that are sizes. No op needs scratch space."""
    if isinstance(op, gpu.SpMV):
        with _entries(c, op, op.spmat_a, op.mode_a) as (row, column, value):
            product = _multiply(c, op, c.load(*value), c.load(*_element(c, op, op.dn_x, column)))
            _accumulate(c, op, product, _element(c, op, op.dn_y, row))
    elif isinstance(op, gpu.SpMM):
        width = _creator(op, op.dnmat_c, gpu.CreateDnTensor).dims[-1]
        with _entries(c, op, op.spmat_a, op.mode_a) as (row, k, value), c.loop(0, width) as column:
            other = _element(c, op, op.dnmat_b, *_oriented(op, op.mode_b, k, column))
            product = _multiply(c, op, c.load(*value), c.load(*other))
            _accumulate(c, op, product, _element(c, op, op.dnmat_c, row, column))
    elif isinstance(op, gpu.SDDMM):
        _, depth = _oriented(op, op.mode_a, *_creator(op, op.dnmat_a, gpu.CreateDnTensor).dims)
        with _entries(c, op, op.spmat_c) as (row, column, value), c.loop(0, depth) as k:
            left = _element(c, op, op.dnmat_a, *_oriented(op, op.mode_a, row, k))
            right = _element(c, op, op.dnmat_b, *_oriented(op, op.mode_b, k, column))
            _accumulate(c, op, _multiply(c, op, c.load(*left), c.load(*right)), value)
    elif isinstance(op, gpu.SpGEMMCopy):
        given = [user for user in op.spmat_c.users if isinstance(user, gpu.SetCsrPointers)]
        source = given[0] if given else _creator(op, op.spmat_c, gpu.CreateCsr)
        _sparse_product(c, op, source.operands[-3:])
    elif isinstance(op, gpu.SpMatGetSize):
        matrix = _creator(op, op.spmat, gpu.CreateSparse)
        users = [user for user in op.spmat.users if isinstance(user, gpu.SparseTimesSparse)]
        products = [user for user in users if user.spmat_c is op.spmat]
        return [
            matrix.rows,
            matrix.cols,
            _sparse_product(c, products[0], []) if products else matrix.nnz,
        ]
    return [c.index(0) for result in op.results if result.type is index]


def _creator(user: Operation, handle: Value, cls: type[OpT]) -> OpT:
    if not isinstance(handle.producer, cls):
        raise user.error("cannot run on the CPU: a handle's origin is unknown or of another format")
    return handle.producer


def _oriented(op: gpu.Product, mode: str, row: Value, column: Value) -> tuple[Value, Value]:
    if mode == "CONJUGATE_TRANSPOSE" and isinstance(op.compute_type, ComplexType):
        raise op.error("cannot run on the CPU: it conjugates a matrix")
    return (row, column) if mode == "NON_TRANSPOSE" else (column, row)


def _element(c: Code, user: Operation, handle: Value, *at: Value) -> list[Value]:
    """A buffer, and the indices into it."""
    dense = _creator(user, handle, gpu.CreateDnTensor)
    return _in_rows(c, user, dense.memref, dense.dims[-1], *at)


def _in_rows(c: Code, user: Operation, buffer: Value, width: Value, *at: Value) -> list[Value]:
    rank = memref_type(buffer).rank
    if rank == len(at):
        return [buffer, *at]
    if rank != 1:
        raise user.error(f"cannot run on the CPU: '{buffer.type}' has an unexpected rank")
    return [buffer, c.add(c.mul(at[0], width), at[1])]


def _unsigned(c: Code, buffer: Value, at: Value) -> Value:
    return convert(c, c.load(buffer, at), index, unsigned=True)


@contextmanager
def _segment(c: Code, positions: Value, outer: Value) -> Iterator[Value]:
    with c.loop(_unsigned(c, positions, outer), _unsigned(c, positions, c.add(outer, 1))) as entry:
        yield entry


@contextmanager
def _entries(
    c: Code, user: gpu.Product, handle: Value, mode: str = "NON_TRANSPOSE"
) -> Iterator[tuple[Value, Value, list[Value]]]:
    """Loops over a matrix, with each entry's row, column, and place in the buffer of values."""
    with ExitStack() as loops:
        enter = loops.enter_context
        if isinstance(handle.producer, gpu.Create2To4SpMat):
            dense = handle.producer
            row, column = enter(c.loop(0, dense.rows)), enter(c.loop(0, dense.cols))
            place = _in_rows(c, user, dense.memref, dense.cols, row, column)
            yield (*_oriented(user, mode, row, column), place)
            return
        matrix = _creator(user, handle, gpu.CreateSparse)
        if isinstance(matrix, gpu.CreateCoo):
            entry = enter(c.loop(0, matrix.nnz))
            row, column = _unsigned(c, matrix.row_idxs, entry), _unsigned(c, matrix.col_idxs, entry)
        elif isinstance(matrix, gpu.CreateCooAos):
            entry = enter(c.loop(0, matrix.nnz))
            row, column = [_unsigned(c, matrix.idxs, c.add(c.mul(entry, 2), n)) for n in (0, 1)]
        else:
            positions, coordinates, _ = matrix.operands[-3:]
            by_columns = isinstance(matrix, gpu.CreateCsc)
            outer = enter(c.loop(0, matrix.cols if by_columns else matrix.rows))
            entry = enter(_segment(c, positions, outer))
            inner = _unsigned(c, coordinates, entry)
            row, column = (inner, outer) if by_columns else (outer, inner)
        if isinstance(matrix, gpu.CreateBsr):
            height, width = matrix.r_block_size, matrix.c_block_size
            down, across = enter(c.loop(0, height)), enter(c.loop(0, width))
            row, column = c.add(c.mul(row, height), down), c.add(c.mul(column, width), across)
            entry = c.add(c.mul(c.add(c.mul(entry, height), down), width), across)
        yield (*_oriented(user, mode, row, column), [matrix.operands[-1], entry])


def _arithmetic(type: Type) -> tuple[type[Operation], type[Operation]]:
    """Addition and multiplication."""
    if isinstance(type, ComplexType):
        return complex.Add, complex.Mul
    return (arith.AddF, arith.MulF) if isinstance(type, FloatType) else (arith.AddI, arith.MulI)


def _as(c: Code, value: Value, type: Type) -> Value:
    return value if value.type is type else convert(c, value, type)


def _multiply(c: Code, op: gpu.Product, x: Value, y: Value) -> Value:
    type = op.compute_type
    return c.value(_arithmetic(type)[1], _as(c, x, type), _as(c, y, type))


def _accumulate(c: Code, op: gpu.Product, term: Value, place: list[Value]) -> None:
    old = c.load(*place)
    total = c.value(_arithmetic(term.type)[0], _as(c, old, op.compute_type), term)
    c.store(_as(c, total, old.type), *place)


def _sparse_product(c: Code, op: gpu.SparseTimesSparse, output: list[Value]) -> Value:
    """Counts the entries of A B, row by row, and writes them if given the three CSR buffers."""
    if (op.mode_a, op.mode_b) != ("NON_TRANSPOSE", "NON_TRANSPOSE"):
        raise op.error("cannot run on the CPU: it transposes a matrix")
    a, b = _creator(op, op.spmat_a, gpu.CreateCsr), _creator(op, op.spmat_b, gpu.CreateCsr)
    sums, is_hit = alloc(c, [b.cols], op.compute_type), alloc(c, [b.cols], i1)

    def write(value: Value, buffer: Value, at: Value | int) -> None:
        c.store(_as(c, value, memref_type(buffer).element), buffer, at)

    def add_column(count: Value, column: Value) -> Value:
        hit = c.load(is_hit, column)
        if output:
            with c.when(hit):
                write(column, output[1], count)
                write(c.load(sums, column), output[2], count)
        return c.select(hit, c.add(count, 1), count)

    def add_row(count: Value, row: Value) -> Value:
        with c.loop(0, b.cols) as column:
            c.store(c.flag(False), is_hit, column)
        with (
            _segment(c, a.row_pos, row) as left,
            _segment(c, b.row_pos, _unsigned(c, a.col_idxs, left)) as right,
        ):
            column = _unsigned(c, b.col_idxs, right)
            term = _multiply(c, op, c.load(a.values, left), c.load(b.values, right))
            add = _arithmetic(term.type)[0]
            total = c.choose(
                c.load(is_hit, column), lambda: c.value(add, c.load(sums, column), term), term
            )
            c.store(total, sums, column)
            c.store(c.flag(True), is_hit, column)
        count = c.fold(0, b.cols, count, add_column)
        if output:
            write(count, output[0], c.add(row, 1))
        return count

    if output:
        write(c.index(0), output[0], 0)
    count = c.fold(0, a.rows, c.index(0), add_row)
    c.op(memref.Dealloc, sums)
    c.op(memref.Dealloc, is_hit)
    return count
