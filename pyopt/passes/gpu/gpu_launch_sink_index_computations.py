from pyopt.dialects import gpu
from pyopt.ir import Operation, Value, ValueMap, traits
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.registry import define_pass
from pyopt.spec.builder import Builder
from pyopt.transforms.gpu_outlining import remap_operands

_CHEAP_OPS = ("memref.dim", "arith.select", "arith.cmpi")


@define_pass(title="GpuLaunchSinkIndexComputationsPass", separable=True)
def gpu_launch_sink_index_computations(root: Operation) -> None:
    """Copy constants and cheap index ops into each gpu.launch, so its kernel has fewer arguments.

        %c2 = arith.constant 2
        gpu.launch { use(%c2) }
    =>
        gpu.launch { %c2 = arith.constant 2  use(%c2) }

    The cheap ops are memref.dim, arith.select and arith.cmpi. One is copied only if that makes the
    launch use no new value from outside.
    """
    for launch in root.find_all(gpu.Launch):
        users = launch.body.walk()
        b, copies = Builder(launch), ValueMap()
        b.at_start(launch.body.entry)
        sunk = _ops_to_sink(launch.body.captured_values())
        for op in sunk:
            b.clone(op, copies)
        remap_operands(users, copies)
        if sunk:
            remark_passed(launch, f"{len(sunk)} ops copied into the launch")


def _is_cheap(op: Operation) -> bool:
    return op.has(traits.CONSTANT_LIKE) or op.name in _CHEAP_OPS


def _ops_to_sink(captured: list[Value]) -> list[Operation]:
    """Definitions first."""
    passed = set(captured)
    can_sink: dict[Operation, bool] = {}
    for value in captured:
        pending = [] if value.producer is None else [value.producer]
        while pending:
            op = pending[-1]
            if op not in can_sink:
                verdict = _decide(op, passed, can_sink)
                if isinstance(verdict, Operation):
                    pending.append(verdict)
                    continue
                can_sink[op] = verdict
                if not verdict and _is_cheap(op):
                    remark_missed(op, "not copied into a launch: it would need another argument")
            pending.pop()
    return [op for op, sinks in can_sink.items() if sinks]


def _decide(op: Operation, passed: set[Value], can_sink: dict[Operation, bool]) -> Operation | bool:
    """Whether `op` can be copied, or the op that must be decided first."""
    if not _is_cheap(op):
        return False
    for value in op.operands:
        source = value.producer
        if source is not None and source not in can_sink and source is not op:
            return source
        if value not in passed and not (source is not None and can_sink.get(source)):
            return False
    return True
