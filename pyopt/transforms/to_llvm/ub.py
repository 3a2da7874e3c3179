"""ub to llvm."""

from pyopt.dialects import llvm, ub
from pyopt.ir import Operation
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.to_llvm.elementwise import one_to_one
from pyopt.transforms.to_llvm.lowering import Lowering

PATTERNS: OpTable[ConversionPattern] = OpTable()


@PATTERNS.on(ub.Poison, ub.Unreachable)
def lower_directly(op: Operation, rw: Lowering) -> bool:
    return one_to_one(op, rw, llvm.Poison if op.results else llvm.Unreachable, {})
