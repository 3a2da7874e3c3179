"""Asynchronous copies and prefetches."""

from pyopt.dialects._devices import short_type
from pyopt.dialects.llvm import PointerType
from pyopt.dialects.nvvm.attributes import (
    CACHE_LEVEL,
    CACHE_MODIFIER,
    CTA_GROUP,
    EVICTION,
    TMA_LOAD,
    TMA_STORE,
    Instruction,
    pointer_in,
)
from pyopt.dialects.nvvm.synchronization import PREDICATED, simple
from pyopt.spec.constraints import I1, I16, I32, I64
from pyopt.spec.fields import Flag, Operand, Operands, OptionalOperand, OptionalProp, Prop
from pyopt.spec.kinds import BOOL_ATTR, I32_ATTR

simple("cp.async.commit.group", "Closes a group of asynchronous copies.")
simple("cp.async.bulk.commit.group", "Closes a group of bulk copies.")
simple(
    "cp.async.wait.group",
    "Waits until at most `n` groups of copies are pending.",
    n=Prop(I32_ATTR),
    immediates=("n",),
    syntax="n attr_dict",
)


class CpAsyncBulkWaitGroup(Instruction, name="nvvm.cp.async.bulk.wait_group"):
    """Waits until at most `group` groups of bulk copies are pending."""

    group = Prop(I32_ATTR.where(lambda n: n >= 0, "whose minimum value is 0"))
    read = Flag()
    since = 90
    syntax = "group attr_dict"


class CpAsync(Instruction, name="nvvm.cp.async.shared.global"):
    """Starts a copy of `size` bytes to shared memory. Those past `cp_size` are zero."""

    dst = Operand(pointer_in(3))
    src = Operand(pointer_in(1))
    size = Prop(I32_ATTR)
    modifier = Prop(CACHE_MODIFIER)
    cp_size = OptionalOperand(I32)
    syntax = """dst "," src "," size "," "cache" "=" modifier ["," cp_size] attr_dict
        ":" type{operands}"""

    def verify_types(self) -> None:
        if self.modifier not in ("ca", "cg"):
            raise self.plain_error("Only CG and CA cache modifiers are supported.")
        if self.size not in (4, 8, 16):
            raise self.plain_error("expected byte size to be either 4, 8 or 16.")
        if self.modifier == "cg" and self.size != 16:
            raise self.plain_error("CG cache modifier is only support for 16 bytes copy.")


def _check_coordinates(op: "TensorLoad | TensorStore") -> None:
    if not 1 <= len(op.coordinates) <= 5:
        raise op.plain_error("expects coordinates between 1 to 5 dimension")


class TensorLoad(Instruction, name="nvvm.cp.async.bulk.tensor.shared.cluster.global"):
    """Starts a copy of a tile of a tensor to shared memory."""

    dst_mem = Operand(pointer_in(3, 7))
    tma_descriptor = Operand(pointer_in(0))
    coordinates = Operands(I32)
    mbar = Operand(pointer_in(3))
    im2col_offsets = Operands(I16)
    multicast_mask = OptionalOperand(I16)
    l2_cache_hint = OptionalOperand(I64)
    mode = Prop(TMA_LOAD, default="tile")
    is_cta_only = Prop(BOOL_ATTR, "isCTAOnly", default=False)
    group = OptionalProp(CTA_GROUP)
    predicate = OptionalOperand(I1)
    since = 90
    syntax = """dst_mem "," tma_descriptor "," mbar "," "box" "[" coordinates "]"
        ["im2col" "[" im2col_offsets "]"] ["multicast_mask" "=" multicast_mask]
        ["l2_cache_hint" "=" l2_cache_hint] ["predicate" "=" predicate]
        attr_dict ":" type{dst_mem} "," type{tma_descriptor}"""

    def verify_types(self) -> None:
        _check_coordinates(self)
        offsets = {"im2col": len(self.coordinates) - 2, "im2col_w": 2, "im2col_w_128": 2}
        wanted, given = offsets.get(self.mode, 0), len(self.im2col_offsets)
        if given != wanted:
            raise self.plain_error(f" im2col offsets expected {wanted} (provided {given})")


class TensorStore(Instruction, name="nvvm.cp.async.bulk.tensor.global.shared.cta"):
    """Starts a copy of a tile of a tensor from shared memory."""

    tma_descriptor = Operand(pointer_in(0))
    src_mem = Operand(pointer_in(3))
    coordinates = Operands(I32)
    l2_cache_hint = OptionalOperand(I64)
    mode = Prop(TMA_STORE, default="tile")
    predicate = OptionalOperand(I1)
    syntax = f"""tma_descriptor "," src_mem "," "box" "[" coordinates "]"
        ["l2_cache_hint" "=" l2_cache_hint] {PREDICATED}
        ":" type{{tma_descriptor}} "," short{{type{{src_mem}}}}"""
    short = short_type(PointerType)

    def verify_types(self) -> None:
        _check_coordinates(self)


class Prefetch(Instruction, name="nvvm.prefetch"):
    """Brings a line of memory, or a tensor's descriptor, into a cache."""

    cache_level = OptionalProp(CACHE_LEVEL, "cacheLevel")
    evict_priority = OptionalProp(EVICTION, "evictPriority")
    addr = Operand(pointer_in(1, 5, 0, 4))
    predicate = OptionalOperand(I1)
    tensormap = Flag()
    uniform = Flag()
    in_param_space = Flag()
    syntax = f"""["level" "=" anchor{{cache_level}} ["uniform" uniform] ","]
        ["tensormap" anchor{{tensormap}} ["in_param_space" in_param_space] ","]
        ["evict_priority" "=" evict_priority ","] addr {PREDICATED} ":" type{{operands}}"""

    def verify_types(self) -> None:
        if self.tensormap and self.cache_level:
            raise self.error("cannot specify both tensormap and cache level")
        if not self.tensormap and not self.cache_level:
            raise self.error("requires specification of either cache level or tensormap")
