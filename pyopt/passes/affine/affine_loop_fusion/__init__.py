from typing import Annotated, Literal

from pyopt.ir import Operation
from pyopt.passes.affine.affine_loop_fusion.greedy import Fuser
from pyopt.passes.affine.affine_loop_fusion.settings import OWN_SPACE, Settings
from pyopt.passes.options import AtLeast, Spelled
from pyopt.passes.registry import define_pass


@define_pass(separable=True)
def affine_loop_fusion(
    root: Operation,
    *,
    compute_tolerance: Annotated[
        float,
        "The share of extra computation that fusing may add",
        Spelled("fusion-compute-tolerance", "compute-tolerance"),
    ] = 0.3,
    fast_mem_space: Annotated[
        int,
        "If given, the memory space of small private buffers",
        Spelled("fusion-fast-mem-space", "fast-mem-space"),
        AtLeast(0),
    ] = OWN_SPACE,
    local_buf_threshold: Annotated[
        int,
        "The largest private buffer that counts as small, in KiB",
        Spelled("fusion-local-buf-threshold", "local-buf-threshold"),
        AtLeast(0),
    ] = 0,
    maximal: Annotated[
        bool, "Fuse as deep as is legal, whatever it costs", Spelled("fusion-maximal", "maximal")
    ] = False,
    mode: Annotated[
        Literal["greedy", "producer", "sibling"],
        "Fuse nests that write what another reads, nests that read the same memref, or both",
    ] = "greedy",
) -> None:
    """Fuse affine loop nests, and shrink the buffers between them.

    The iterations of one nest that another needs are copied into it. The first nest goes if it is no
    longer needed. Each fusion is checked to give every load the value that it had before.

        for %i { store %t[%i] }         %t = memref.alloc() : memref<1xf32>
        for %i { load %t[%i] }     =>   for %i { store %t[0]; load %t[0] }
    """
    settings = Settings(compute_tolerance, fast_mem_space, local_buf_threshold * 1024, maximal)
    blocks = [b for op in root.walk_post() for region in op.regions for b in region.blocks]
    for block in blocks:
        if sum([op.info.name == "affine.for" for op in block.ops]) > 1:
            Fuser(block, settings).run(mode)
