"""The async ops stay, with LLVM's types. A gpu token leaves an async.execute as an event."""

from __future__ import annotations

from pyopt.dialects import async_, gpu
from pyopt.ir import Value
from pyopt.transforms.gpu_lowering.runtime_calls import RUNTIME_CALLS, HostLowering, is_stream
from pyopt.transforms.structural_conversion import convert_forwarder

RUNTIME_CALLS.add(convert_forwarder, async_.Execute, async_.Await)


def _is_received(token: Value) -> bool:
    """From another async.execute, and so as an event."""
    return isinstance(token.producer or token.block.parent, async_.Await | async_.Execute)


@RUNTIME_CALLS.on(async_.Yield)
def yield_events(op: async_.Yield, rw: HostLowering) -> bool:
    """async.yield %stream  =>  record %event on %stream; destroy %stream; async.yield %event"""
    values = rw.converted_all(op.values)
    tokens = [n for n, value in enumerate(op.values) if value.type is gpu.TOKEN]
    streams = {n: values[n] for n in tokens if not _is_received(values[n])}
    if not all(map(is_stream, streams.values())):
        return False
    for number, stream in streams.items():
        values[number] = rw.create(op, "EventCreate")
        rw.run(op, "EventRecord", values[number], stream)
    for stream in dict.fromkeys(streams.values()):
        rw.run(op, "StreamDestroy", stream)
    rw.replace_with(op, async_.Yield, values)
    return True
