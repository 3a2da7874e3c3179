from functools import cmp_to_key

from pyopt.analysis.liveness import captured_by
from pyopt.analysis.touches import BUFFER, UNREGISTERED_TOUCH_OPERANDS, Memory, Touch
from pyopt.dialects import tensor
from pyopt.dialects._shaped import tensor_type
from pyopt.ir import Dominance, Operation, Use, Value
from pyopt.ir.reports import place_of, remark_missed, remark_passed
from pyopt.passes.bufferization._placement import last_in
from pyopt.passes.registry import define_pass
from pyopt.spec.builder import Builder
from pyopt.spec.effects import is_pure
from pyopt.transforms.bufferize.flow import Flow
from pyopt.transforms.bufferize.model import Access, Insertion, is_tensor
from pyopt.transforms.bufferize.one_shot import OneShot
from pyopt.transforms.bufferize.options import Options


@define_pass(title="EmptyTensorEliminationPass", separable=True, follows_calls=True)
def eliminate_empty_tensors(root: Operation) -> None:
    """Compute a tensor where it will be inserted, rather than in a tensor.empty.

        %0 = tensor.empty()                   ->   %0 = tensor.extract_slice %t[%i] [4] [1]
        %1 = linalg.fill ins(%x) outs(%0)          %1 = linalg.fill ins(%x) outs(%0)
        tensor.insert_slice %1 into %t[%i] [4] [1]

    Bufferization then needs neither a temporary buffer nor a copy. It also applies before
    parallel_insert_slice, linalg.copy and bufferization.materialize_in_destination.
    """
    options = Options(function_boundaries=root.name == "builtin.module", allow_loop_allocs=True)
    dominance, memory = Dominance(), Memory(UNREGISTERED_TOUCH_OPERANDS)
    for analysis in OneShot(root, options).analyse():
        flow = analysis.flow
        for site in flow.tensor_sites.copy():
            insertion = None if site.model is None else site.model.insertion(site.op)
            if insertion is not None and flow.accesses[insertion.source].in_place:
                for use in flow.same_tensors(insertion.source, _is_empty):
                    obstacle = _obstacle(use, insertion, flow, memory)
                    if obstacle:
                        remark_missed(use.op, f"keeps its empty tensor: {obstacle}")
                    else:
                        _compute_in_target(use, insertion, flow, dominance)


def _is_empty(value: Value) -> bool:
    return isinstance(value.producer, tensor.Empty)


def _obstacle(use: Use, insertion: Insertion, flow: Flow, memory: Memory) -> str:
    """Unlike a tensor, a memref shows what is computed in it too early, or changed afterwards."""
    dest, end = insertion.dest.value, insertion.dest.op
    if is_tensor(dest):
        return ""
    block, users = end.block, []
    assert block is not None
    for access in _later_accesses(use, flow):
        user = block.ancestor_of(access.use.op)
        if user is None or user.next_op is None or (access.writes and end.is_before(user)):
            return f"'{access.use.op.name}' at {place_of(access.use.op)} would use the memref"
        users.append(user)
    op, last = users[0], last_in(block, users)
    whole = Touch(BUFFER, dest, True)
    while op is end or not any(memory.may_overlap(whole, t) for t in memory.all_touches(op)):
        if op is last or op.next_op is None:
            return ""
        op = op.next_op
    return f"'{op.name}' at {place_of(op)} may use the memref meanwhile"


def _later_accesses(first: Use, flow: Flow) -> list[Access]:
    """That of `first`, then those of every tensor that may take its buffer."""
    accesses, seen = [flow.accesses[first]], set[Value]()
    for access in accesses:
        for alias in access.aliases:
            if alias not in seen:
                seen.add(alias)
                accesses += [flow.accesses[use] for use in alias.uses if use in flow.accesses]
    return accesses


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
        pending += op.operands + captured_by(op)
    for op in sorted(late, key=cmp_to_key(_compare_places)):
        op.move_before(point)
    return True


def _compare_places(first: Operation, second: Operation) -> int:
    return -1 if first.is_before(second) else 1
