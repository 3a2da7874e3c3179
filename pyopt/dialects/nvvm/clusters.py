"""What came with sm_90's clusters: bulk copies, and the barriers and fences that track them."""

from __future__ import annotations

from pyopt.dialects._devices import Argument, CastTo, IntrinsicCall, short_type
from pyopt.dialects.llvm import PointerType, ptr
from pyopt.dialects.nvvm.attributes import PROXY, SCOPE, Instruction, enum_kind, pointer_in
from pyopt.ir import FALSE, TRUE, IntegerAttr, Type, Value, i16, i32, i64
from pyopt.spec.constraints import I1, I16, I32, I64
from pyopt.spec.fields import Operand, OptionalOperand, OptionalResult, Prop, Result
from pyopt.spec.kinds import BOOL_ATTR, I64_ATTR

_SHARED, _IN_CLUSTER = PointerType(3), PointerType(7)
_HINT = '["l2_cache_hint" "=" l2_cache_hint]'


def _with_flags(*optional: tuple[Value | None, Type]) -> list[Argument]:
    """An intrinsic takes each optional operand or else 0, and then whether each was given."""
    values: list[Argument] = [value or IntegerAttr.get(0, type) for value, type in optional]
    return values + [TRUE if value else FALSE for value, _ in optional]


class BulkCopy(Instruction):
    short = short_type(PointerType)


class BulkPrefetch(BulkCopy, name="nvvm.cp.async.bulk.prefetch"):
    """Starts to bring `size` bytes into the L2 cache."""

    src = Operand(pointer_in(1))
    size = Operand(I32)
    l2_cache_hint = OptionalOperand(I64)
    syntax = f'src "," size {_HINT} attr_dict ":" short{{type{{src}}}}'

    def intrinsic_call(self) -> IntrinsicCall:
        arguments = [self.src, self.size, *_with_flags((self.l2_cache_hint, i64))]
        return self.call("cp.async.bulk.prefetch.L2", arguments=arguments)


class BulkLoad(BulkCopy, name="nvvm.cp.async.bulk.shared.cluster.global"):
    """Starts a copy of `size` bytes from global to shared memory, which a barrier object counts."""

    dst = Operand(pointer_in(3, 7))
    src = Operand(pointer_in(1))
    mbar = Operand(pointer_in(3))
    size = Operand(I32)
    multicast_mask = OptionalOperand(I16)
    l2_cache_hint = OptionalOperand(I64)
    syntax = f"""dst "," src "," mbar "," size ["multicast_mask" "=" multicast_mask] {_HINT}
        attr_dict ":" type{{dst}} "," short{{type{{src}}}}"""

    def verify_types(self) -> None:
        if self.multicast_mask and self.dst.type is _SHARED:
            raise self.plain_error("Multicast is not supported with shared::cta mode.")

    def intrinsic_call(self) -> IntrinsicCall:
        is_far = self.dst.type is _IN_CLUSTER
        optional = _with_flags(*[(self.multicast_mask, i16)] * is_far, (self.l2_cache_hint, i64))
        arguments = [self.dst, self.mbar, self.src, self.size, *optional]
        space = "cluster" if is_far else "cta"
        return self.call("cp.async.bulk.global.to.shared", space, arguments=arguments)


class BulkSend(BulkCopy, name="nvvm.cp.async.bulk.shared.cluster.shared.cta"):
    """Starts a copy of `size` bytes to the shared memory of another block of the cluster."""

    dst = Operand(pointer_in(7))
    src = Operand(pointer_in(3))
    mbar = Operand(pointer_in(3))
    size = Operand(I32)
    syntax = 'dst "," src "," mbar "," size attr_dict ":" short{type{dst}} "," short{type{src}}'

    def intrinsic_call(self) -> IntrinsicCall:
        arguments = [self.dst, self.mbar, self.src, self.size]
        return self.call("cp.async.bulk.shared.cta.to.cluster", arguments=arguments)


