"""Chains of asynchronous gpu ops."""

from typing import Any

from pyopt.dialects import gpu
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.gpu.builders import new_stream
from pyopt.dialects.memref.builders import folded_dim
from pyopt.ir import DYNAMIC, MemRefType, Type, Value
from pyopt.spec.builder import Builder


class Stream:
    """Each op waits for the one before it."""

    def __init__(self, b: Builder, token: Value | None = None) -> None:
        self.b = b
        self.token = token or new_stream(b)

    def run(self, cls: type[gpu.AsyncOp], *operands: Any, **fields: Any) -> list[Value]:
        """Returns the results but the token."""
        op = self.b.op(cls, [self.token], *operands, async_token=gpu.TOKEN, **fields)
        *results, self.token = op.results
        return results

    def allocate(self, size: Value, element: Type) -> Value:
        return self.run(gpu.Alloc, [size], memref=MemRefType.get([DYNAMIC], element))[0]

    def free(self, *buffers: Value) -> None:
        for buffer in buffers:
            self.run(gpu.Dealloc, buffer)

    def bring_back(self, host: Value, device: Value) -> None:
        self.run(gpu.Memcpy, host, device)
        self.free(device)

    def finish(self) -> None:
        self.b.op(gpu.Wait, [self.token])


class Uploads:
    """Copies buffers to the device, each in a stream of its own."""

    def __init__(self, b: Builder) -> None:
        self.b = b
        self.tokens: list[Value] = []

    def add(self, host: Value) -> Value:
        stream, type = Stream(self.b), memref_type(host)
        sizes = [
            folded_dim(self.b, host, n) for n, size in enumerate(type.shape) if size == DYNAMIC
        ]
        (device,) = stream.run(gpu.Alloc, sizes, memref=MemRefType.get(type.shape, type.element))
        stream.run(gpu.Memcpy, device, host)
        self.tokens.append(stream.token)
        return device

    def finish(self) -> None:
        self.b.op(gpu.Wait, self.tokens)
