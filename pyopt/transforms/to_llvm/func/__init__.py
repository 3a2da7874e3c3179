"""Functions, calls and returns."""

from pyopt.dialects import func
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.to_llvm.func.calls import lower_call, lower_constant, lower_return
from pyopt.transforms.to_llvm.func.functions import lower_function

PATTERNS: OpTable[ConversionPattern] = OpTable()
PATTERNS.add(lower_function, func.Func)
PATTERNS.add(lower_call, func.Call, func.CallIndirect)
PATTERNS.add(lower_constant, func.Constant)
PATTERNS.add(lower_return, func.Return)
