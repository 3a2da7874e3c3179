from functools import cache
from typing import Annotated

from pyopt.dialects import vector
from pyopt.ir import Operation
from pyopt.ir.reports import remark_missed, wants_remarks
from pyopt.passes.convert.convert_vector_to_scf.buffered import BufferedLowering
from pyopt.passes.convert.convert_vector_to_scf.elementwise import (
    store_scalable_transpose,
    transfer_by_element,
)
from pyopt.passes.convert.convert_vector_to_scf.printing import print_by_element
from pyopt.passes.convert.convert_vector_to_scf.rows import obstacle
from pyopt.passes.convert.convert_vector_to_scf.unrolled import UnrolledLowering
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.vector.permutation_maps import PERMUTATION_MAP_LOWERING


@cache
def _patterns(
    full_unroll: bool, target_rank: int, lower_tensors: bool, lower_scalable: bool
) -> OpTable[Pattern]:
    lowering = (UnrolledLowering if full_unroll else BufferedLowering)(target_rank, lower_tensors)

    def lower_transfer(transfer: vector.Transfer, rw: Rewriter) -> bool:
        if transfer.masking_op is not None:
            return False
        if lowering.lower(transfer, rw):
            return True
        may_change = lower_tensors or not transfer.on_tensor
        if lower_scalable and may_change and store_scalable_transpose(transfer, rw):
            return True
        return target_rank == 1 and transfer_by_element(transfer, rw)

    patterns: OpTable[Pattern] = OpTable()
    patterns.add(lower_transfer, vector.Transfer)
    patterns.add(print_by_element, vector.Print)
    return patterns


@define_pass(title="ConvertVectorToSCF", separable=True)
def convert_vector_to_scf(
    op: Operation,
    *,
    full_unroll: Annotated[bool, "Unroll transfers, rather than loop over a buffer"] = False,
    target_rank: Annotated[int, "The rank that transfers are lowered to", AtLeast(0)] = 1,
    lower_tensors: Annotated[bool, "Lower transfers on tensors too"] = False,
    lower_scalable: Annotated[bool, "Store transposed scalable vectors row by row"] = False,
) -> None:
    """Lower vector transfers to those of lower rank, and prints of vectors to loops.

    A row that is masked or out of bounds is skipped by an scf.if. A transfer of rank 1 whose
    elements are not adjacent in memory becomes a loop of scalar loads or stores.

        vector.transfer_write %v, %m[%i, %j] : vector<2x4xf32>, memref<?x?xf32>
    =>
        scf.for %k = 0 to 2 {
          scf.if (%i + %k < dim(%m, 0)) {
            vector.transfer_write <row %k of %v>, %m[%i + %k, %j] : vector<4xf32>, memref<?x?xf32>
          }
        }
    """
    apply_greedily(op, PERMUTATION_MAP_LOWERING)
    apply_greedily(
        op, _patterns(full_unroll, target_rank, lower_tensors, lower_scalable), max_iterations=-1
    )
    for transfer in op.find_all(vector.Transfer) if wants_remarks() else ():
        if transfer.vector_type.rank > target_rank:
            remark_missed(transfer, f"not lowered: {obstacle(transfer, lower_tensors)}")
