"""The PTX text of nvvm ops, for inline assembly."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyopt.dialects import llvm, nvvm
from pyopt.ir import Operation, Type, VectorType, bit_width, f32, f64, i32
from pyopt.spec.op_table import OpTable

PTX: OpTable[Callable[[Any], str]] = OpTable()
"""The text of an op. `$0` is its result, if it has one, and its operands follow."""

_SHARED = llvm.PointerType(3)
_SPACES: dict[Type, str] = {
    llvm.PointerType(number): name
    for number, name in ((1, ".global"), (3, ".shared"), (5, ".local"), (7, ".shared::cluster"))
}
_REGISTERS = {1: "b", 8: "h", 16: "h", 32: "r", 64: "l", 128: "q"}


def register_class(type: Type) -> str:
    """LLVM's letter for the registers that hold it."""
    if isinstance(type, llvm.PointerType):
        return "r" if type is _SHARED else "l"
    if type in (f32, f64):
        return "f" if type is f32 else "d"
    if not isinstance(type, VectorType):
        return _REGISTERS.get(bit_width(type), "")
    bits = type.element_count * bit_width(type.element)
    floats = {32: "f", 64: "d"} if llvm.is_float(type.element) else {}
    return (_REGISTERS | floats).get(bits, "")


def guarded_ptx(op: Operation, text: str, first: int = 0) -> str:
    """`text` under the op's predicate, which is its last operand. The first operand is `$first`."""
    if getattr(op, "predicate", None) is None:
        return text
    return f"@${first + len(op.operands) - 1} {text}"


class Numbers:
    """Gives `$0`, `$1` and so on, in turn."""

    def __init__(self, first: int = 0) -> None:
        self.next = first

    def take(self, count: int, separator: str = ", ") -> str:
        self.next += count
        return separator.join([f"${number}" for number in range(self.next - count, self.next)])


def _space(op: nvvm.OnBarrierObject | nvvm.Prefetch) -> str:
    return _SPACES.get(op.addr.type, "")


@PTX.on(nvvm.BarrierArrive)
def arrive(op: nvvm.BarrierArrive) -> str:
    return "bar.arrive $0, $1;" if op.barrier_id else "bar.arrive 0, $0;"


@PTX.on(nvvm.MBarrierInit)
def initialize(op: nvvm.MBarrierInit) -> str:
    return f"mbarrier.init{_space(op)}.b64 [$0], $1;"


@PTX.on(nvvm.MBarrierInval)
def invalidate(op: nvvm.MBarrierInval) -> str:
    return f"mbarrier.inval{_space(op)}.b64 [$0];"


def _ordering(op: nvvm.Scoped, usual: str) -> str:
    is_default = not op.relaxed and op.scope == "cta"
    return "" if is_default else f".{'relaxed' if op.relaxed else usual}.{op.scope}"


@PTX.on(nvvm.MBarrierArrive, nvvm.MBarrierArriveExpectTx, nvvm.MBarrierArriveNoComplete)
def arrive_at_object(op: nvvm.OnBarrierObject) -> str:
    name = op.name.removeprefix("nvvm.").replace("nocomplete", "noComplete")
    name += _ordering(op, "release") if isinstance(op, nvvm.Scoped) else ""
    numbers = Numbers()
    state, address = numbers.take(len(op.results)) or "_", numbers.take(1)
    count = ", " + numbers.take(1) if len(op.operands) > 1 else ""
    return f"{name}{_space(op)}.b64 {state}, [{address}]{count};"


@PTX.on(nvvm.MBarrierTestWait)
def check_phase(op: nvvm.MBarrierTestWait) -> str:
    parity = ".parity" * (op.state_or_phase.type is i32)
    return f"mbarrier.test_wait{parity}{_ordering(op, 'acquire')}{_space(op)}.b64 $0, [$1], $2;"


@PTX.on(nvvm.CpAsyncMBarrierArrive)
def arrive_after_copies(op: nvvm.CpAsyncMBarrierArrive) -> str:
    return f"cp.async.mbarrier.arrive{'.noinc' * bool(op.noinc)}{_space(op)}.b64 [$0];"


@PTX.on(nvvm.Barrier)
def synchronize(op: nvvm.Barrier) -> str:
    if op.reduction_op is None:
        return f"bar.sync {Numbers().take(len(op.operands)) or 0};"
    combine = "bar.red.popc.u32 $0, 0, p;"
    if op.reduction_op != "popc":
        combine = f"bar.red.{op.reduction_op}.pred p, 0, p; selp.u32 $0, 1, 0, p;"
    return f"{{ .reg .pred p; setp.ne.u32 p, $1, 0; {combine} }}"