class BulkStore(BulkCopy, name="nvvm.cp.async.bulk.global.shared.cta"):
    """Starts a copy of `size` bytes from shared to global memory."""

    dst = Operand(pointer_in(1))
    src = Operand(pointer_in(3))
    size = Operand(I32)
    l2_cache_hint = OptionalOperand(I64)
    byte_mask = OptionalOperand(I16)
    syntax = f"""dst "," src "," size {_HINT} ["byte_mask" "=" byte_mask]
        attr_dict ":" short{{type{{dst}}}} "," short{{type{{src}}}}"""

    def intrinsic_call(self) -> IntrinsicCall:
        mask = [self.byte_mask] if self.byte_mask else []
        arguments = [*self.operands[:3], *_with_flags((self.l2_cache_hint, i64)), *mask]
        stem = "cp.async.bulk.shared.cta.to.global"
        return self.call(stem, "bytemask" * len(mask), arguments=arguments)


class BulkFill(Instruction, name="nvvm.st.bulk"):
    """Fills `size` bytes of shared memory with zeros."""

    addr = Operand(pointer_in(0, 3))
    size = Operand(I64)
    fill = Prop(I64_ATTR, "initVal", default=0)
    syntax = 'addr "," "size" "=" size ["," "init" "=" fill] attr_dict ":" type{addr}'

    def verify_types(self) -> None:
        if self.fill:
            raise self.error(f"only 0 is supported for initVal, got {self.fill}")

    def intrinsic_call(self) -> IntrinsicCall:
        space = "shared.cta" * (self.addr.type is _SHARED)
        return self.call("st.bulk", space, arguments=[*self.operands, IntegerAttr.get(0, i64)])


class MapAddress(Instruction, name="nvvm.mapa"):
    """The same address in the shared memory of the cluster's block number `rank`."""

    addr = Operand(pointer_in(0, 3))
    rank = Operand(I32)
    res = Result(pointer_in(0, 7))
    since = 90
    syntax = 'addr "," rank attr_dict ":" type{addr} "->" type{res}'

    def verify_types(self) -> None:
        if (self.addr.type is ptr) != (self.res.type is ptr):
            rule = "Valid address-space check(or mapping) for mapa Op"
            raise self.error(f"failed to verify that {rule}")

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call("mapa", "shared.cluster" * (self.addr.type is _SHARED))


class GridDependence(Instruction, name="nvvm.griddepcontrol"):
    """Waits for the grids that this one depends on, or lets those that depend on it start."""

    kind = Prop(enum_kind("grid_dep_action", "wait launch_dependents", "Action kind", False))
    syntax = "kind attr_dict"

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call("griddepcontrol", self.kind.replace("_", "."))


class TensorMapFence(Instruction):
    scope = Prop(SCOPE)
    from_proxy = Prop(PROXY, "fromProxy", default="generic")
    to_proxy = Prop(PROXY, "toProxy", default="tensormap")

    def verify_types(self) -> None:
        for end, wanted in ("from_proxy", "generic"), ("to_proxy", "tensormap"):
            if getattr(self, end) != wanted:
                only = f"uni-directional proxies only support {wanted}"
                raise self.error(f"{only} for {end} attribute")

    def intrinsic_call(self) -> IntrinsicCall:
        order = self.name.rpartition(".")[2]
        return self.call("fence.proxy.tensormap_generic", order, self.scope)


_PROXIES = '["from_proxy" "=" from_proxy] ["to_proxy" "=" to_proxy] attr_dict'


class AcquireTensorMap(TensorMapFence, name="nvvm.fence.proxy.acquire"):
    """Makes tensor copies see a descriptor that was written as ordinary memory."""

    addr = Operand(pointer_in(0))
    size = Operand(I32)
    syntax = f'scope addr "," size {_PROXIES}'


class ReleaseTensorMap(TensorMapFence, name="nvvm.fence.proxy.release"):
    """Publishes the thread's writes to descriptors."""

    syntax = f"scope {_PROXIES}"


