"""Barriers, fences, and control of the thread."""

from pyopt.dialects._devices import I16_ATTR, IntrinsicCall
from pyopt.dialects.llvm.intrinsics import I1_ATTR
from pyopt.dialects.nvvm.attributes import (
    ACTION,
    PROXY,
    REDUCTION,
    SCOPE,
    SHARED_SPACE,
    Instruction,
    pointer_in,
)
from pyopt.ir import IntegerAttr, i32
from pyopt.spec.constraints import I1, I32, I64
from pyopt.spec.fields import (
    Flag,
    Operand,
    Operands,
    OptionalOperand,
    OptionalProp,
    OptionalResult,
    Prop,
    Result,
    Results,
)
from pyopt.spec.kinds import BOOL_ATTR, I32_ATTR, STRING_ATTR
from pyopt.spec.op import declare_op

PREDICATED = '["," "predicate" "=" predicate] attr_dict'


def simple(name: str, summary: str, **members: object) -> type[Instruction]:
    """An op that is the intrinsic of its own name, unless `members` give another."""
    members.setdefault("intrinsic", "llvm.nvvm." + name)
    return declare_op(Instruction, "nvvm." + name, summary, **members)


simple("exit", "Ends the thread.")
simple("breakpoint", "Stops in the debugger.", intrinsic="llvm.debugtrap")
simple("nanosleep", "Sleeps.", duration=Operand(I32), syntax="attr_dict duration")
simple("fence.sc.cluster", "Orders memory accesses in the cluster.")
simple(
    "fence.mbarrier.init",
    "Makes initialised barrier objects visible to the cluster.",
    intrinsic="llvm.nvvm.fence.mbarrier_init.release.cluster",
)
simple(
    "bar.warp.sync",
    "Waits for the lanes in a mask.",
    mask=Operand(I32),
    syntax='mask attr_dict ":" type{mask}',
)


class Barrier0(Instruction, name="nvvm.barrier0"):
    """Waits for every thread of the block."""

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call("barrier.cta.sync.aligned.all", arguments=[IntegerAttr.get(0, i32)])


class Barrier(Instruction, name="nvvm.barrier"):
    """Waits at a numbered barrier, and may combine a predicate of each thread."""

    barrier_id = OptionalOperand(I32)
    number_of_threads = OptionalOperand(I32)
    reduction_op = OptionalProp(REDUCTION, "reductionOp")
    reduction_predicate = OptionalOperand(I32)
    res = OptionalResult(I32)
    syntax = """["id" "=" barrier_id] ["number_of_threads" "=" number_of_threads]
        [qualified{reduction_op} reduction_predicate] ["->" type{res}] attr_dict"""

    def verify_types(self) -> None:
        if self.number_of_threads and not self.barrier_id:
            raise self.error("barrier id is missing, it should be set between 0 to 15")
        parts = [self.reduction_op, self.reduction_predicate, self.res]
        if any(parts) and not all(parts):
            raise self.error("needs a reduction, its predicate and a result together")
        if self.reduction_op and self.barrier_id:
            raise self.error("reduction are only available when id is 0")


class BarrierArrive(Instruction, name="nvvm.barrier.arrive"):
    """Arrives at a numbered barrier without waiting."""

    barrier_id = OptionalOperand(I32)
    number_of_threads = Operand(I32)
    syntax = '["id" "=" barrier_id] "number_of_threads" "=" number_of_threads attr_dict'


class ClusterBarrier(Instruction):
    aligned = Flag()

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call("barrier", self.name.removeprefix("nvvm."), "aligned" * self.aligned)


declare_op(ClusterBarrier, "nvvm.cluster.arrive", "Arrives at the cluster's barrier.")
declare_op(ClusterBarrier, "nvvm.cluster.arrive.relaxed", "Arrives, and orders nothing.", since=90)
declare_op(ClusterBarrier, "nvvm.cluster.wait", "Waits at the cluster's barrier.", since=90)


class MemoryBarrier(Instruction, name="nvvm.memory.barrier"):
    """Orders the thread's memory accesses within a scope."""

    scope = Prop(SCOPE)
    syntax = "scope attr_dict"

    def intrinsic_call(self) -> IntrinsicCall:
        names = {"cta": "membar.cta", "cluster": "fence.sc.cluster", "gpu": "membar.gl"}
        return self.call(names.get(self.scope, "membar.sys"))


class FenceProxy(Instruction, name="nvvm.fence.proxy"):
    """Orders accesses that reach memory by different paths."""

    kind = Prop(PROXY)
    space = OptionalProp(SHARED_SPACE)

    def verify_types(self) -> None:
        if self.kind in ("tensormap", "generic"):
            raise self.error(f"{self.kind} proxy is not a supported proxy kind")
        if self.kind == "async.shared" and not self.space:
            raise self.error("async_shared fence requires space attribute")
        if self.kind != "async.shared" and self.space:
            raise self.error("only async_shared fence can have space attribute")


