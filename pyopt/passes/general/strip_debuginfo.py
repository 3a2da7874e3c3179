from pyopt.ir import UNKNOWN_LOC, BlockArgument, Operation
from pyopt.passes.registry import define_pass


@define_pass(title="StripDebugInfo", separable=True)
def strip_debuginfo(root: Operation) -> None:
    """Set the location of every op and block argument to `loc(unknown)`.

    return loc("kernel.c":3:1)   =>   return loc(unknown)
    """
    for op in root.walk():
        op.set_loc(UNKNOWN_LOC)
        for arg in [arg for region in op.regions for block in region.blocks for arg in block.args]:
            assert isinstance(arg, BlockArgument)
            arg.origin = UNKNOWN_LOC
