"""Makes a thread return at each barrier, and carry on from there when it is next called.

    thread(state): switch state [0: ^start, 1: ^after]
    ^start:  %x = ...;  saved[number] = %x;  return 1      // was: gpu.barrier
    ^after:  use(saved[number]);  return FINISHED

A state is where the thread waits. Those of a subgroup's barriers come first, in program order.
"""

from pyopt.dialects import cf, func, gpu, memref, scf
from pyopt.dialects.arith.builders import constant
from pyopt.ir import Block, Dominance, Operation, Region, Value, i1, i32, traits
from pyopt.passes.gpu.convert_gpu_to_cpu.code import Code
from pyopt.passes.gpu.convert_gpu_to_cpu.thread import WITHIN_SUBGROUP, Thread, meet
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.scf_to_cf import lower_structured_control_flow

FINISHED = (1 << 31) - 1


def make_resumable(thread: Thread) -> int:
    """The function gains the state as its last argument. Returns the last state of a subgroup."""
    function = thread.function
    _move_stack_to_heap(thread)
    lower_structured_control_flow(function)
    _reconverge_loops(function.body)
    barriers = function.find_all(gpu.Barrier)
    near = [barrier for barrier in barriers if WITHIN_SUBGROUP in barrier.attrs]
    far = [barrier for barrier in barriers if WITHIN_SUBGROUP not in barrier.attrs]
    states = {barrier: number for number, barrier in enumerate(near + far, 1)}
    for end in function.find_all(gpu.Return):
        _leave(end, FINISHED)
    cases = [(states[barrier], _split_at(barrier, states[barrier])) for barrier in barriers[::-1]]
    jump = thread.entry.terminator
    targets = [(number, cf.Target(block, [])) for number, block in cases]
    fields = cf.switch_fields(i32, cf.Target(thread.start, []), targets)
    switch = Code(jump).op(cf.Switch, thread.number, **fields)
    jump.erase()
    _save_values(thread)
    switch.set_operand(0, thread.entry.add_arg(i32))  # only now, to follow all the arrays
    return len(near)


def _move_stack_to_heap(thread: Thread) -> None:
    """A thread's buffer lives until the thread reaches that memref.alloca again."""
    for op in thread.function.walk_post():
        c = Code(op)
        if isinstance(op, memref.Alloca):
            buffers, is_set = thread.array(op.memref.type), thread.array(i1)
            thread.owned.append((buffers, is_set))
            with c.when(c.load(is_set, thread.number)):
                c.op(memref.Dealloc, c.load(buffers, thread.number))
            new = c.generic(memref.Alloc.op_info, op.operands, op.result_types, op.attrs)
            c.store(new.results[0], buffers, thread.number)
            c.store(c.flag(True), is_set, thread.number)
        elif isinstance(op, memref.AllocaScope):
            new = c.op(scf.ExecuteRegion, outputs=op.result_types)
            new.regions[0].take_blocks(op.regions[0])
            end = new.regions[0].entry.terminator
            Rewriter(end).replace_with(end, scf.Yield, end.operands)
        else:
            continue
        op.replace_uses(new.results)
        op.erase()


def _reconverge_loops(body: Region) -> None:
    """Lanes that skip a shuffle wait at the end of the loop, rather than run on to the next trip."""
    positions: dict[Block, int] = {}
    latest = -1
    for position, block in enumerate(body.blocks):
        positions[block] = position
        if any(WITHIN_SUBGROUP in op.attrs for op in block.ops):
            latest = position
        if any(positions.get(target, len(body.blocks)) <= latest for target in block.successors):
            meet(Code(block.terminator), within_subgroup=True)


def _leave(op: Operation, state: int) -> None:
    c = Code(op)
    c.op(func.Return, [constant(c, state, i32)])
    op.erase()


def _split_at(barrier: gpu.Barrier, state: int) -> Block:
    parent = barrier.parent
    assert parent is not None
    assert barrier.block is not None
    if not isinstance(parent, func.Func):
        raise barrier.plain_error(
            f"cannot run on the CPU: threads must meet inside '{parent.name}'"
        )
    rest = Rewriter().split_block(barrier.block, barrier.next_op)
    _leave(barrier, state)
    return rest


def _save_values(thread: Thread) -> None:
    """Those that a barrier now parts from a use."""
    dominance = Dominance()
    saved: dict[Value, Value] = {}
    for user in thread.function.body.walk():
        for use in user.operand_uses:
            value, c = use.value, Code(user)
            if dominance.is_available(value, user):
                continue
            if user.parent is not None and user.parent.name == "vector.mask":
                c.before(user.parent)  # which holds only one op
            if value.producer is not None and value.producer.has(traits.CONSTANT_LIKE):
                use.set(c.clone(value.producer).results[0])
                continue
            if value not in saved:
                saved[value] = thread.array(value.type)
            use.set(c.load(saved[value], thread.number))
    for value, array in saved.items():
        c = Code(thread.function)
        c.after_value(value)
        c.store(value, array, thread.number)
