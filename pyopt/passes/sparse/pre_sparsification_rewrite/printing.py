"""sparse_tensor.print as vector.print ops."""

from collections.abc import Callable

from pyopt.dialects import complex, memref, sparse_tensor
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.memref import builders as memref_builders
from pyopt.dialects.scf.builders import build_for, build_if
from pyopt.dialects.sparse_tensor import SparseType
from pyopt.dialects.sparse_tensor.layout import POSITIONS, Array, arrays_of
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.ir import ComplexType, MemRefType, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.builder import Builder
from pyopt.spec.op_table import OpTable
from pyopt.spec.registry import op_named
from pyopt.transforms.sparse.scalars import add, compare
from pyopt.transforms.sparse.tensors import array_view

_PRINT = "vector.print"  # by name, so that its dialect loads only if a tensor is printed
PATTERNS: OpTable[Pattern] = OpTable()


def _text(b: Builder, text: str) -> None:
    b.op(op_named(_PRINT).cls, string_literal=text)


def _print(b: Builder, punctuation: str, value: Value | None = None) -> None:
    b.op(op_named(_PRINT).cls, value, punctuation=punctuation)


@PATTERNS.on(sparse_tensor.Print)
def print_arrays(op: sparse_tensor.Print, rw: Rewriter) -> bool:
    """The number of entries, the sizes of the dimensions and levels, and then each array."""
    tensor, type = op.tensor, SparseType(op.tensor)
    count = rw.value(sparse_tensor.NumberOfEntries, tensor)
    _text(rw, "---- Sparse Tensor ----\nnse = ")
    _print(rw, "newline", count)
    _sizes(rw, "dim", type.dim_rank, lambda n: tensor_builders.dim(rw, tensor, n))
    _sizes(rw, "lvl", type.lvl_rank, lambda n: rw.value(sparse_tensor.Lvl, tensor, constant(rw, n)))
    for array in arrays_of(type.encoding):
        _label(rw, array)
        _rows(rw, array_view(rw, tensor, array), [])
        _print(rw, "newline")
    _text(rw, "----\n")
    rw.erase(op)
    return True


def _sizes(b: Builder, name: str, rank: int, size: Callable[[int], Value]) -> None:
    _text(b, f"{name} = ")
    _print(b, "open")
    for number in range(rank):
        _print(b, "comma" if number + 1 < rank else "no_punctuation", size(number))
    _print(b, "close")
    _print(b, "newline")


def _label(b: Builder, array: Array) -> None:
    if array.level is None:
        _text(b, "values : ")
        return
    _text(b, "pos[" if array.kind == POSITIONS else "crd[")
    _print(b, "no_punctuation", constant(b, array.level))
    _text(b, "] : ")


def _rows(b: Builder, array: Value, outer: list[Value]) -> None:
    assert isinstance(array.type, MemRefType)
    is_innermost = len(outer) + 1 == array.type.rank
    _print(b, "open")
    first, size, step = constant(b, 0), memref_builders.dim(b, array, len(outer)), constant(b, 1)

    def item(b: Builder, position: Value, carried: list[Value]) -> None:
        if not is_innermost:
            _rows(b, array, [*outer, position])
            return
        _element(b, b.value(memref.Load, array, [*outer, position]))
        build_if(b, compare(b, "ne", add(b, position, step), size), lambda b: _print(b, "comma"))

    build_for(b, first, size, step, (), item)
    _print(b, "close")


def _element(b: Builder, value: Value) -> None:
    if not isinstance(value.type, ComplexType):
        _print(b, "no_punctuation", value)
        return
    real, imaginary = b.value(complex.Re, value), b.value(complex.Im, value)
    _print(b, "open")
    _print(b, "comma", real)
    _print(b, "close", imaginary)
