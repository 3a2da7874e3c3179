from typing import Annotated

from pyopt.dialects import builtin
from pyopt.ir import Operation, i32, i64
from pyopt.passes.options import UsageError
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import Target, convert
from pyopt.rewrite.greedy import apply_greedily
from pyopt.transforms.to_llvm.lowering import Lowering, llvm_types
from pyopt.transforms.to_llvm.vector import VectorOptions
from pyopt.transforms.vector.contractions import ContractLowering
from pyopt.transforms.vector.simplification import simplifying_patterns
from pyopt.transforms.vector.transposes import TransposeLowering

Unsupported = Annotated[bool, "Refused: pyopt lacks the dialect"]


@define_pass(title="ConvertVectorToLLVMPass", separable=True)
def convert_vector_to_llvm(
    op: Operation,
    *,
    reassociate_fp_reductions: Annotated[bool, "Let LLVM reorder reductions of floats"] = False,
    force_32bit_vector_indices: Annotated[
        bool, "Assume that the bounds of masks fit in 32 bits, as mlir-opt does by default"
    ] = False,
    use_vector_alignment: Annotated[
        bool, "Assume that accesses with no alignment are aligned to their whole vector"
    ] = False,
    vector_contract_lowering: Annotated[ContractLowering, "What vector.contract becomes"] = "dot",
    vector_transpose_lowering: Annotated[
        TransposeLowering, "What vector.transpose becomes"
    ] = "eltwise",
    enable_amx: Unsupported = False,
    enable_arm_neon: Unsupported = False,
    enable_arm_sve: Unsupported = False,
    enable_arm_i8mm: Unsupported = False,
    enable_arm_bf16: Unsupported = False,
    enable_x86vector: Unsupported = False,
) -> None:
    """Lower the vector dialect to the llvm dialect.

    Ops on n-D vectors are first unrolled into ops on their rows. Run --convert-vector-to-scf before
    this for n-D transfers and prints of vectors, and the arith and ub conversions after it.

        %1 = vector.extract %0[1, 2] : f32 from vector<2x4xf32>
    =>
        %row = llvm.extractvalue %0[1] : !llvm.array<2 x vector<4xf32>>
        %1 = llvm.extractelement %row[%c2 : i64] : vector<4xf32>
    """
    for option, is_set, dialect in (
        ("amx", enable_amx, "amx"),
        ("arm-neon", enable_arm_neon, "arm_neon"),
        ("arm-sve", enable_arm_sve, "arm_sve"),
        ("arm-i8mm", enable_arm_i8mm, "arm_neon or arm_sve"),
        ("arm-bf16", enable_arm_bf16, "arm_neon or arm_sve"),
        ("x86vector", enable_x86vector, "x86vector"),
    ):
        if is_set:
            lacks = f"needs the {dialect} dialect, which pyopt lacks"
            raise UsageError(f"convert-vector-to-llvm: enable-{option} {lacks}")
    lane_type = i32 if force_32bit_vector_indices else i64
    patterns = simplifying_patterns(vector_contract_lowering, vector_transpose_lowering, lane_type)
    apply_greedily(op, patterns)
    options = VectorOptions(reassociate_fp_reductions, lane_type, use_vector_alignment)
    target = Target(legal=["llvm", "arith", "memref", builtin.UnrealizedConversionCast])
    convert(op, target, Lowering(llvm_types(op, 64), ["vector"], [options]))
