"""The gpu ops on sparse matrices as calls of the runtime's wrappers of cuSPARSE and cuSPARSELt."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyopt.dialects import gpu, llvm
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.llvm.builders import constant, gep
from pyopt.ir import MemRefType, Type, Value, i8, i32, i64
from pyopt.ir.strides import known_layout
from pyopt.transforms.gpu_lowering.runtime_calls import RUNTIME_CALLS, HostLowering
from pyopt.transforms.to_llvm.func.bare_pointers import has_one_pointer

# The numbers of the libraries' enumerations.
_REAL = {"f32": 0, "f64": 1, "f16": 2, "i8": 3, "i32": 10, "bf16": 14, "i16": 20}
_COMPLEX = {"f32": 4, "f64": 5, "f16": 6, "i8": 7, "i32": 11, "bf16": 15, "i16": 21}
_DATA_TYPES = _REAL | {f"complex<{part}>": number for part, number in _COMPLEX.items()}
_INDEX_TYPES = {"i16": 1, "i32": 2, "i64": 3, "index": 3}
_LT_COMPUTE_TYPES = {"f16": 0, "i32": 1}
# The bytes of cuSPARSELt's handles, which the caller provides.
_LT_DENSE_BYTES, _LT_SPARSE_BYTES = 11032, 44104

_CREATORS = {
    gpu.CreateCoo: "CreateCoo",
    gpu.CreateCooAos: "CreateCooAoS",
    gpu.CreateCsr: "CreateCsr",
    gpu.CreateCsc: "CreateCsc",
    gpu.CreateBsr: "CreateBsr",
}


class _Call:
    """Makes the arguments of an op's call, which ends with its stream."""

    def __init__(self, op: gpu.AsyncOp, rw: HostLowering, stream: Value) -> None:
        self.op = op
        self.rw = rw
        self.stream = stream
        given = op.operands[1:]
        self.buffers = [value for value in given if isinstance(value.type, MemRefType)]
        self.plain = rw.converted_all([value for value in given if value not in self.buffers])

    def __call__(self, name: str, *arguments: Value, result: Type = llvm.void) -> list[Value]:
        return self.rw.run(self.op, name, *arguments, self.stream, result=result).results

    def pointers(self) -> list[Value]:
        return [self.rw.generic_pointer(self._data(buffer)) for buffer in self.buffers]

    def _data(self, buffer: Value) -> Value:
        """mlir-opt names the allocated pointer, which may be the same."""
        descriptor, type = self.rw.descriptor(buffer), memref_type(buffer)
        if has_one_pointer(self.rw, buffer) and not known_layout(type).offset:
            return descriptor.allocated()
        return descriptor.first_element(type, self.rw.type(type.element))

    def number(self, number: int) -> Value:
        return constant(self.rw, number, i32)

    def code(self, type: Type, codes: dict[str, int] = _DATA_TYPES) -> Value:
        if str(type) not in codes:
            raise self.op.error(f"has the type '{type}', which cuSPARSE lacks")
        return self.number(codes[str(type)])

    def element(self, buffer: Value, codes: dict[str, int] = _DATA_TYPES) -> Value:
        return self.code(memref_type(buffer).element, codes)

    def modes(self, op: gpu.Product) -> list[Value]:
        modes = [op.mode_a, op.mode_b] if isinstance(op, gpu.MatrixProduct) else [op.mode_a]
        return [self.number(gpu.TransposeMode.cases.index(mode)) for mode in modes]

    def slots(self, count: int, type: Type) -> Value:
        size = self.rw.index_constant(count)
        return self.rw.value(llvm.Alloca, size, elem_type=type, alignment=16, res=llvm.ptr)

    def handle(self, size: int) -> Value:
        return self.rw.value(llvm.Bitcast, self.slots(size, i8), res=llvm.ptr)


Rule = Callable[[Any, _Call], list[Value]]


def _lowers(*classes: type[gpu.AsyncOp]) -> Callable[[Rule], Rule]:
    """`rule(op, call)` gives the results that come before the token."""

    def register(rule: Rule) -> Rule:
        def pattern(op: gpu.AsyncOp, rw: HostLowering) -> bool:
            stream = rw.stream(op)
            if stream is not None:
                rw.replace(op, [*rule(op, _Call(op, rw, stream)), stream])
            return stream is not None

        RUNTIME_CALLS.add(pattern, *classes)
        return rule

    return register


def _is_2to4(matrix: Value) -> bool:
    return isinstance(matrix.producer, gpu.Create2To4SpMat)


def _dense_kind(tensor: Value) -> str:
    maker = tensor.producer
    if not isinstance(maker, gpu.CreateDnTensor) or len(maker.dims) not in (1, 2):
        return ""
    if len(maker.dims) == 1:
        return "DnVec"
    is_lt = any(isinstance(user, gpu.SpMM) and _is_2to4(user.spmat_a) for user in tensor.users)
    return "CuSparseLtDnMat" if is_lt else "DnMat"


