from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.transforms.forall import convert_foralls, forall_to_for


@define_pass(title="SCFForallToForLoop", separable=True)
def scf_forall_to_for(op: Operation) -> None:
    """Turn each scf.forall into a nest of scf.for.

    A loop with `shared_outs` is left as it is: bufferize it first.

        scf.forall (%i) in (%n) { ... }   =>   scf.for %i = %c0 to %n step %c1 { ... }
    """
    convert_foralls(op, forall_to_for)
