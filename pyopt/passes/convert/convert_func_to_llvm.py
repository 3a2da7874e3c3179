from typing import Annotated

from pyopt.ir import Operation
from pyopt.passes.convert._options import IndexBitwidth
from pyopt.passes.registry import define_pass
from pyopt.rewrite.conversion import convert
from pyopt.transforms.to_llvm.lowering import Lowering, llvm_target, llvm_types


@define_pass(on="builtin.module", title="ConvertFuncToLLVMPass", separable=True)
def convert_func_to_llvm(
    module: Operation,
    *,
    index_bitwidth: IndexBitwidth = 0,
    use_bare_ptr_memref_call_conv: Annotated[
        bool, "Pass a memref as a pointer alone. Its shape and layout must be static"
    ] = False,
) -> None:
    """Lower functions, calls and returns to the llvm dialect.

    A memref argument becomes the fields of its descriptor, and several results become a struct. A
    function with `llvm.emit_c_interface` also gets `_mlir_ciface_NAME`, which takes pointers to
    descriptors. A function whose types LLVM lacks, such as tensors, is left as it is.

        func.func @f(%m: memref<?xf32>)
        =>
        llvm.func @f(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i64)
    """
    types = llvm_types(module, index_bitwidth, use_bare_ptr_memref_call_conv)
    convert(module, llvm_target(), Lowering(types, ["func"]))
