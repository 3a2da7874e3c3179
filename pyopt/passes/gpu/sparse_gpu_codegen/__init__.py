from functools import partial
from typing import Annotated

from pyopt.dialects import linalg, scf
from pyopt.ir import Operation
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.gpu._declined import Declined
from pyopt.passes.gpu.sparse_gpu_codegen.kernels import KernelMaker
from pyopt.passes.gpu.sparse_gpu_codegen.products import call_library
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable


@define_pass(on="builtin.module", title="SparseGPUCodegen")
def sparse_gpu_codegen(
    module: Operation,
    *,
    num_threads: Annotated[
        int, "Threads of a kernel; 0 calls the library instead", AtLeast(0)
    ] = 1024,
    enable_runtime_library: Annotated[
        bool, "Whether the runtime library stores the tensors; COO needs it"
    ] = True,
) -> None:
    """Move sparse computations to the GPU, with their buffers copied there and back.

    With threads, each outermost scf.parallel that --sparsification made becomes a kernel. With
    `num-threads=0`, run before --sparsification, these products become calls to the device's library:

        y += A x, C += A B     A is COO, CSR or CSC; for matrices, also just converted to 2:4
        C = A B                all three are CSR
        C += A B where C is    C is CSR or BSR
    """
    patterns: OpTable[Pattern] = OpTable()
    declined: dict[Operation, str] = {}
    step = (
        KernelMaker(num_threads).move
        if num_threads
        else partial(call_library, has_coo=enable_runtime_library)
    )

    @patterns.on(scf.Parallel if num_threads else linalg.Generic)
    def move_to_gpu(op: Operation, rw: Rewriter) -> bool:
        try:
            step(op, rw)
        except Declined as reason:
            declined[op] = str(reason)
            return False
        remark_passed(op, "moved to the GPU")
        return True

    apply_greedily(module, patterns)
    for op, reason in declined.items():
        if reason and not op.erased:
            remark_missed(op, f"left on the host: {reason}")