@_lowers(gpu.CreateDnTensor)
def create_dense(op: gpu.CreateDnTensor, call: _Call) -> list[Value]:
    kind = _dense_kind(op.dn_tensor)
    if not kind:
        raise op.error("must have one or two dimensions")
    arguments = [*call.plain, *call.pointers(), call.element(op.memref)]
    if kind != "CuSparseLtDnMat":
        return call("Create" + kind, *arguments, result=llvm.ptr)
    handle = call.handle(_LT_DENSE_BYTES)
    return [handle, *call("Create" + kind, handle, *arguments)]


@_lowers(gpu.DestroyDnTensor)
def destroy_dense(op: gpu.DestroyDnTensor, call: _Call) -> list[Value]:
    kind = _dense_kind(op.dn_tensor)
    if not kind:
        raise op.error("must destroy the result of a gpu.create_dn_tensor")
    return call("Destroy" + kind, *call.plain)


@_lowers(*_CREATORS)
def create_sparse(op: gpu.CreateSparse, call: _Call) -> list[Value]:
    pointers, (*indices, values) = call.pointers(), call.buffers
    named = indices[-1:] if isinstance(op, gpu.CreateCoo) else indices
    types = [*[call.element(buffer, _INDEX_TYPES) for buffer in named], call.element(values)]
    return call(_CREATORS[type(op)], *call.plain, *pointers, *types, result=llvm.ptr)


@_lowers(gpu.Create2To4SpMat)
def create_2to4(op: gpu.Create2To4SpMat, call: _Call) -> list[Value]:
    arguments = [*call.plain, *call.pointers(), call.element(op.memref)]
    handle = call.handle(_LT_SPARSE_BYTES)
    return [handle, *call("CusparseLtCreate2To4SpMat", handle, *arguments)]


@_lowers(gpu.DestroySpMat)
def destroy_sparse(op: gpu.DestroySpMat, call: _Call) -> list[Value]:
    return call("DestroyCuSparseLtSpMat" if _is_2to4(op.spmat) else "DestroySpMat", *call.plain)


@_lowers(gpu.SpMVBufferSize, gpu.SpMMBufferSize, gpu.SDDMMBufferSize)
def scratch_size(op: gpu.Product, call: _Call) -> list[Value]:
    rw, modes = call.rw, call.modes(op)
    if not (isinstance(op, gpu.SpMMBufferSize) and _is_2to4(op.spmat_a)):
        arguments = [*modes, *call.plain, call.code(op.compute_type)]
        return call(type(op).__name__, *arguments, result=rw.index)
    maker = op.spmat_a.producer
    assert isinstance(maker, gpu.Create2To4SpMat)
    pruning = call.number(gpu.Pruning.cases.index(maker.prune_flag))
    computed = call.code(op.compute_type, _LT_COMPUTE_TYPES)
    sizes = call.slots(3, llvm.ptr)
    call("CuSparseLtSpMMBufferSize", sizes, *modes, *call.plain, computed, pruning)
    slots = [sizes, *[gep(rw, sizes, llvm.ptr, [rw.index_constant(n)]) for n in (1, 2)]]
    return [rw.value(llvm.Load, slot, res=i64) for slot in slots][: len(op.buffer_szs)]


@_lowers(gpu.SpMV, gpu.SpMM)
def multiply(op: gpu.SpMV | gpu.SpMM, call: _Call) -> list[Value]:
    modes, computed, scratch = call.modes(op), call.code(op.compute_type), call.pointers()
    if isinstance(op, gpu.SpMM) and _is_2to4(op.spmat_a):
        return call("CuSparseLtSpMM", *call.plain, *scratch)
    return call(type(op).__name__, *modes, *call.plain, computed, *scratch[:1])


@_lowers(gpu.SDDMM)
def multiply_sampled(op: gpu.SDDMM, call: _Call) -> list[Value]:
    computed = call.code(op.compute_type)
    return call("SDDMM", *call.modes(op), *call.plain, computed, *call.pointers())


@_lowers(gpu.SpGEMMWorkEstimationOrCompute, gpu.SpGEMMCopy)
def multiply_sparse(op: gpu.SparseTimesSparse, call: _Call) -> list[Value]:
    computed, (descriptor, a, b, c, *size) = call.code(op.compute_type), call.plain
    arguments = [descriptor, *call.modes(op), a, b, c, computed, *size, *call.pointers()]
    if not isinstance(op, gpu.SpGEMMWorkEstimationOrCompute):
        return call("SpGEMMCopy", *arguments)
    name = "SpGEMMCompute" if op.kind == "COMPUTE" else "SpGEMMWorkEstimation"
    return call(name, *arguments, result=call.rw.index)


@_lowers(gpu.SpGEMMCreateDescr, gpu.SpGEMMDestroyDescr, gpu.SetCsrPointers)
def pass_operands(op: gpu.AsyncOp, call: _Call) -> list[Value]:
    result = llvm.ptr if isinstance(op, gpu.SpGEMMCreateDescr) else llvm.void
    return call(type(op).__name__, *call.plain, *call.pointers(), result=result)


@_lowers(gpu.SpMatGetSize)
def read_sizes(op: gpu.SpMatGetSize, call: _Call) -> list[Value]:
    rw, sizes = call.rw, call.slots(3, i64)
    slots = [gep(rw, sizes, llvm.ptr, [rw.index_constant(n)]) for n in range(3)]
    call("SpMatGetSize", *call.plain, *slots)
    return [rw.value(llvm.Load, slot, res=i64) for slot in slots]
