"""Calls in the ABI of MLIR's sparse runtime library. Both back ends read and write files with it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final, NamedTuple

from pyopt.dialects import memref, scf
from pyopt.dialects.arith.builders import as_value
from pyopt.dialects.scf.trip_counts import constant_trip_count
from pyopt.dialects.sparse_tensor import SparseType
from pyopt.ir import DYNAMIC, AffineExpr, MemRefType, Operation, Type, Value, i32, index, traits
from pyopt.ir.affine_expr import DIM, FLOORDIV, MOD
from pyopt.ir.diagnostics import error_at
from pyopt.spec.builder import Builder
from pyopt.spec.interfaces import Loop
from pyopt.spec.mixed import Mixed
from pyopt.transforms.sparse.loops import is_kernel_loop
from pyopt.transforms.sparse.storage.abi import ELEMENTS, encode_dimension, encode_level
from pyopt.transforms.sparse.storage.emitter import Emitter, array_of
from pyopt.transforms.sparse.storage.functions import Functions

_FEW_TRIPS: Final = 1024


class Maps(NamedTuple):
    """An encoding's map and the sizes of its levels, as the library takes them."""

    dim_to_lvl: Value
    lvl_to_dim: Value
    lvl_sizes: list[Value]
    lvl_size_array: Value


class Library(Emitter):
    def __init__(self, b: Builder, functions: Functions) -> None:
        super().__init__(b)
        self.functions = functions

    def call(self, name: str, *arguments: Value, result: Type | None = None) -> list[Value]:
        """A function that takes or returns a memref is called through its C interface."""
        results = [] if result is None else [result]
        types = [value.type for value in arguments] + results
        c_interface = any(isinstance(type, MemRefType) for type in types)
        return self.functions.call_external(self.b, name, arguments, results, c_interface)

    def query(self, name: str, result: Type, *arguments: Value) -> Value:
        return self.call(name, *arguments, result=result)[0]

    def suffix(self, element: Type) -> str:
        if str(element) not in ELEMENTS:
            raise error_at(self.b.loc, f"the sparse runtime has no tensors of '{element}'")
        return ELEMENTS[str(element)]

    def element_code(self, element: Type) -> Value:
        return self.constant(list(ELEMENTS.values()).index(self.suffix(element)) + 1, i32)

    def scratch(
        self, size: int | None, element: Type, leave_loops: bool = False, rows: int | None = None
    ) -> Value:
        """An array on the stack, or a scalar if there is no size.

        The stack grows each time a loop allocates, so this goes before loops that may run for long.
        `rows` is how often, at most, the loops of a kernel come by here.
        """
        with self.b.saved():
            loops = _sequential_loops(self.b)
            if loops and (leave_loops or not _runs_few_times(loops, rows)):
                self.b.before(loops[-1])
            if size is None:
                return self.b.value(memref.Alloca, [], memref=MemRefType.get([], element))
            return self.b.value(memref.Alloca, [self.constant(size)], memref=array_of(element))

    def store_all(self, values: Sequence[Value], array: Value) -> None:
        for position, value in enumerate(values):
            self.store(value, array, position)

    def array(self, values: Sequence[Value]) -> Value:
        array = self.scratch(len(values), values[0].type)
        self.store_all(values, array)
        return array

    def open_reader(self, path: Value, type: SparseType) -> tuple[Value, list[Value], Value]:
        """The reader, and the tensor's sizes: one by one, and as an array."""
        from pyopt.dialects.llvm import ptr  # generated code needs the dialect only here

        if path.type is not ptr:
            raise error_at(self.b.loc, f"expected the file's name as '{ptr}'")
        sizes = [self.constant(0 if size == DYNAMIC else size) for size in type.dim_shape]
        array = self.array(sizes)
        code = self.element_code(type.element)
        reader = self.query("createCheckedSparseTensorReader", ptr, path, array, code)
        if DYNAMIC in type.dim_shape:
            array = self.query("getSparseTensorReaderDimSizes", array_of(index), reader)
            for dim, size in enumerate(type.dim_shape):
                if size == DYNAMIC:
                    sizes[dim] = self.load(array, dim)
        return reader, sizes, array

    def maps(self, type: SparseType, dim_sizes: list[Value], dim_size_array: Value) -> Maps:
        if type.is_identity:
            identity = self.array([self.constant(level) for level in range(type.lvl_rank)])
            return Maps(identity, identity, dim_sizes, dim_size_array)
        inverse = type.encoding.lvl_to_dim
        if inverse is None:
            raise error_at(self.b.loc, "cannot store a tensor whose map has symbols")
        forward, sizes = [], []
        for expr in type.dim_to_lvl.results:
            dim, block = expr.dims.bit_length() - 1, 0 if expr.kind == DIM else expr.rhs.value
            forward.append(self.constant(encode_dimension(dim, block, expr.kind == MOD)))
            sizes.append(as_value(self.b, self._level_size(expr, dim_sizes[dim])))
        backward = [self.constant(_encoded_inverse(expr)) for expr in inverse.results]
        return Maps(self.array(forward), self.array(backward), sizes, self.array(sizes))

    def _level_size(self, expr: AffineExpr, dim_size: Value) -> Mixed:
        if expr.kind == FLOORDIV:
            return self.divide(dim_size, expr.rhs.value)
        return expr.rhs.value if expr.kind == MOD else dim_size


def _encoded_inverse(expr: AffineExpr) -> int:
    """Of `level`, or `block * size + place`."""
    if expr.kind == DIM:
        return encode_level(expr.value)
    block, place = [level for level in range(expr.dims.bit_length()) if expr.dims >> level & 1]
    scaled = [term for term in (expr.lhs, expr.rhs) if term.kind != DIM]
    return encode_level(block, scaled[0].rhs.value if scaled else 1, place)


def _sequential_loops(b: Builder) -> list[Operation]:
    """Those around the insertion point that share its stack frame, innermost first."""
    loops: list[Operation] = []
    op = None if b.block is None else b.block.parent
    while op is not None and not op.has(traits.ISOLATED):
        if isinstance(op, scf.Parallel | scf.Forall):
            break
        if isinstance(op, Loop):
            loops.append(op)
        op = op.parent
    return loops


def _runs_few_times(loops: list[Operation], rows: int | None) -> bool:
    if rows is not None and rows <= _FEW_TRIPS and all(map(is_kernel_loop, loops)):
        return True
    total = 1
    for loop in loops:
        if not isinstance(loop, scf.For):
            return False
        trips = constant_trip_count(loop.lower_bound, loop.upper_bound, loop.step)
        total *= _FEW_TRIPS + 1 if trips is None else trips
    return total <= _FEW_TRIPS
