"""Enumerations, and the attributes that assign loops to a device's processors."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Self, cast

from pyopt.dialects.scf import DeviceMapping, DeviceMask
from pyopt.ir import AffineMap, Attribute, Formatter
from pyopt.spec.parametric import DialectAttr, EnumAttr, EnumKind

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser

AXES = ("x", "y", "z")


class AddressSpace(EnumAttr, name="gpu.address_space"):
    cases = ("global", "workgroup", "private")
    enum_name = "::mlir::gpu::AddressSpace"


WORKGROUP = AddressSpace("workgroup")
PRIVATE = AddressSpace("private")


class BareEnum(EnumAttr):
    angled = False


class Keyword(EnumKind):
    """A BareEnum in an op's syntax. It keeps the space that parts it from its attribute's name."""

    def format(self, f: Formatter, attr: Attribute) -> str:
        return " " + self.unwrap(attr)


class Dimension(BareEnum, name="gpu.dim"):
    cases = AXES
    enum_name = "::mlir::gpu::Dimension"


class ReductionKind(BareEnum, name="gpu.all_reduce_op"):
    cases = tuple(
        "add mul minui minsi minnumf maxui maxsi maxnumf and or xor minimumf maximumf".split()
    )
    enum_name = "::mlir::gpu::AllReduceOperation"


class ShuffleMode(BareEnum, name="gpu.shuffle_mode"):
    cases = ("xor", "up", "down", "idx")
    enum_name = "::mlir::gpu::ShuffleMode"


class BroadcastKind(BareEnum, name="gpu.broadcast"):
    cases = ("first_active_lane", "specific_lane")
    enum_name = "::mlir::gpu::BroadcastType"


class MatrixFunction(BareEnum, name="gpu.mma_element_wise"):
    cases = tuple(
        "addf mulf subf maxf minf divf addi muli subi divs divu negatef negates extf".split()
    )
    enum_name = "::mlir::gpu::MMAElementwiseOp"


class Pruning(BareEnum, name="gpu.prune_2to4_spmat_flag"):
    cases = ("NONE", "PRUNE_ONLY", "PRUNE_AND_CHECK")
    enum_name = "::mlir::gpu::Prune2To4SpMatFlag"


class TransposeMode(BareEnum, name="gpu.mat_transpose_mode"):
    cases = ("NON_TRANSPOSE", "TRANSPOSE", "CONJUGATE_TRANSPOSE")
    enum_name = "::mlir::gpu::TransposeMode"


class ProductStage(BareEnum, name="gpu.spgemm_work_estimation_or_compute_kind"):
    cases = ("WORK_ESTIMATION", "COMPUTE")
    enum_name = "::mlir::gpu::SpGEMMWorkEstimationOrComputeKind"


class ProcessorMapping(EnumAttr, DeviceMapping):
    cases = (*AXES, *[f"linear_dim_{number}" for number in range(10)])
    enum_name = "::mlir::gpu::MappingId"

    @property
    def is_linear(self) -> bool:
        return self.value not in AXES


class BlockMapping(ProcessorMapping, name="gpu.block"):
    pass


class WarpgroupMapping(ProcessorMapping, name="gpu.warpgroup"):
    pass


class WarpMapping(ProcessorMapping, name="gpu.warp"):
    pass


class ThreadMapping(ProcessorMapping, name="gpu.thread"):
    pass


class LaneMapping(ProcessorMapping, name="gpu.lane"):
    pass


class MemorySpaceMapping(EnumAttr, DeviceMapping, name="gpu.memory_space"):
    cases = AddressSpace.cases
    enum_name = AddressSpace.enum_name


class MappingMask(DeviceMask, name="gpu.mask"):
    """A bit for each processor that takes part."""

    bits: int

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        bits = p.optional_integer()
        if bits is None or bits.bit_length() > 64:
            raise p.expected("expected a 64-bit integer value")
        p.expect(">")
        return cls(bits % (1 << 64))

    def format_body(self, f: Formatter) -> str:
        return f"<{self.bits}>"


class Processor(EnumAttr):
    cases = ("block_x", "block_y", "block_z", "thread_x", "thread_y", "thread_z", "sequential")
    enum_name = "::mlir::gpu::Processor"


def parse_named(p: Parser, readers: Mapping[str, Callable[[Parser], Any]]) -> dict[str, Any]:
    """`a = ..., b = ...`, in any order."""
    found: dict[str, Any] = {}
    while not found or p.accept(","):
        start = p.position
        name = p.optional_keyword()
        if not name:
            raise p.error("expected a parameter name in struct", start)
        if name in found or name not in readers:
            raise p.error(f"duplicate or unknown struct parameter name: {name}", start)
        p.expect("=")
        found[name] = readers[name](p)
    return found


class LoopMapping(DialectAttr, name="gpu.loop_dim_map"):
    """One dimension of an scf.parallel: `map` turns the processor's id into an iteration's number,
    and `bound` the number of iterations into a number of processors."""

    processor: str
    map: AffineMap
    bound: AffineMap

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        readers = {
            "processor": Processor.parse_case,
            "map": _parse_map,
            "bound": _parse_map,
        }
        found = parse_named(p, readers)
        if len(found) != len(readers):
            raise p.expected("expected ','")
        p.expect(">")
        return cls(**found)

    def format_body(self, f: Formatter) -> str:
        return (
            f"<processor = {self.processor}, map = {_bare(self.map)}, bound = {_bare(self.bound)}>"
        )


def _bare(map: AffineMap) -> str:
    return str(map).removeprefix("affine_map<")[:-1]


def _parse_map(p: Parser) -> AffineMap:
    return cast("AffineMap", p.rule("bare_affine_map"))
