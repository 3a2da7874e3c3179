"""Whether the iterations of an affine.for may run in any order."""

from pyopt.analysis.accesses import Nest
from pyopt.analysis.dependences import Obstacle, carried_dependence
from pyopt.analysis.reductions import all_reductions
from pyopt.analysis.touches import Memory
from pyopt.dialects import affine
from pyopt.ir import Operation
from pyopt.ir.reports import place_of
from pyopt.spec.effects import ALLOCATE, is_effect_free, own_effects


def parallelism_obstacle(
    loop: affine.For, memory: Memory, with_reductions: bool
) -> Obstacle | None:
    """None if they may. As in mlir-opt, only affine loads and stores may touch memory."""
    if loop.results and not with_reductions:
        return Obstacle("it has iter_args")
    if all_reductions(loop) is None:
        return Obstacle("it carries a value that is not a reduction")
    for op in loop.body_block.walk():
        if not isinstance(op, affine.Access | affine.For | affine.If) and _has_effects(op):
            return Obstacle(f"the {op.name} at {place_of(op)} has side effects")
    return carried_dependence(Nest([loop], memory))


def _has_effects(op: Operation) -> bool:
    """Other than allocating."""
    if is_effect_free(op):
        return False
    effects = own_effects(op)
    return not effects or any(effect.kind != ALLOCATE for effect in effects)
