from pyopt.ir import Operation
from pyopt.passes.bufferization.expand_tensor_ops import elements, kernels
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_once


@define_pass()
def expand_tensor_ops(op: Operation) -> None:
    """Rewrite the tensor and linalg ops that cannot be bufferized or made loops into ones that can.

    Those are `tensor.bitcast`, `gather` and `scatter`; `linalg.pack` and `unpack`; on floats, the
    Winograd transforms and a `linalg.softmax` of buffers; elementwise ops on unranked tensors; a
    `ub.poison` of static shape; and a `to_tensor` that is neither `restrict` nor `writable`, which
    becomes a copy. mlir-opt has no such pass. --bufferize-program and --lower-to-llvm run it.

        tensor.gather %t[%at] gather_dims([0])
    =>
        tensor.generate { ^bb0(%i): tensor.yield %t[%at[%i, 0]] }
    """
    for patterns in elements.PATTERNS, kernels.PATTERNS:
        apply_once(op, patterns)
