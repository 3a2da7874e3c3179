from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.transforms.linalg.elementwise_fusion import fuse_elementwise_ops


@define_pass(title="LinalgElementwiseOpFusionPass", separable=True)
def linalg_fuse_elementwise_ops(op: Operation) -> None:
    """Fuse each elementwise linalg.generic on tensors into the one generic that uses it.

    Reshapes between them are moved out of the way, constant inputs go into the body, and unused
    operands and results are dropped. Run --linalg-generalize-named-ops first to fuse named ops too.

        %t = linalg.generic ins(%a) { exp }          %r = linalg.generic ins(%a, %b) { exp; addf }
        %r = linalg.generic ins(%t, %b) { addf }  =>
    """
    fuse_elementwise_ops(op)
