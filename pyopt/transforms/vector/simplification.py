"""Everything that turns vector ops into the few that map directly to LLVM's."""

from __future__ import annotations

from functools import cache

from pyopt.dialects import arith, vector
from pyopt.dialects.vector.canonicalize import masks as mask_patterns
from pyopt.dialects.vector.canonicalize import memory, shapes
from pyopt.ir import Type
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.vector import masks, transfers
from pyopt.transforms.vector.contractions import ContractLowering, lower_contraction
from pyopt.transforms.vector.products import lower_outer_product
from pyopt.transforms.vector.shape_casts import lower_shape_cast
from pyopt.transforms.vector.slices import SLICE_LOWERING
from pyopt.transforms.vector.transposes import TransposeLowering, lower_transpose
from pyopt.transforms.vector.unrolling import UNROLLING


@cache
def simplifying_patterns(
    contractions: ContractLowering, transposes: TransposeLowering, lane_type: Type
) -> OpTable[Pattern]:
    """`lane_type` is the integer in which a mask's lanes are compared with its bound."""
    table: OpTable[Pattern] = OpTable(UNROLLING, SLICE_LOWERING)
    table.add(mask_patterns.create_constant_mask, vector.CreateMask)
    table.add(mask_patterns.slice_of_constant_mask, vector.ExtractStridedSlice)
    table.add(memory.load_no_lanes, vector.LoadUnderMask, vector.Gather)
    table.add(memory.store_no_lanes, vector.StoreUnderMask, vector.Scatter)
    table.add(memory.load_all_lanes, vector.LoadUnderMask)
    table.add(memory.store_all_lanes, vector.StoreUnderMask)
    table.add(shapes.transpose_twice, vector.Transpose)

    table.add(lower_outer_product, vector.OuterProduct)
    table.add(lambda op, rw: lower_contraction(op, rw, contractions), vector.Contract)
    table.add(lambda op, rw: lower_transpose(op, rw, transposes), vector.Transpose)
    table.add(lower_shape_cast, vector.ShapeCast)
    table.add(masks.lower_constant_mask, vector.ConstantMask)
    table.add(masks.unroll_create_mask, vector.CreateMask)
    table.add(lambda op, rw: masks.compare_lanes(op, rw, lane_type), vector.CreateMask)
    table.add(masks.select_to_broadcast, arith.Select)
    table.add(masks.step_to_constant, vector.Step)
    table.add(transfers.read_to_load, vector.TransferRead)
    table.add(transfers.write_to_store, vector.TransferWrite)
    table.add(transfers.mask_out_of_bounds_lanes, vector.Transfer)
    return table
