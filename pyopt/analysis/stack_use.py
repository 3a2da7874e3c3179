"""How much stack `memref.alloca` takes. Lowered code gives it back only at the end of a function
or of a `memref.alloca_scope`, so in a loop each iteration takes more."""

from pyopt.analysis.cycles import Cycles
from pyopt.dialects import memref
from pyopt.dialects.dlti.layout import index_width
from pyopt.ir import ComplexType, MemRefType, Operation, Type, VectorType, bit_width, index
from pyopt.spec.functions import FunctionLike
from pyopt.spec.interfaces import Loop, RegionBranch

MAX_BYTES_OVER_ITERATIONS = 1 << 20


def element_bits(type: Type, op: Operation) -> int:
    """With padding, under the data layout at `op`. 0 if it is not known."""
    if isinstance(type, VectorType) and not type.is_scalable:
        *outer, last = type.shape or (1,)
        rows = type.element_count // last if outer else 1
        return rows * (1 << (last - 1).bit_length()) * -(-element_bits(type.element, op) // 8) * 8
    if isinstance(type, ComplexType):
        return 2 * element_bits(type.element, op)
    if isinstance(type, MemRefType):
        return (3 + 2 * type.rank) * index_width(op)
    return index_width(op) if type is index else bit_width(type)


def _repetitions(op: Operation, cycles: Cycles) -> int | None:
    """How often it may run before the stack is given back, if that is known."""
    count = 1
    while op.block is not None and (owner := op.parent) is not None:
        if op.block in cycles:
            return None
        if isinstance(owner, FunctionLike | memref.AllocaScope):
            break
        trips = owner.trip_count if isinstance(owner, Loop) else 1
        if trips is None or not isinstance(owner, RegionBranch):
            return None
        op, count = owner, count * trips
    return count


def may_overflow_if_inlined(call: Operation, callee: FunctionLike, around_call: Cycles) -> bool:
    """Whether the stack that each call now gives back could pile up beyond the limit."""
    allocas = [op for op in callee.find_all(memref.Alloca) if not op.enclosing(memref.AllocaScope)]
    cycles = Cycles()
    calls = _repetitions(call, around_call) if allocas else 1
    if calls is None:
        return True
    total = 0
    for alloca in allocas if calls > 1 else []:
        type, times = alloca.type, _repetitions(alloca, cycles)
        bits = element_bits(type.element, alloca)
        if times is None or not (bits and type.is_static):
            return True
        total += bits * type.element_count * times * calls
    return total > 8 * MAX_BYTES_OVER_ITERATIONS
