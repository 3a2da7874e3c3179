"""Which loops can run several iterations at once."""

from pyopt.dialects import arith, memref, scf
from pyopt.ir import FloatType, IndexType, IntegerType, MemRefType, Operation, Value
from pyopt.ir.shaped import StridedLayout
from pyopt.spec.mixed import constant_int
from pyopt.transforms.sparse.loops import is_kernel_loop

REDUCTIONS = {
    "arith.addf": "add",
    "arith.addi": "add",
    "arith.subf": "add",
    "arith.subi": "add",
    "arith.mulf": "mul",
    "arith.muli": "mul",
    "arith.andi": "and",
    "arith.ori": "or",
    "arith.xori": "xor",
}
"""How the lanes are combined in the end, by the op that updates them."""

# A masked-off lane holds zero, which must not become a divisor.
_NEED_INVARIANT_RHS = {"arith.divsi", "arith.divui", "arith.shli", "arith.shrsi", "arith.shrui"}
_ELEMENTWISE = {
    *REDUCTIONS,
    *_NEED_INVARIANT_RHS,
    *"""arith.divf arith.negf arith.truncf arith.extf arith.fptosi arith.fptoui arith.sitofp
    arith.uitofp arith.extsi arith.extui arith.index_cast arith.trunci arith.bitcast math.absf
    math.absi math.ceil math.floor math.sqrt math.expm1 math.log1p math.sin math.tanh""".split(),
}


def is_consecutive(loop: scf.For, subscript: Value) -> bool:
    """Whether it is the induction variable, plus perhaps something from outside the loop."""
    total = subscript.producer
    if isinstance(total, arith.AddI) and loop.induction_var in total.operands:
        return not all(loop.defines(term) for term in total.operands)
    return subscript is loop.induction_var


def coordinate_load(subscript: Value) -> memref.Load | None:
    """The load that it is, before any widening."""
    while isinstance(subscript.producer, arith.IndexCast | arith.ExtUI):
        subscript = subscript.producer.operands[0]
    return subscript.producer if isinstance(subscript.producer, memref.Load) else None


def _is_vector_access(loop: scf.For, op: memref.Load | memref.Store) -> bool:
    type = op.memref.type
    assert isinstance(type, MemRefType)
    is_contiguous = isinstance(type.layout, StridedLayout) and type.layout.strides[-1:] == (1,)
    if not op.indices or not (type.layout is None or is_contiguous):
        return False
    *outer, last = op.indices
    if any(loop.defines(value) for value in [op.memref, *outer]) or not loop.defines(last):
        return False
    load = coordinate_load(last)
    is_indirect = load is not None and load.block is loop.body and bool(load.indices)
    return is_consecutive(loop, load.indices[-1] if load and is_indirect else last)


def _same_value(first: Value, second: Value) -> bool:
    a, b = first.producer, second.producer
    are_sums = isinstance(a, arith.AddI) and isinstance(b, arith.AddI)
    return first is second or bool(are_sums and a and b and a.operands == b.operands)


def _why_not_store(loop: scf.For, store: Operation | None) -> str:
    if not isinstance(store, memref.Store):
        return "it neither ends with a store nor carries one reduction"
    if not is_kernel_loop(loop):
        return "its iterations may write to the same element"
    for op in loop.body.ops:
        if isinstance(op, memref.Load) and op.memref is store.memref:
            if not all(map(_same_value, op.indices, store.indices)):
                return "it reads what another iteration writes"
    return ""


def _why_not_reduction(loop: scf.For) -> str:
    total, accumulator = loop.yielded_uses[0].value, loop.iter_args[0]
    op = total.producer
    if len(loop.iter_args) > 1 or op is None or accumulator.users != [op] or not total.has_one_use:
        return "what it carries is not one simple reduction"
    is_subtracted = isinstance(op, arith.SubF | arith.SubI) and op.operands[1] is accumulator
    return "" if op.name in REDUCTIONS and not is_subtracted else f"it reduces with {op.name}"


def why_not_vectorizable(loop: scf.For) -> str:
    """ "" if nothing stands in the way."""
    if constant_int(loop.step) != 1 or not isinstance(loop.step.type, IndexType):
        return "it does not count indices one by one"
    store = None if loop.results else loop.body.terminator.previous_op
    reason = _why_not_reduction(loop) if loop.results else _why_not_store(loop, store)
    for op in [] if reason else loop.body.body_ops:
        if isinstance(op, memref.Load) or (isinstance(op, memref.Store) and op is store):
            if not _is_vector_access(loop, op):
                return "it has an access that is neither consecutive nor through coordinates"
        elif op.name not in _ELEMENTWISE:
            return f"it contains {op.name}"
        elif op.name in _NEED_INVARIANT_RHS and loop.defines(op.operands[1]):
            return f"the right operand of its {op.name} varies"
        for value in op.results or op.operands[:1]:
            if not isinstance(value.type, IntegerType | IndexType | FloatType):
                return f"it computes with {value.type}"
    return reason
