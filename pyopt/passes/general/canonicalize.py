from typing import Annotated, Literal

from pyopt.ir import Operation
from pyopt.passes.options import AtLeast
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rules import CANONICAL, load_canonical_patterns


@define_pass(title="Canonicalizer")
def canonicalize(
    op: Operation,
    *,
    top_down: Annotated[bool, "Visit ops from first to last"] = True,
    region_simplify: Annotated[
        Literal["disabled", "normal"], "How far to simplify control flow"
    ] = "normal",
    max_iterations: Annotated[int, "Sweeps over the IR, or -1 for no limit", AtLeast(-1)] = 10,
    max_num_rewrites: Annotated[int, "Rewrites in a sweep, or -1 for no limit", AtLeast(-1)] = -1,
    test_convergence: Annotated[bool, "Fail if the IR is still changing at the limit"] = False,
) -> None:
    """Fold constants, erase dead code, and bring ops to their canonical forms."""
    load_canonical_patterns()
    converged = apply_greedily(
        op,
        CANONICAL,
        top_down=top_down,
        simplify_regions=region_simplify != "disabled",
        max_iterations=max_iterations,
        max_rewrites=max_num_rewrites,
    )
    if test_convergence and not converged:
        raise op.plain_error(f"canonicalization did not converge in {max_iterations} iterations")
