from pyopt.analysis.touches import UNREGISTERED_TOUCH_OPERANDS, Memory
from pyopt.analysis.trip_counts import constant_trip_count
from pyopt.dialects import affine
from pyopt.ir import Operation
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.affine.affine_pipeline_data_transfer.rewrites import (
    double_buffer,
    early_ops,
    shift_early,
)
from pyopt.passes.affine.affine_pipeline_data_transfer.transfers import (
    incoming_transfers,
    pipelining_obstacle,
)
from pyopt.passes.registry import define_pass


@define_pass(on="func.func")
def affine_pipeline_data_transfer(function: Operation) -> None:
    """Start each DMA into faster memory one iteration early, so that it overlaps with computing.

    Its buffer and its tag are doubled. A loop is left alone if an iteration may write what the next
    one's DMA reads, or if a value in the buffer is needed after its iteration.

        for %i = 0 to 8 {               start(0)
          start(%i)                =>   for %i = 1 to 8 { start(%i); wait(%i - 1); use(%i - 1) }
          wait(%i); use(%i)             wait(7); use(7)
        }
    """
    for loop in function.find_all(affine.For):
        starts = incoming_transfers(loop)
        if starts:
            problem = _pipeline(loop, starts)
            if problem:
                remark_missed(loop, f"not pipelined: {problem}")


def _pipeline(loop: affine.For, starts: list[affine.DmaStart]) -> str:
    """Returns why it could not."""
    trips = constant_trip_count(loop)
    if not trips or loop.results:
        return "it has iter_args" if trips else "its trip count is not a positive constant"
    obstacle = pipelining_obstacle(loop, starts, Memory(UNREGISTERED_TOUCH_OPERANDS))
    if obstacle is not None:
        return obstacle.describe()
    for element in 1, 2:  # the buffers, then the tags
        for start in starts:
            if not double_buffer(start.element(element)[0], loop):
                return "an op uses a buffer or a tag as a whole"
    early = early_ops(loop, starts)
    if early is None:
        return "an operand of a DMA is computed in the loop, and not by affine.apply"
    remark_passed(loop, f"pipelined, with {len(starts)} DMA started one iteration early")
    shift_early(loop, early, trips)
    return ""
