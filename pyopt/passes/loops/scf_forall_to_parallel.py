from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.transforms.forall import convert_foralls, forall_to_parallel


@define_pass(title="SCFForallToParallelLoop", separable=True)
def scf_forall_to_parallel(op: Operation) -> None:
    """Turn each scf.forall into an scf.parallel, keeping its `mapping`.

    A loop with `shared_outs` is left as it is: bufferize it first.

        scf.forall (%i) in (%n) { ... }   =>   scf.parallel (%i) = (%c0) to (%n) step (%c1) { ... }
    """
    convert_foralls(op, forall_to_parallel)
