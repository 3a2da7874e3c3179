from pyopt.dialects import bufferization
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.bufferize.model import is_tensor
from pyopt.transforms.bufferize.rewriter import cancel_conversions


@define_pass(on="func.func")
def finalizing_bufferize(function: Operation) -> None:
    """Remove the conversions between tensors and buffers that partial bufferization left.

        to_buffer(to_tensor(%m))   ->   %m, cast or copied if its layout is not the one wanted

    It fails if any other op still uses or defines a tensor.
    """
    rw = Rewriter()
    for op in function.find_all(bufferization.ToBuffer):
        cancel_conversions(op, rw, 0)
    for view in function.find_all(bufferization.ToTensor):
        if not view.is_used:
            view.erase()
    for other in function.walk()[1:]:
        is_left = any(map(is_tensor, other.operands + other.results))
        if is_left and not isinstance(other, bufferization.Border):
            error = other.plain_error(f"failed to legalize operation '{other.name}'")
            raise error.hint("it is still on tensors: run --one-shot-bufferize first")
