from collections.abc import Sequence
from typing import Annotated, Literal

from pyopt.ir import Operation
from pyopt.ir.diagnostics import suggestion
from pyopt.passes.options import AtLeast, UsageError
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rules import CANONICAL, Pattern, load_canonical_patterns, load_rules
from pyopt.spec.op_table import OpTable
from pyopt.spec.registry import dialect_modules


@define_pass(
    title="Canonicalizer", separable=lambda given: "max_num_rewrites" not in given, local=True
)
def canonicalize(
    op: Operation,
    *,
    top_down: Annotated[bool, "Visit ops from first to last"] = True,
    region_simplify: Annotated[
        Literal["disabled", "normal", "aggressive"],
        "Normal drops dead blocks and arguments; aggressive also merges blocks that are alike",
    ] = "normal",
    max_iterations: Annotated[int, "Sweeps over the IR, or -1 for no limit", AtLeast(-1)] = 10,
    max_num_rewrites: Annotated[int, "Rewrites in a sweep, or -1 for no limit", AtLeast(-1)] = -1,
    test_convergence: Annotated[bool, "Fail if the IR is still changing at the limit"] = False,
    disable_patterns: Annotated[Sequence[str], "Patterns to leave out, by name"] = (),
    enable_patterns: Annotated[Sequence[str], "The only patterns to apply, by name"] = (),
) -> None:
    """Fold constants, erase dead code, and bring ops to their canonical forms.

    A pattern's name is that of its Python function, such as `combine_adjacent_ifs`.

        %0 = arith.addi %x, %c0 : i32   =>   return %x : i32
        return %0 : i32
    """
    load_canonical_patterns()
    filtered = disable_patterns or enable_patterns
    converged = apply_greedily(
        op,
        _choose_patterns(enable_patterns, disable_patterns) if filtered else CANONICAL,
        top_down=top_down,
        simplify_regions=region_simplify != "disabled",
        merge_blocks=region_simplify == "aggressive",
        max_iterations=max_iterations,
        max_rewrites=max_num_rewrites,
    )
    if test_convergence and not converged:
        raise op.plain_error(f"canonicalization did not converge in {max_iterations} iterations")


def _choose_patterns(enabled: Sequence[str], disabled: Sequence[str]) -> OpTable[Pattern]:
    for dialect in list(dialect_modules()):
        load_rules(dialect, "canonicalize")
    known: set[str] = set()

    def keep(pattern: Pattern) -> bool:
        name = getattr(pattern, "__name__", "")
        known.add(name)
        return name not in disabled and (name in enabled or not enabled)

    chosen = CANONICAL.filtered(keep)
    for name in [*enabled, *disabled]:
        if name not in known:
            advice = suggestion(name, known) or "pyopt's patterns do not have mlir-opt's names"
            raise UsageError(f"canonicalize: no pattern is named '{name}'; {advice}")
    return chosen
