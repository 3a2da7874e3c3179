from typing import Annotated, Literal

from pyopt.dialects import gpu, scf
from pyopt.ir import AffineMap, ArrayAttr, Operation
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.registry import define_pass


@define_pass(on="func.func", title="GpuMapParallelLoopsPass")
def gpu_map_parallel_loops(
    function: Operation,
    *,
    mapping_policy: Annotated[
        Literal["outermost-first", "innermost-first"],
        "Whether the first or the last of a loop's mapped dimensions is x",
    ] = "outermost-first",
) -> None:
    """Assign each nest of scf.parallel to blocks and threads, for --convert-parallel-loops-to-gpu.

    The first three dimensions of an outermost loop go to blocks, and those of the loops directly in
    it to threads. The rest are sequential. The choice is recorded in the attribute `mapping`; a loop
    that has one keeps it.

        scf.parallel (%i) { ... }   =>   scf.parallel (%i) { ... } {mapping = [block_x]}
    """
    for loop in function.find_all(scf.Parallel):
        if loop.enclosing(scf.Parallel) is None:
            _map(loop, ["block", "thread"], mapping_policy == "innermost-first")


def _map(loop: scf.Parallel, levels: list[str], reverse: bool) -> None:
    if "mapping" in loop.attrs:
        remark_missed(loop, "not mapped: it has a mapping already")
        return
    rank = len(loop.step)
    processors = [f"{level}_{axis}" for level in levels[:1] for axis in gpu.AXES[:rank]]
    if reverse:
        processors.reverse()
    processors += ["sequential"] * (rank - len(processors))
    same = AffineMap.identity(1)
    loop.set_attr("mapping", ArrayAttr.get([gpu.LoopMapping(p, same, same) for p in processors]))
    remark_passed(loop, f"mapped to {', '.join(processors)}")
    for inner in loop.body.ops:
        if isinstance(inner, scf.Parallel):
            _map(inner, levels[1:], reverse)
