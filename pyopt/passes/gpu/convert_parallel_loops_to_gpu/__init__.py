from pyopt.analysis.aliasing import Aliases
from pyopt.dialects import scf
from pyopt.ir import Operation
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.gpu._declined import Declined
from pyopt.passes.gpu.convert_parallel_loops_to_gpu.launching import launch_nest
from pyopt.passes.gpu.convert_parallel_loops_to_gpu.legality import check_nest
from pyopt.passes.registry import define_pass


@define_pass(title="ConvertParallelLoopToGpuPass", separable=True)
def convert_parallel_loops_to_gpu(root: Operation) -> None:
    """Turn each nest of scf.parallel that has a `mapping` into a gpu.launch.

        scf.parallel (%i) = (0) to (%n) step (4) {
          scf.parallel (%j) = (0) to (4) step (1) { A(%i, %j) } {mapping = [thread_x]}
        } {mapping = [block_x]}
    =>
        gpu.launch blocks(%b) in (%n ceildiv 4) threads(%t) in (4) { A(%b * 4, %t) }

    --gpu-map-parallel-loops writes the mappings. Every thread repeats the code around an inner loop,
    so a nest is left as it is where that could change the result. An inner loop's reduction over all
    the threads becomes a gpu.all_reduce.
    """
    aliases = Aliases()
    nests = [loop for loop in root.find_all(scf.Parallel) if loop.enclosing(scf.Parallel) is None]
    legal = []
    for loop in nests:  # all are checked first, while the aliases hold
        try:
            check_nest(loop, aliases)
            legal.append(loop)
        except Declined as declined:
            remark_missed(loop, f"not launched: {declined}")
    for loop in legal:
        remark_passed(loop, "launched")
        launch_nest(loop)
