"""Lowering a gpu.module for AMD's GPUs."""

from __future__ import annotations

from collections.abc import Callable
from math import prod
from typing import ClassVar

from pyopt.dialects import arith, cf, gpu, llvm, rocdl
from pyopt.dialects.arith.builders import constant as arith_constant
from pyopt.dialects.llvm.builders import constant, extract_value
from pyopt.ir import (
    UNIT_ATTR,
    Attribute,
    DictAttr,
    StringAttr,
    Value,
    VectorType,
    bf16,
    bit_width,
    element_type,
    f16,
    f32,
    f64,
    i1,
    i16,
    i32,
    i64,
)
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import constant_int
from pyopt.spec.op_table import OpTable
from pyopt.transforms.gpu_lowering.device import SHARED_PATTERNS, DeviceLowering
from pyopt.transforms.gpu_lowering.kernels import bounded
from pyopt.transforms.gpu_lowering.lanes import by_words
from pyopt.transforms.gpu_lowering.ocml import OCML

PATTERNS: OpTable[ConversionPattern] = OpTable(SHARED_PATTERNS, OCML)
_PAIRS = [VectorType.get([2], element) for element in (i16, f16, bf16)]
_WHOLE_IN_A_READ = (i16, i32, i64, f16, bf16, f32, f64, *_PAIRS)
_DATA_LAYOUT = (
    "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32"
    "-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256"
    "-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
)


class ROCDLLowering(DeviceLowering):
    dialect = "rocdl"
    device_patterns = PATTERNS
    registers: ClassVar = {
        gpu.ThreadId: "rocdl.workitem.id",
        gpu.BlockDim: "rocdl.workgroup.dim",
        gpu.BlockId: "rocdl.workgroup.id",
        gpu.GridDim: "rocdl.grid.dim",
    }
    private_space = 5
    chipset = "gfx000"
    runtime = "unknown"

    @property
    def generation(self) -> int:
        return int(self.chipset[3:-2])

    def kernel_attrs(self, kernel: gpu.Func) -> dict[str, Attribute]:
        attrs: dict[str, Attribute] = {rocdl.KERNEL: UNIT_ATTR}
        if kernel.known_block_size:
            threads = prod(kernel.known_block_size)
            attrs["rocdl.reqd_work_group_size"] = kernel.attrs["known_block_size"]
            attrs["rocdl.flat_work_group_size"] = StringAttr.get(f"{threads},{threads}")
        return attrs

    def fail_assertion(self, op: cf.Assert) -> None:
        self.op(llvm.Trap)

    def prepare(self) -> None:
        if "llvm.data_layout" not in self.module.attrs:
            self.module.set_attr("llvm.data_layout", StringAttr.get(_DATA_LAYOUT))
        expansions: OpTable[Pattern] = OpTable(self.expansions)
        expansions.add(self._know_valid, gpu.Shuffle)
        self.expansions = expansions
        super().prepare()
        for shuffle in self.module.find_all(gpu.Shuffle):
            self._use_fixed_exchange(shuffle)

    def _fixed_exchange(self, op: gpu.Shuffle) -> Callable[[Builder, Value], Value] | None:
        """An instruction for an xor by a constant across a whole wave, which needs no lane ids."""
        offset = constant_int(op.offset_)
        if op.mode != "xor" or constant_int(op.width) != 64 or offset is None:
            return None
        if self.chipset == "gfx950" and offset in (16, 32):
            return lambda b, word: _swap(b, word, offset)
        pattern = offset << 10 | 31  # lane & 31 ^ offset, within each half of the wave
        if 0 <= offset < 32:
            return lambda b, word: b.value(rocdl.DsSwizzle, word, constant(b, pattern, i32))
        return None

    def _know_valid(self, op: gpu.Shuffle, rw: Rewriter) -> bool:
        if op.valid.first_use is None or not self._fixed_exchange(op):
            return False
        rw.replace_uses(op.valid, arith_constant(rw, 1, i1))
        return True

    def _use_fixed_exchange(self, op: gpu.Shuffle) -> None:
        exchange, type = self._fixed_exchange(op), op.value.type
        if exchange is None or self.types.convert(type) is not type:
            return
        rw, constants = Rewriter(op), [op.offset_, op.width]
        rw.replace_uses(op.shuffle_result, by_words(rw, op.value, lambda word: exchange(rw, word)))
        rw.erase(op)
        for number in constants:
            if number.first_use is None and isinstance(number.producer, arith.Constant):
                rw.erase(number.producer)


