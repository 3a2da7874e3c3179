from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.spec.interfaces import Loop
from pyopt.transforms.hoisting import hoist_invariant_ops


@define_pass(separable=True)
def loop_invariant_code_motion(op: Operation) -> None:
    """Move ops that compute the same in every iteration to before their loop.

    An op moves only if it touches no memory and is safe to run when the loop does not: a division
    by an unknown value stays.

        scf.for ... {                        %0 = arith.mulf %a, %b : f32
          %0 = arith.mulf %a, %b : f32  =>   scf.for ... {
        }                                    }
    """
    for loop in op.find_all(Loop):
        hoist_invariant_ops(loop)
