from pyopt.dialects import bufferization, func, sparse_tensor, tensor
from pyopt.dialects.sparse_tensor import encoding_of
from pyopt.ir import Operation, Use, Value
from pyopt.passes.registry import define_pass
from pyopt.rewrite.greedy import apply_greedily
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.storage.staging import stage

PATTERNS: OpTable[Pattern] = OpTable()
PATTERNS.add(stage, sparse_tensor.Convert, sparse_tensor.Concatenate)
_NEVER_INSERT = (
    *(func.Return, func.Call, func.CallIndirect, sparse_tensor.Out, sparse_tensor.Print),
    *(sparse_tensor.Convert, sparse_tensor.Concatenate, sparse_tensor.NumberOfEntries),
    *(sparse_tensor.Positions, sparse_tensor.Coordinates, sparse_tensor.Values),
    *(sparse_tensor.CoordinatesBuffer, tensor.Dim),
    *(sparse_tensor.Lvl, sparse_tensor.Disassemble, bufferization.DeallocTensor),
)


def _stays_empty(new: Value) -> bool:
    return all(map(_only_reads, new.uses))


def _only_reads(use: Use) -> bool:
    if isinstance(use.op, sparse_tensor.ReinterpretMap):
        return _stays_empty(use.op.dest)
    is_visited = isinstance(use.op, sparse_tensor.Foreach) and not use.index
    return is_visited or isinstance(use.op, _NEVER_INSERT)


@PATTERNS.on(bufferization.AllocTensor)
def finish_empty_tensor(op: bufferization.AllocTensor, rw: Rewriter) -> bool:
    """return alloc_tensor()  =>  return load(alloc_tensor()) hasInserts, which sets its positions."""
    if not (encoding_of(op.result) and _stays_empty(op.result)):
        return False
    rw.after(op)
    load = rw.op(sparse_tensor.Load, op.result, has_inserts=True)
    rw.replace_uses(op.result, load.result, lambda use: use.op is not load)
    return True


@define_pass(on="func.func", title="StageSparseOperations")
def stage_sparse_ops(function: Operation) -> None:
    """Split conversions and concatenations that need a sort into steps that do not.

    The entries are gathered in an unordered list of coordinates, which is sorted and then converted.
    A new tensor that is used without any insertion is marked as finished.

        %r = convert %a : #CSR to #CSC    =>    %0 = convert %a : #CSR to #UnorderedCOO
                                                %1 = reorder_coo hybrid_quick_sort %0
                                                %r = convert %1 : #COO to #CSC
    """
    apply_greedily(function, PATTERNS)