@PTX.on(nvvm.PmEvent)
def trigger(op: nvvm.PmEvent) -> str:
    mask = op.masked_event_id
    return f"pmevent {op.event_id};" if mask is None else f"pmevent.mask {mask & 0xFFFF};"


@PTX.on(nvvm.Elect)
def elect(op: nvvm.Elect) -> str:
    return f"elect.sync _|$0, {'$1' if op.membermask else -1};"


@PTX.on(nvvm.FenceProxy)
def fence_proxy(op: nvvm.FenceProxy) -> str:
    return f"fence.proxy.{op.kind}{f'::{op.space}' if op.space else ''};"


@PTX.on(nvvm.SetMaxRegister)
def set_registers(op: nvvm.SetMaxRegister) -> str:
    return f"setmaxnreg.{op.action[:3]}.sync.aligned.u32 {op.reg_count};"


@PTX.on(nvvm.CpAsync)
def copy(op: nvvm.CpAsync) -> str:
    return f"cp.async.{op.modifier}.shared.global [$0], [$1], {op.size}{', $2' * bool(op.cp_size)};"


@PTX.on(nvvm.CpAsyncBulkWaitGroup)
def wait_for_copies(op: nvvm.CpAsyncBulkWaitGroup) -> str:
    return f"cp.async.bulk.wait_group{'.read' * op.read} {op.group};"


@PTX.on(nvvm.MBarrierTryWaitParity)
def wait_for_phase(op: nvvm.MBarrierTryWaitParity) -> str:
    attempt = f"mbarrier.try_wait.parity{_space(op)}.b64 P1, [$0], $1, $2;"
    loop = ["LAB_WAIT:", attempt, "@P1 bra.uni DONE;", "bra.uni     LAB_WAIT;", "DONE:"]
    return "{\n\t" + " \n\t".join([".reg .pred       P1;", *loop, "}"])


@PTX.on(nvvm.Prefetch)
def prefetch(op: nvvm.Prefetch) -> str:
    if op.tensormap:
        return f"prefetch{'.param' * op.in_param_space}.tensormap [$0];"
    priority = f"::{op.evict_priority}" if op.evict_priority else ""
    return f"prefetch{'u' * op.uniform}{_space(op)}.{op.cache_level}{priority} [$0];"


_MODES = {"tile": "", "im2col_w": ".im2col::w", "im2col_w_128": ".im2col::w::128"}
_MODES |= {
    "im2col": ".im2col",
    "tile_gather4": ".tile::gather4",
    "tile_scatter4": ".tile::scatter4",
}


def _rank(op: nvvm.TensorLoad | nvvm.TensorStore) -> int:
    """A gather or scatter names a column and four rows."""
    return 2 if op.mode.startswith("tile_") else len(op.coordinates)


@PTX.on(nvvm.TensorLoad)
def load_tile(op: nvvm.TensorLoad) -> str:
    target = "cta" if op.is_cta_only else "cluster"
    name = f"cp.async.bulk.tensor.{_rank(op)}d.shared::{target}.global.mbarrier::complete_tx::bytes"
    name += _MODES[op.mode] + ".multicast::cluster" * bool(op.multicast_mask)
    name += f".cta_group::{op.group[-1]}" if op.group else ""
    name += ".L2::cache_hint" * bool(op.l2_cache_hint)
    numbers = Numbers(2)
    text = f"{name} [$0], [$1, {{{numbers.take(len(op.coordinates), ',')}}} ], [{numbers.take(1)}]"
    if op.im2col_offsets:
        text += f",{{{numbers.take(len(op.im2col_offsets), ',')}}}"
    extras = numbers.take(bool(op.multicast_mask) + bool(op.l2_cache_hint))
    return f"{text}, {extras};" if extras else text + ";"


@PTX.on(nvvm.TensorStore)
def store_tile(op: nvvm.TensorStore) -> str:
    mode = ".im2col_no_offs" if op.mode == "im2col" else _MODES[op.mode]
    name = f"cp.async.bulk.tensor.{_rank(op)}d.global.shared::cta{mode}.bulk_group"
    numbers = Numbers(2)
    text = f"[$0, {{{numbers.take(len(op.coordinates))}}} ], [$1]"
    return (
        f"{name}.L2::cache_hint {text}, {numbers.take(1)};"
        if op.l2_cache_hint
        else f"{name} {text};"
    )
