from functools import cmp_to_key

from pyopt.dialects import tensor
from pyopt.dialects._shaped import tensor_type
from pyopt.ir import Dominance, Operation, Use, Value
from pyopt.ir.reports import remark_passed
from pyopt.passes.registry import define_pass
from pyopt.spec.builder import Builder
from pyopt.spec.effects import is_pure
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import Insertion
from pyopt.transforms.bufferize.one_shot import OneShot
from pyopt.transforms.bufferize.options import Options


@define_pass(title="EmptyTensorEliminationPass", separable=True)
def eliminate_empty_tensors(root: Operation) -> None:
    """Compute a tensor where it will be inserted, rather than in a tensor.empty.

        %0 = tensor.empty()                   ->   %0 = tensor.extract_slice %t[%i] [4] [1]
        %1 = linalg.fill ins(%x) outs(%0)          %1 = linalg.fill ins(%x) outs(%0)
        tensor.insert_slice %1 into %t[%i] [4] [1]

    Bufferization then needs neither a temporary buffer nor a copy. It also applies before
    parallel_insert_slice, linalg.copy and bufferization.materialize_in_destination.
    """
    options = Options(function_boundaries=root.name == "builtin.module", allow_loop_allocs=True)
    dominance = Dominance()
    for analysis in OneShot(root, options).analyse():
        flow = analysis.flow
        for site in flow.tensor_sites.copy():
            insertion = None if site.model is None else site.model.insertion(site.op)
            if insertion is not None and flow.accesses[insertion.source].in_place:
                for use in flow.same_tensors(insertion.source, _is_empty):
                    _compute_in_target(use, insertion, flow, dominance)


def _is_empty(value: Value) -> bool:
    return isinstance(value.producer, tensor.Empty)


def _compute_in_target(use: Use, insertion: Insertion, flow: Flow, dominance: Dominance) -> None:
    """Give `use` the part that the insertion overwrites, in the place of an empty tensor."""
    empty = use.value
    needed = insertion.target_operands()
    point = _earliest_point(use, needed, dominance)
    if point is None and _move_definitions(needed, use.op, dominance):
        point = use.op
    if point is None or empty.producer is None:
        return
    b = Builder(point)
    b.locate(empty.producer)
    target = insertion.build_target(b)
    if target is None or target is empty:
        return
    made = [target]
    if target.type is not empty.type:
        if not tensor.Cast.can_cast(tensor_type(target), empty.type):
            return
        b.after_value(target)
        made.append(b.value(tensor.Cast, target, dest=empty.type))
    for value in made:
        if value.producer is not None and value.producer not in flow.sites:
            flow.add(value.producer, flow.sites[value.producer.ancestors()[0]])
    use.set(made[-1])
    remark_passed(use.op, f"computes straight into the destination of '{insertion.dest.op.name}'")


def _earliest_point(use: Use, needed: list[Value], dominance: Dominance) -> Operation | None:
    """An op, at or before the use, before which all the needed values exist.

    As in mlir-opt, it is inside the block of each one that is an argument.
    """
    candidates = [use.value.producer]
    candidates += [v.block.first_op if v.producer is None else v.producer.next_op for v in needed]
    for point in candidates:
        if point is None or not dominance.dominates(point, use.op):
            continue
        is_inside = all(v.producer or v.block.ancestor_of(point) for v in needed)
        if is_inside and all(dominance.is_available(value, point) for value in needed):
            return point
    return None


def _move_definitions(needed: list[Value], point: Operation, dominance: Dominance) -> bool:
    """Move the ops that compute the values to just before `point`, if they are all pure."""
    late: set[Operation] = set()
    pending = needed.copy()
    while pending:
        value = pending.pop()
        op = value.producer
        if op in late or dominance.is_available(value, point):
            continue
        if op is None or op is point or op.block is not point.block or not is_pure(op):
            return False
        late.add(op)
        pending += op.operands + [v for region in op.regions for v in region.captured_values()]
    for op in sorted(late, key=cmp_to_key(_compare_places)):
        op.move_before(point)
    return True


def _compare_places(first: Operation, second: Operation) -> int:
    return -1 if first.is_before(second) else 1