class BarrierUpdate(Instruction):
    addr = Operand(pointer_in(0, 3, 7))
    scope = Prop(SCOPE, default="cta")

    def verify_types(self) -> None:
        if self.scope not in ("cta", "cluster"):
            raise self.plain_error("mbarrier scope must be either CTA or Cluster")
        if self.results and self.addr.type is _IN_CLUSTER:
            raise self.plain_error("mbarrier in shared_cluster space cannot return any value")

    def scoped_call(self, stem: str, *arguments: Argument) -> IntrinsicCall:
        """In the block's own memory, an arrival returns the barrier's state even if it is unused."""
        is_far = self.addr.type is _IN_CLUSTER
        address = CastTo(self.addr, _SHARED) if self.addr.type is ptr else self.addr
        place = f"scope.{self.scope}.space.{'cluster' if is_far else 'cta'}"
        order = "relaxed" * getattr(self, "relaxed", False)
        call = self.call("mbarrier", stem, order, place, arguments=[address, *arguments])
        return call._replace(unused=i64) if stem.startswith("arrive") and not is_far else call

    def intrinsic_call(self) -> IntrinsicCall:
        stem = self.name.removeprefix("nvvm.mbarrier.").replace("_", ".")
        count = self.operands[1] if len(self.operands) > 1 else IntegerAttr.get(1, i32)
        return self.scoped_call(stem, count)


class TransactionCount(BarrierUpdate):
    addr = Operand(pointer_in(3, 7))
    txcount = Operand(I32)
    syntax = 'addr "," txcount attr_dict ":" type{operands}'


class ExpectBytes(TransactionCount, name="nvvm.mbarrier.expect_tx"):
    """Makes a barrier object also wait for `txcount` bytes."""


class CompleteBytes(TransactionCount, name="nvvm.mbarrier.complete_tx"):
    """Tells a barrier object that `txcount` bytes have arrived."""


class ArriveDrop(BarrierUpdate, name="nvvm.mbarrier.arrive_drop"):
    """Arrives at a barrier object, and takes no part in its later phases."""

    count = OptionalOperand(I32)
    relaxed = Prop(BOOL_ATTR, default=False)
    res = OptionalResult(I64)
    syntax = 'addr ["," count] attr_dict ":" type{addr} ["->" type{res}]'


class ArriveDropExpecting(BarrierUpdate, name="nvvm.mbarrier.arrive_drop.expect_tx"):
    """`expect_tx`, and then `arrive_drop`."""

    txcount = Operand(I32)
    relaxed = Prop(BOOL_ATTR, default=False)
    res = OptionalResult(I64)
    syntax = 'addr "," txcount attr_dict ":" type{operands} ["->" type{res}]'


class ArriveDropNoComplete(Instruction, name="nvvm.mbarrier.arrive_drop.nocomplete"):
    """An `arrive_drop` that is known not to complete the phase."""

    addr = Operand(pointer_in(0, 3))
    count = Operand(I32)
    res = Result(I64)
    syntax = 'addr "," count attr_dict ":" type{operands} "->" type{res}'

    def intrinsic_call(self) -> IntrinsicCall:
        return self.call("mbarrier.arrive.drop.noComplete", "shared" * (self.addr.type is _SHARED))


class TryWait(BarrierUpdate, name="nvvm.mbarrier.try_wait"):
    """Waits a while for a phase of a barrier object, and says whether it is complete."""

    addr = Operand(pointer_in(0, 3))
    state_or_phase = Operand(I64 | I32)
    ticks = OptionalOperand(I32)
    relaxed = Prop(BOOL_ATTR, default=False)
    res = Result(I1)
    syntax = 'addr "," state_or_phase ["," ticks] attr_dict ":" type{operands} "->" type{res}'

    def intrinsic_call(self) -> IntrinsicCall:
        stem = "try.wait" + ".parity" * (self.state_or_phase.type is i32) + ".tl" * bool(self.ticks)
        return self.scoped_call(stem, *self.operands[1:])
