from typing import Annotated

from pyopt.ir import Operation
from pyopt.passes.convert._options import IndexBitwidth
from pyopt.passes.registry import define_pass
from pyopt.transforms.to_llvm.lowering import lower_to_llvm
from pyopt.transforms.to_llvm.memref import Allocator


@define_pass(on="builtin.module", title="FinalizeMemRefToLLVMConversionPass", separable=True)
def finalize_memref_to_llvm(
    module: Operation,
    *,
    use_aligned_alloc: Annotated[bool, "Allocate with aligned_alloc rather than malloc"] = False,
    index_bitwidth: IndexBitwidth = 0,
    use_generic_functions: Annotated[
        bool, "Call _mlir_memref_to_llvm_alloc, _aligned_alloc and _free, not the C library"
    ] = False,
) -> None:
    """Lower memref to the llvm dialect.

    A memref becomes a struct of two pointers, an offset, sizes and strides. Subviews and
    reassociating reshapes stay as they are: run `expand-strided-metadata` first.

        %x = memref.load %m[%i] : memref<8xf32>

    becomes

        %data = llvm.extractvalue %m[1]
        %address = llvm.getelementptr inbounds|nuw %data[%i]
        %x = llvm.load %address
    """
    allocator = Allocator(use_aligned_alloc, use_generic_functions)
    lower_to_llvm(module, "memref", allocator, index_bitwidth=index_bitwidth)