class SetMaxRegister(Instruction, name="nvvm.setmaxregister"):
    """Changes how many registers each thread of the warp owns."""

    reg_count = Prop(I32_ATTR, "regCount")
    action = Prop(ACTION)
    syntax = "action reg_count attr_dict"

    def verify_types(self) -> None:
        if self.reg_count % 8:
            raise self.error("new register size must be multiple of 8")
        if not 24 <= self.reg_count <= 256:
            raise self.error("new register size must be in between 24 to 256")


class PmEvent(Instruction, name="nvvm.pmevent"):
    """Triggers one event of the performance monitor, or those in a mask."""

    masked_event_id = OptionalProp(I16_ATTR, "maskedEventId")
    event_id = OptionalProp(I32_ATTR, "eventId")
    syntax = 'attr_dict ["id" "=" event_id] ["mask" "=" masked_event_id]'

    def verify_types(self) -> None:
        if (self.event_id is None) == (self.masked_event_id is None):
            raise self.error("needs either `id` or `mask`")
        if not 0 <= (self.event_id or 0) <= 15:
            raise self.error("`id` must be between 0 and 15")


class InlinePtx(Instruction, name="nvvm.inline_ptx"):
    """PTX text, in which `{$r0}` is read, `{$w0}` is written and `{$rw0}` is both."""

    read_only_args = Operands()
    read_write_args = Operands()
    ptx_code = Prop(STRING_ATTR, "ptxCode")
    predicate = OptionalOperand(I1)
    write_only_args = Results()
    syntax = f"""ptx_code ["ro" "(" read_only_args ":" type{{read_only_args}} ")"]
        ["rw" "(" read_write_args ":" type{{read_write_args}} ")"]
        {PREDICATED} ["->" type{{write_only_args}}]"""


class OnBarrierObject(Instruction):
    addr = Operand(pointer_in(0, 3))
    syntax = 'addr attr_dict ":" type{operands}'


class MBarrierInit(OnBarrierObject, name="nvvm.mbarrier.init"):
    """Sets up a barrier object in memory for a number of arrivals."""

    count = Operand(I32)
    predicate = OptionalOperand(I1)
    syntax = f'addr "," count {PREDICATED} ":" type{{operands}}'


class MBarrierInval(OnBarrierObject, name="nvvm.mbarrier.inval"):
    """Ends a barrier object's life."""


class MBarrierArriveNoComplete(OnBarrierObject, name="nvvm.mbarrier.arrive.nocomplete"):
    """Arrives at a barrier object several times, short of completing its phase."""

    count = Operand(I32)
    res = Result(I64)
    syntax = 'addr "," count attr_dict ":" type{operands} "->" type{res}'


class MBarrierTryWaitParity(OnBarrierObject, name="nvvm.mbarrier.try_wait.parity"):
    """Waits for a phase of a barrier object, trying again every `ticks`."""

    phase = Operand(I32)
    ticks = Operand(I32)
    syntax = 'addr "," phase "," ticks attr_dict ":" type{operands}'


class CpAsyncMBarrierArrive(OnBarrierObject, name="nvvm.cp.async.mbarrier.arrive"):
    """Arrives at a barrier object when the thread's asynchronous copies are done."""

    noinc = Prop(I1_ATTR, default=0)


class Scoped(OnBarrierObject):
    scope = Prop(SCOPE, default="cta")
    relaxed = Prop(BOOL_ATTR, default=False)

    def verify_types(self) -> None:
        if self.scope not in ("cta", "cluster"):
            raise self.plain_error("mbarrier scope must be either CTA or Cluster")


class MBarrierArrive(Scoped, name="nvvm.mbarrier.arrive"):
    """Arrives at a barrier object."""

    addr = Operand(pointer_in(0, 3, 7))
    count = OptionalOperand(I32)
    res = OptionalResult(I64)
    syntax = 'addr ["," count] attr_dict ":" type{addr} ["->" type{res}]'


class MBarrierArriveExpectTx(Scoped, name="nvvm.mbarrier.arrive.expect_tx"):
    """Arrives at a barrier object, which then also waits for `txcount` bytes."""

    addr = Operand(pointer_in(0, 3, 7))
    txcount = Operand(I32)
    predicate = OptionalOperand(I1)
    res = OptionalResult(I64)
    syntax = f'addr "," txcount {PREDICATED} ":" type{{operands}} ["->" type{{res}}]'

    def verify(self) -> None:
        if self.predicate and self.res:
            raise self.plain_error("return-value is not supported when using predicate")


class MBarrierTestWait(Scoped, name="nvvm.mbarrier.test.wait"):
    """Whether a phase of a barrier object is complete."""

    state_or_phase = Operand(I64 | I32)
    res = Result(I1)
    syntax = 'addr "," state_or_phase attr_dict ":" type{operands} "->" type{res}'
