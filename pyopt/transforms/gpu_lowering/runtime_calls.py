"""The host's gpu ops as calls of MLIR's runtime wrappers, the `mgpu` functions.

A token becomes the stream that its op runs on.
"""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import async_, gpu, llvm
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.llvm.builders import call, constant
from pyopt.ir import IntegerType, MemRefType, Operation, Type, Value, bit_width, i8
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.mixed import merge_mixed
from pyopt.spec.op_table import OpTable
from pyopt.transforms.to_llvm.casting import in_space
from pyopt.transforms.to_llvm.func.calls import passed
from pyopt.transforms.to_llvm.layout import byte_size
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.memref.allocation import describe, is_plain, row_major_extent
from pyopt.transforms.to_llvm.memref.common import byte_count, pointer_type
from pyopt.transforms.to_llvm.type_converter import LLVMTypes

RUNTIME_CALLS: OpTable[ConversionPattern] = OpTable()


class HostTypes(LLVMTypes):
    def rule(self, type: Type) -> list[Type] | None:
        if isinstance(type, async_.ValueType):
            payload = self.convert(type.payload)
            return None if payload is None else [async_.ValueType(payload)]
        if isinstance(type, async_.TokenType):
            return [type]
        return [llvm.ptr] if isinstance(type, gpu.HandleType) else super().rule(type)


class HostLowering(Lowering):
    bare_kernels = False
    intersperse_sizes = False

    def patterns_for(self, op: Operation) -> list[ConversionPattern]:
        return RUNTIME_CALLS.all_for(op) or super().patterns_for(op)

    def run(
        self, user: Operation, name: str, *arguments: Value, result: Type = llvm.void
    ) -> Operation:
        """Call `mgpu<name>`, which is declared at the end of the module if it is missing."""
        params = [argument.type for argument in arguments]
        function = self.function(user, "mgpu" + name, params, result, place=self.at_end)
        return call(self, function, arguments)

    def create(self, user: Operation, name: str, *arguments: Value) -> Value:
        return self.run(user, name, *arguments, result=llvm.ptr).results[0]

    def stream(self, op: gpu.AsyncOp) -> Value | None:
        """That of an op which is `async` and waits for exactly one token."""
        is_chained = len(op.async_dependencies) == 1 and op.result_types[-1:] == [gpu.TOKEN]
        return self.converted(op.async_dependencies[0]) if is_chained else None

    def generic_pointer(self, pointer: Value) -> Value:
        return in_space(self, pointer, llvm.ptr)


def is_stream(token: Value) -> bool:
    """Any other token is an event."""
    return isinstance(token.producer, llvm.Call) and token.producer.callee == "mgpuStreamCreate"


def _comes_by_branch(token: Value) -> bool:
    """Then it may be a stream, although no call is seen to make it."""
    return token.producer is None and not token.block.is_entry


@RUNTIME_CALLS.on(gpu.Wait)
def lower_wait(op: gpu.Wait, rw: HostLowering) -> bool:
    """gpu.wait [%t] finishes with %t. gpu.wait async [%t] is a new stream that waits for an event."""
    if any(map(_comes_by_branch, op.async_dependencies)):
        return False
    if op.async_token is None:
        for token in dict.fromkeys(rw.converted_all(op.async_dependencies)):
            kind = "Stream" if is_stream(token) else "Event"
            rw.run(op, kind + "Synchronize", token)
            rw.run(op, kind + "Destroy", token)
        rw.erase(op)
        return True
    events = [_event_of(op, rw, token) for token in dict.fromkeys(op.async_dependencies)]
    stream = rw.create(op, "StreamCreate")
    for event in events:
        rw.run(op, "StreamWaitEvent", stream, event)
    for event in events:
        rw.run(op, "EventDestroy", event)
    rw.replace(op, stream)
    return True


def _event_of(op: gpu.Wait, rw: HostLowering, token: Value) -> Value:
    handle = rw.converted(token)
    if not is_stream(handle):
        return handle
    with rw.saved():
        rw.after_value(token)
        event = rw.create(op, "EventCreate")
        rw.run(op, "EventRecord", event, handle)
    return event


@RUNTIME_CALLS.on(gpu.Alloc)
def lower_alloc(op: gpu.Alloc, rw: HostLowering) -> bool:
    """Memory that the host shares is allocated at once, and any other on a stream."""
    type, stream = memref_type(op.memref), rw.stream(op)
    is_ready = not (op.async_token or op.async_dependencies) if op.host_shared else stream
    if not (is_ready and is_plain(rw, type)):
        return False
    extent = row_major_extent(rw, type, merge_mixed(type.shape, op.dynamic_sizes))
    size = byte_count(rw, type.element, extent.elements)
    null = rw.value(llvm.Zero, res=llvm.ptr)
    memory = rw.create(op, "MemAlloc", size, stream or null, constant(rw, int(op.host_shared), i8))
    memory = in_space(rw, memory, pointer_type(rw, op.memref))
    return describe(rw, op, memory, memory, extent, *([stream] if stream else []))