def _swap(b: Builder, word: Value, distance: int) -> Value:
    """Swapping a value with itself gives two, of which one is the lane's own."""
    cls = rocdl.Permlane16Swap if distance == 16 else rocdl.Permlane32Swap
    pair = b.value(cls, word, word, fi=0, bound_control=0)
    first, second = extract_value(b, pair, 0), extract_value(b, pair, 1)
    return b.value(llvm.Select, b.value(llvm.ICmp, first, word, predicate="eq"), second, first)


@PATTERNS.on(gpu.Barrier)
def lower_barrier(op: gpu.Barrier, rw: ROCDLLowering) -> bool:
    rw.replace_with(op, rocdl.Barrier)
    return True


def _lane(rw: ROCDLLowering) -> Value:
    """The number of lanes before this one."""
    count, everyone = rw.i32(0), rw.i32(-1)
    for half, end in (rocdl.MbcntLo, 32), (rocdl.MbcntHi, 64):
        facts = {"llvm.noundef": UNIT_ATTR, "llvm.range": llvm.ConstantRange(32, 0, end)}
        count = rw.value(half, everyone, count, res_attrs=[DictAttr.get(facts)])
    return count


@PATTERNS.on(gpu.LaneId)
def lower_lane_id(op: gpu.LaneId, rw: ROCDLLowering) -> bool:
    rw.replace(op, rw.as_index(_lane(rw)))
    return True


@PATTERNS.on(gpu.SubgroupSize)
def lower_subgroup_size(op: gpu.SubgroupSize, rw: ROCDLLowering) -> bool:
    """Before gfx10, a wave always has 64 lanes."""
    smallest = 64 if rw.generation < 10 else 32
    known = bounded(smallest, op.upper_bound and op.upper_bound + 1)
    rw.replace(op, rw.as_index(rw.value(rocdl.WavefrontSize, range=known, res=i32)))
    return True


@PATTERNS.on(gpu.SubgroupBroadcast)
def lower_broadcast(op: gpu.SubgroupBroadcast, rw: ROCDLLowering) -> bool:
    read = rocdl.ReadLane if op.lane else rocdl.ReadFirstLane
    value, *lane = rw.converted_all(op.operands)
    if value.type in _WHOLE_IN_A_READ or not bit_width(element_type(value.type)):
        rw.replace_with(op, read, value, *lane)
    else:
        rw.replace(op, by_words(rw, value, lambda word: rw.value(read, word, *lane)))
    return True


@PATTERNS.on(gpu.Shuffle)
def lower_shuffle(op: gpu.Shuffle, rw: ROCDLLowering) -> bool:
    """valid = source < end;  ds_bpermute(4 * (source if valid else lane), value)"""
    value, offset, width = rw.converted_all(op.operands)
    lane = _lane(rw)
    end = _end_of_lanes(rw, lane, width, constant_int(op.width))
    step = {"xor": llvm.Xor, "up": llvm.Sub, "down": llvm.Add}.get(op.mode)
    source = offset if step is None else rw.value(step, lane, offset)
    may_be_negative = op.mode == "up" and op.valid.first_use is not None
    valid = rw.value(llvm.ICmp, source, end, predicate="ult" if may_be_negative else "slt")
    source = rw.value(llvm.Select, valid, source, lane)
    address = rw.value(llvm.Shl, source, rw.i32(2))
    result = by_words(rw, value, lambda word: rw.value(rocdl.DsBpermute, address, word))
    rw.replace(op, [result, valid])
    return True


def _end_of_lanes(rw: ROCDLLowering, lane: Value, width: Value, known: int | None) -> Value:
    """The wave is cut into runs of a power of two, and the first `width` lanes of each take part."""
    if known is not None and not known & (known - 1):
        negated = rw.value(llvm.Sub, rw.i32(0), width)
        return rw.value(llvm.And, rw.value(llvm.Add, lane, width), negated)
    last = rw.value(llvm.Sub, width, rw.i32(1))
    spare_bits = rw.value(llvm.Ctlz, last, is_zero_poison=0)
    run_mask = rw.value(llvm.Shl, rw.i32(-1), rw.value(llvm.Sub, rw.i32(32), spare_bits))
    return rw.value(llvm.Add, rw.value(llvm.And, lane, run_mask), width)
