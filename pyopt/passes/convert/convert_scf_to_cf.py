from typing import Annotated

from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.transforms.scf_to_cf import lower_structured_control_flow


@define_pass(title="SCFToControlFlowPass", separable=True)
def convert_scf_to_cf(
    op: Operation,
    *,
    allow_pattern_rollback: Annotated[bool, "No effect on the output, as in mlir-opt"] = True,
) -> None:
    """Lower scf loops and conditionals to blocks and branches.

    Parallel loops become sequential. An scf.forall must have been bufferized.

        scf.if %c { A }   =>     cf.cond_br %c, ^then, ^end
                               ^then:
                                 A
                                 cf.br ^end
                               ^end:
    """
    lower_structured_control_flow(op)
