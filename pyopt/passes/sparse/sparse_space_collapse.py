from pyopt.dialects import sparse_tensor
from pyopt.dialects.sparse_tensor import ExtractIterationSpace, Iterate
from pyopt.ir import Operation, index
from pyopt.ir.reports import remark_passed
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter


@define_pass(on="func.func")
def sparse_space_collapse(function: Operation) -> None:
    """Merge perfectly nested sparse_tensor.iterate loops over consecutive levels of one tensor.

    The levels of a COO tensor can then be walked by a single loop.

        iterate %i in (%t lvls = 0) {
          iterate %j in (%t at %i lvls = 1) { ... }    =>    iterate %j in (%t lvls = 0 to 2) { ... }
        }
    """
    for loop in function.find_all(Iterate):
        _collapse(loop)


def _collapse(outer: Iterate) -> None:
    ops, upper = outer.body.body_ops, outer.iter_space.producer
    if len(ops) != 2 or not isinstance(upper, ExtractIterationSpace):
        return
    lower, inner = ops
    if not (isinstance(lower, ExtractIterationSpace) and isinstance(inner, Iterate)):
        return
    if lower.tensor is not upper.tensor or outer.body.args[-1].users != [lower]:
        return
    if lower.users != [inner] or inner.init_args != outer.iter_args:
        return
    if outer.body.terminator.operands != inner.results:
        return
    if not all(arg.has_one_use for arg in outer.iter_args):
        return
    rw = Rewriter(outer)
    space = rw.value(
        ExtractIterationSpace,
        upper.tensor,
        upper.parent_iter,
        lo_lvl=upper.lo_lvl,
        hi_lvl=lower.hi_lvl,
    )
    assert isinstance(space.type, sparse_tensor.IterSpaceType)
    for number, coordinate in enumerate(outer.coordinates(outer.regions[0])):
        coordinate.replace_uses(inner.body.insert_arg(len(inner.results) + number, index))
    inner.body.args[-1].type = space.type.iterator
    used = outer.crd_used_lvls | inner.crd_used_lvls << upper.hi_lvl - upper.lo_lvl
    inner.update(iter_space=space, init_args=outer.init_args, crd_used_lvls=used)
    inner.move_before(outer)
    remark_passed(outer, "collapsed with the loop inside it")
    rw.replace(outer, inner)
    if not upper.is_used:
        upper.erase()
