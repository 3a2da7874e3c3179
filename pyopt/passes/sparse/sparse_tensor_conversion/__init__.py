from pyopt.dialects import linalg, tensor
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.passes.sparse.sparse_tensor_conversion import access, creation
from pyopt.passes.sparse.sparse_tensor_conversion.handles import LibraryConversion
from pyopt.rewrite.conversion import ConversionPattern, convert
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.back_end import back_end_target
from pyopt.transforms.structural_conversion import STRUCTURAL

PATTERNS: OpTable[ConversionPattern] = OpTable(STRUCTURAL, access.PATTERNS, creation.PATTERNS)


@define_pass(on="builtin.module", title="SparseTensorConversionPass", separable=True)
def sparse_tensor_conversion(module: Operation) -> None:
    """Replace sparse tensors by pointers, and their ops by calls into MLIR's runtime library.

    The result runs with libmlir_c_runner_utils. For code that needs no library, use
    --sparse-tensor-codegen.

        sparse_tensor.values %a    =>    call @sparseValuesF64(%a) : (!llvm.ptr) -> memref<?xf64>
    """
    rw = LibraryConversion(PATTERNS)
    target = back_end_target(rw.converter, "llvm", linalg.Fill, linalg.Yield, tensor.Extract)
    shape_ops = tensor.Dim, tensor.Cast, tensor.ExpandShape, tensor.CollapseShape
    target.legal_if(rw.converter.has_legal_types, *shape_ops)
    convert(module, target, rw)
