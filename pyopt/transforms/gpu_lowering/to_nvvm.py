"""Lowering a gpu.module for NVIDIA's GPUs."""

from __future__ import annotations

from typing import ClassVar

from pyopt.dialects import cf, gpu, llvm, nvvm
from pyopt.dialects.llvm.builders import extract_value
from pyopt.ir import UNIT_ATTR, Attribute, Operation, Value, f32, i1, i32
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.mixed import constant_int
from pyopt.spec.op_table import OpTable
from pyopt.transforms.gpu_lowering.device import SHARED_PATTERNS, DeviceLowering
from pyopt.transforms.gpu_lowering.kernels import bounded
from pyopt.transforms.gpu_lowering.lanes import by_words
from pyopt.transforms.gpu_lowering.libdevice import LIBDEVICE, report_failure
from pyopt.transforms.gpu_lowering.wmma import WMMA, FragmentTypes

PATTERNS: OpTable[ConversionPattern] = OpTable(SHARED_PATTERNS, LIBDEVICE, WMMA)
_WARP = 32
_REDUCTIONS = {"minsi": "min", "maxsi": "max", "minui": "umin", "maxui": "umax"} | {
    kind: kind for kind in ("add", "and", "or", "xor")
}


class NVVMLowering(DeviceLowering):
    dialect = "nvvm"
    device_patterns = PATTERNS
    registers: ClassVar = {
        query: "nvvm.read.ptx.sreg." + name
        for query, name in (
            (gpu.ThreadId, "tid"),
            (gpu.BlockDim, "ntid"),
            (gpu.BlockId, "ctaid"),
            (gpu.GridDim, "nctaid"),
            (gpu.ClusterId, "clusterid"),
            (gpu.ClusterDim, "nclusterid"),
            (gpu.ClusterBlockId, "cluster.ctaid"),
            (gpu.ClusterDimBlocks, "cluster.nctaid"),
        )
    }
    private_space = 0
    dynamic_memory_alignment = 16
    types_class = FragmentTypes
    has_redux = False

    def patterns_for(self, op: Operation) -> list[ConversionPattern]:
        """The back end lacks most of LLVM's math intrinsics."""
        return PATTERNS.all_for(op) if op.info.dialect == "math" else super().patterns_for(op)

    def fail_assertion(self, op: cf.Assert) -> None:
        report_failure(op, self)

    def kernel_attrs(self, kernel: gpu.Func) -> dict[str, Attribute]:
        limits = {"nvvm.maxntid": "known_block_size", "nvvm.cluster_dim": "known_cluster_size"}
        known = {name: kernel.attrs[key] for name, key in limits.items() if key in kernel.attrs}
        return {nvvm.KERNEL: UNIT_ATTR, **known}


def has_nvvm_target(module: Operation) -> bool:
    """Whether its only target is one."""
    targets = module.targets if isinstance(module, gpu.Module) else None
    return [type(target) for target in targets or []] == [nvvm.Target]


@PATTERNS.on(gpu.Barrier)
def lower_barrier(op: gpu.Barrier, rw: NVVMLowering) -> bool:
    rw.replace_with(op, nvvm.Barrier0)
    return True


@PATTERNS.on(gpu.LaneId)
def lower_lane_id(op: gpu.LaneId, rw: NVVMLowering) -> bool:
    lane = rw.value(nvvm.REGISTERS["laneid"], range=bounded(0, op.upper_bound or _WARP), res=i32)
    rw.replace(op, rw.as_index(lane))
    return True


@PATTERNS.on(gpu.SubgroupSize)
def lower_subgroup_size(op: gpu.SubgroupSize, rw: NVVMLowering) -> bool:
    rw.replace(op, rw.index_constant(_WARP))
    return True


@PATTERNS.on(gpu.Shuffle)
def lower_shuffle(op: gpu.Shuffle, rw: NVVMLowering) -> bool:
    """The first `width` lanes take part. The clamp is the furthest lane that may be read."""
    value, offset, width = rw.converted_all(op.operands)
    one, everyone, warp = rw.i32(1), rw.i32(-1), rw.i32(_WARP)
    absent = rw.value(llvm.Sub, warp, width)
    mask = rw.value(llvm.LShr, everyone, absent)
    if op.mode != "up":
        clamp = rw.value(llvm.Sub, width, one)
    else:
        clamp = absent if constant_int(op.width) == _WARP else rw.i32(0)
    kind, wants_valid = op.mode.replace("xor", "bfly"), op.valid.first_use is not None
    valid: list[Value] = []

    def exchange(word: Value) -> Value:
        type = llvm.StructType((word.type, i1)) if wants_valid else word.type
        fields = {"kind": kind, "return_value_and_is_valid": wants_valid, "res": type}
        result = rw.value(nvvm.Shfl, mask, word, offset, clamp, **fields)
        if wants_valid:
            result, flag = extract_value(rw, result, 0), extract_value(rw, result, 1)
            valid[:] = [flag]
        return result

    result = exchange(value) if value.type is f32 else by_words(rw, value, exchange)
    rw.replace_groups(op, [[result], valid])
    return True


@PATTERNS.on(gpu.SubgroupReduce)
def lower_subgroup_reduce(op: gpu.SubgroupReduce, rw: NVVMLowering) -> bool:
    """One instruction reduces an i32 over a whole warp."""
    is_whole = op.uniform and op.cluster_size is None
    if not (rw.has_redux and is_whole and op.value.type is i32 and op.op in _REDUCTIONS):
        return False
    rw.replace_with(op, nvvm.Redux, rw.converted(op.value), rw.i32(-1), kind=_REDUCTIONS[op.op])
    return True
