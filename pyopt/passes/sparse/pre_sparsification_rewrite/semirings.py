"""Spells out, with semiring ops, what some scalar ops do where an entry is missing."""

from collections.abc import Callable, Sequence

from pyopt.dialects import arith, linalg, sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.ir import Region, Type, Value
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.builder import Builder
from pyopt.spec.effects import is_effect_free
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.scalars import zero
from pyopt.transforms.sparse.tensors import is_fresh

PATTERNS: OpTable[Pattern] = OpTable()

_CHANGED_BY_ZERO = (
    arith.AndI,
    arith.MulI,
    arith.MulF,
    arith.MinimumF,
    arith.MinSI,
    arith.MinUI,
    arith.MaximumF,
    arith.MaxSI,
    arith.MaxUI,
)


def _fill(b: Builder, region: Region, types: Sequence[Type], body: Callable[..., Value]) -> None:
    with b.saved():
        b.op(sparse_tensor.Yield, [body(*b.new_block(region, types).args)])


@PATTERNS.on(linalg.Generic)
def reduce_over_zeros(op: linalg.Generic, rw: Rewriter) -> bool:
    """x = x * a  =>  x = reduce(unary(a; absent: 0), x, starting from x) { * }, for a scalar x"""
    if len(op.ins) != 1 or len(op.results) != 1 or op.is_all_parallel or not encoding_of(op.ins[0]):
        return False
    combiner, args = op.yielded[0].producer, op.payload.args
    if not isinstance(combiner, _CHANGED_BY_ZERO) or set(combiner.operands) != set(args):
        return False
    if SparseType(op.outs[0]).dim_rank or not is_effect_free(op):
        return False
    first = rw.value(tensor.Extract, op.outs[0], [])
    type = args[0].type
    rw.at_start(op.payload)
    entry = rw.op(sparse_tensor.Unary, args[0], output=type)
    _fill(rw, entry.present_region, [type], lambda stored: stored)
    _fill(rw, entry.absent_region, [], lambda: zero(rw, type))
    reduce = rw.op(sparse_tensor.Reduce, entry.output, args[1], first)

    def combine(*pair: Value) -> Value:
        return rw.clone(combiner, dict(zip(combiner.operands, pair, strict=True))).results[0]

    _fill(rw, reduce.region_, [type, type], combine)
    rw.replace(combiner, reduce)
    return True


def _is_same_for_any_pattern(op: linalg.Generic, value: Value) -> bool:
    """Whether it comes from outside the kernel or from a dense input, or compares two such."""
    if value.block is not op.payload:
        return True
    if isinstance(value.producer, arith.CmpI | arith.CmpF):
        return all(_is_same_for_any_pattern(op, side) for side in value.producer.operands)
    return value.producer is None and not encoding_of(op.operands[value.index])


@PATTERNS.on(linalg.Generic)
def select_over_union(op: linalg.Generic, rw: Rewriter) -> bool:
    """select(c, a, b)  =>  binary(a, b) { select(c, a, b);  select(c, a, 0);  select(c, 0, b) }"""
    if len(op.results) != 1 or not any(map(encoding_of, op.operands)) or not is_effect_free(op):
        return False
    # Where both entries are missing nothing is stored, so the output must be zero there already.
    args, init = op.payload.args, op.outs[0]
    if (
        args[-1].is_used
        or not op.maps[-1].is_permutation
        or (encoding_of(init) and not is_fresh(init))
    ):
        return False
    for select in op.payload.ops:
        if not isinstance(select, arith.Select) or not set(select.operands[1:]) <= set(args):
            continue
        if _is_same_for_any_pattern(op, select.condition):
            _split_select(select, rw)
            return True
    return False


def _split_select(select: arith.Select, rw: Rewriter) -> None:
    type, condition = select.result.type, select.condition
    rw.before(select)
    nothing = zero(rw, type)
    binary = rw.op(sparse_tensor.Binary, *select.operands[1:], output=type)

    def choose(if_true: Value, if_false: Value) -> Value:
        test = condition.producer
        local = rw.clone(test).results[0] if test and test.block is select.block else condition
        return rw.value(arith.Select, local, if_true, if_false)

    _fill(rw, binary.overlap_region, [type, type], choose)
    _fill(rw, binary.left_region, [type], lambda left: choose(left, nothing))
    _fill(rw, binary.right_region, [type], lambda right: choose(nothing, right))
    rw.replace(select, binary)