@RUNTIME_CALLS.on(gpu.Dealloc)
def lower_dealloc(op: gpu.Dealloc, rw: HostLowering) -> bool:
    stream = rw.stream(op)
    if stream is None:
        return False
    rw.run(op, "MemFree", rw.generic_pointer(rw.descriptor(op.memref).allocated()), stream)
    rw.replace(op, stream)
    return True


def _element_count(rw: HostLowering, buffer: Value) -> Value:
    type = memref_type(buffer)
    if type.is_static:
        return rw.index_constant(type.element_count)
    count = rw.descriptor(buffer).size(0)
    for dim in range(1, type.rank):
        count = rw.value(llvm.Mul, count, rw.descriptor(buffer).size(dim))
    return count


def _start(rw: HostLowering, buffer: Value) -> Value:
    return rw.generic_pointer(rw.descriptor(buffer).aligned())


@RUNTIME_CALLS.on(gpu.Memcpy)
def lower_memcpy(op: gpu.Memcpy, rw: HostLowering) -> bool:
    stream = rw.stream(op)
    if stream is None or not all(is_plain(rw, memref_type(side)) for side in (op.src, op.dst)):
        return False
    count = _element_count(rw, op.src)
    size = byte_count(rw, memref_type(op.src).element, count, pointer_type(rw, op.src))
    source = _start(rw, op.src)
    rw.run(op, "Memcpy", _start(rw, op.dst), source, size, stream)
    rw.replace(op, stream)
    return True


@RUNTIME_CALLS.on(gpu.Memset)
def lower_memset(op: gpu.Memset, rw: HostLowering) -> bool:
    stream, bits = rw.stream(op), bit_width(op.value.type)
    if stream is None or bits not in (16, 32) or not is_plain(rw, memref_type(op.dst)):
        return False
    count = _element_count(rw, op.dst)
    pattern = rw.value(llvm.Bitcast, rw.converted(op.value), res=IntegerType.get(bits))
    rw.run(op, f"Memset{bits}", _start(rw, op.dst), pattern, count, stream)
    rw.replace(op, stream)
    return True


@RUNTIME_CALLS.on(gpu.HostRegister, gpu.HostUnregister)
def lower_registration(op: gpu.HostMapping, rw: HostLowering) -> bool:
    size = byte_count(rw, memref_type(op.value).element)
    verb = "Register" if isinstance(op, gpu.HostRegister) else "Unregister"
    rw.run(op, f"MemHost{verb}MemRef", *passed(rw, op.value, False), size)
    rw.erase(op)
    return True


@RUNTIME_CALLS.on(gpu.SetDefaultDevice)
def lower_set_device(op: gpu.SetDefaultDevice, rw: HostLowering) -> bool:
    rw.replace(op, rw.run(op, "SetDefaultDevice", rw.converted(op.dev_index)))
    return True


@RUNTIME_CALLS.on(gpu.LaunchFunc)
def legalize_launch(op: gpu.LaunchFunc, rw: HostLowering) -> bool:
    """The launch stays, with the types of LLVM, and with a stream in place of its tokens."""
    waited = rw.converted_all(op.async_dependencies)
    if len(waited) > len(op.results) or not all(_can_pass(rw, v) for v in op.kernel_operands):
        return False
    stream = op.async_object and rw.converted(op.async_object)
    if op.async_token:
        stream = waited[0] if waited else rw.create(op, "StreamCreate")
    arguments = _kernel_arguments(rw, op.kernel_operands)
    cluster: Sequence[Value | None] = rw.converted_all(op.cluster_sizes) or [None] * 3
    shared = op.dynamic_shared_memory_size
    sizes = [*rw.converted_all(op.grid_sizes + op.block_sizes), *cluster]
    extra = shared and rw.converted(shared)
    rw.op(gpu.LaunchFunc, [], *sizes, extra, arguments, stream, kernel=op.kernel)
    rw.replace(op, [stream] if stream and op.results else [])
    return True


def _is_bare(rw: HostLowering) -> bool:
    return rw.bare_kernels or rw.types.bare_pointers


def _can_pass(rw: HostLowering, value: Value) -> bool:
    if rw.intersperse_sizes and not (_is_bare(rw) and isinstance(value.type, MemRefType)):
        return False
    return not _is_bare(rw) or rw.types.passed_type(value.type, True) is not None


def _kernel_arguments(rw: HostLowering, values: Sequence[Value]) -> list[Value]:
    groups = [passed(rw, value, _is_bare(rw)) for value in values]
    if rw.intersperse_sizes:
        for value, group in zip(values, groups, strict=True):
            assert isinstance(value.type, MemRefType)
            size = value.type.element_count * byte_size(rw.type(value.type.element))
            group.append(rw.index_constant(size))
    return [piece for group in groups for piece in group]
