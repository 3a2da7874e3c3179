"""The nvvm dialect as NVPTX's intrinsics, or as inline PTX."""

from __future__ import annotations

from pyopt.dialects import nvvm
from pyopt.targets.llvm_ir.device_calls import plain_intrinsic
from pyopt.targets.llvm_ir.function import FunctionWriter
from pyopt.targets.llvm_ir.instructions import translates
from pyopt.targets.llvm_ir.spelling import string
from pyopt.transforms.to_llvm.ptx import PTX, guarded_ptx, register_class


@translates(nvvm.Instruction)
def instruction(op: nvvm.Instruction, w: FunctionWriter) -> str:
    write = PTX.first_for(op)
    if write is None:
        if isinstance(op, (nvvm.InlinePtx, nvvm.WgmmaMmaAsync)):
            raise op.error("must be lowered by --convert-nvvm-to-llvm first")
        return plain_intrinsic(op, w)
    classes = ["=" + register_class(type) for type in op.result_types]
    classes += [*map(register_class, op.operand_types), "~{memory}"]
    code = f"{string(guarded_ptx(op, write(op)))}, {string(','.join(classes))}"
    result = w.types(op.results[0].type) if op.results else "void"
    return f"call {result} asm sideeffect {code}({w.all_typed(op.operands)}) convergent"
