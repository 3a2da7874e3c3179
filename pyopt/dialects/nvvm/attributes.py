"""The target, the enumerations, and the attributes that mark kernels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from types import new_class
from typing import ClassVar

from pyopt.dialects import gpu, llvm
from pyopt.dialects._devices import Argument, DeviceOp, IntrinsicCall, LLVMTarget, check_kernel_mark
from pyopt.ir import Attribute, IntegerAttr, Operation
from pyopt.spec.constraints import Constraint, exactly
from pyopt.spec.kinds import BOOL_ATTR, I32_ARRAY, I32_ATTR
from pyopt.spec.parametric import EnumAttr, EnumKind

KERNEL = "nvvm.kernel"
LAUNCH_SHAPES = ("nvvm.maxntid", "nvvm.reqntid", "nvvm.cluster_dim")
LAUNCH_LIMITS = ("nvvm.minctasm", "nvvm.maxnreg", "nvvm.cluster_max_blocks")
ADDRESS_SPACES = {
    "generic": 0,
    "global": 1,
    "shared": 3,
    "constant": 4,
    "local": 5,
    "tensor": 6,
    "shared_cluster": 7,
}


class Instruction(DeviceOp):
    since: ClassVar[int] = 0
    """The first chip that has it: 80 is sm_80."""
    only_on: ClassVar[str] = ""

    def call(self, *parts: object, arguments: Sequence[Argument] | None = None) -> IntrinsicCall:
        """Of the intrinsic that the parts name, less the empty ones. By default, on its operands."""
        name = ".".join(["llvm.nvvm", *[str(part) for part in parts if part]])
        return IntrinsicCall(name, self.operands if arguments is None else arguments)


class Target(LLVMTarget, name="nvvm.target"):
    """An NVIDIA GPU to compile a gpu.module for."""

    keys = LLVMTarget.keys_with() | {"verifyTarget": BOOL_ATTR}
    defaults: ClassVar = {
        "O": 2,
        "triple": "nvptx64-nvidia-cuda",
        "chip": "sm_50",
        "features": "",
        "verifyTarget": True,
    }

    def verify_module(self, module: Operation) -> None:
        chip = self.get("chip")
        named = re.match(r"sm_(\d{1,4})", chip)
        if named is None or not self.get("verifyTarget"):
            return
        for op in module.walk():
            if getattr(op, "since", 0) > int(named[1]) or getattr(op, "only_on", "") not in (
                "",
                chip,
            ):
                raise op.error(f"is not supported on {chip}")


def verify_attribute(op: Operation, name: str, attr: Attribute) -> None:
    if name == KERNEL:
        check_kernel_mark(op, name)
    elif name in LAUNCH_SHAPES:
        if not (I32_ARRAY.accepts(attr) and 1 <= len(I32_ARRAY.unwrap(attr)) <= 3):
            raise op.plain_error(
                f"'\"{name}\"' attribute must be integer array with maximum 3 index"
            )
    elif name in LAUNCH_LIMITS and not isinstance(attr, IntegerAttr):
        raise op.plain_error(f"'\"{name}\"' attribute must be integer constant")


class MemorySpace(EnumAttr, name="nvvm.memory_space"):
    cases = tuple(ADDRESS_SPACES)


class Shape(llvm.Record, name="nvvm.shape"):
    """The sizes of a matrix product."""

    keys = dict.fromkeys("mnk", I32_ATTR)
    required = "mnk"


def enum_kind(name: str, cases: str, description: str, angled: bool = True) -> EnumKind:
    members = {"cases": tuple(cases.split()), "angled": angled, "__module__": __name__}
    cls = new_class(name, (EnumAttr,), {"name": "nvvm." + name}, lambda ns: ns.update(members))
    return EnumKind(cls, description) if angled else gpu.Keyword(cls, description)


ACTION = enum_kind("action", "decrease increase", "NVVM set max register action", False)
CACHE_LEVEL = enum_kind("prefetch_cache_level", "L1 L2", "NVVM Prefetch Cache Level", False)
CACHE_MODIFIER = enum_kind(
    "load_cache_modifier", "ca cg cs lu cv", "NVVM load cache modifier", False
)
CTA_GROUP = enum_kind("cta_group", "cta_1 cta_2", "NVVM CTA group kind")
EVICTION = enum_kind(
    "cache_eviction_priority",
    "evict_normal evict_first evict_last evict_unchanged no_allocate",
    "NVVM Cache Eviction Priority",
    False,
)
FRAGMENT = enum_kind("mma_frag", "a b c", "NVVM MMA frag type")
LAYOUT = enum_kind("mma_layout", "row col", "NVVM MMA layout")
MMA_TYPE = enum_kind(
    "mma_type",
    "f16 f32 tf32 bf16 s8 u8 s32 s4 u4 b1 f64 e4m3 e5m2 e3m2 e2m3 e2m1",
    "NVVM MMA types",
)
OVERFLOW = enum_kind("mma_int_overflow", "satfinite wrapped", "MMA overflow options")
PROXY = enum_kind(
    "proxy_kind", "alias async async.global async.shared tensormap generic", "Proxy kind"
)
REDUCTION = enum_kind("reduction", "popc and or", "NVVM barrier reduction operation")
REDUX = enum_kind(
    "redux_kind", "add and max min or umax umin xor fmin fmax", "NVVM redux kind", False
)
SCALE_IN = enum_kind("wgmma_scale_in", "one neg", "WGMMA overflow options")
SCALE_OUT = enum_kind("wgmma_scale_out", "zero one", "WGMMA input predicate")
SCOPE = enum_kind("mem_scope", "cta cluster gpu sys", "NVVM Memory Scope kind")
SHARED_SPACE = enum_kind("shared_space", "cta cluster", "Shared memory space")
SHUFFLE = enum_kind("shfl_kind", "bfly up down idx", "NVVM shuffle kind", False)
TMA_LOAD = enum_kind(
    "tma_load_mode", "tile im2col im2col_w im2col_w_128 tile_gather4", "NVVM TMA Load Mode"
)
TMA_STORE = enum_kind("tma_store_mode", "tile im2col tile_scatter4", "NVVM TMA Store Mode")
VOTE = enum_kind("vote_sync_kind", "any all ballot uni", "NVVM vote sync kind", False)
WGMMA_TYPE = enum_kind("wgmma_type", "f16 tf32 u8 s8 b1 bf16 e4m3 e5m2 f32 s32", "NVVM WGMMA types")


def pointer_in(*spaces: int) -> Constraint:
    first, *rest = spaces
    one = exactly(llvm.PointerType(first), f"LLVM pointer in address space {first}")
    return one | pointer_in(*rest) if rest else one
