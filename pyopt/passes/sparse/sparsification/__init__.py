from typing import Annotated, Literal

from pyopt.dialects import linalg, scf
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.ir import Operation
from pyopt.ir.reports import remark_missed, remark_passed
from pyopt.passes.registry import define_pass
from pyopt.passes.sparse.sparsification.debug_ops import DebugEmitter
from pyopt.passes.sparse.sparsification.emitter import ScfEmitter
from pyopt.passes.sparse.sparsification.iterator_ops import IteratorEmitter, why_not_iterators
from pyopt.passes.sparse.sparsification.kernel import Kernel
from pyopt.passes.sparse.sparsification.obstacles import NoRemedy, Obstacle
from pyopt.rewrite.greedy import apply_greedily, try_canonical_patterns
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.tensors import SEMIRING_OPS, SORTED, has_sparse_values

Parallelization = Annotated[
    Literal[
        "none",
        "dense-outer-loop",
        "any-storage-outer-loop",
        "dense-any-loop",
        "any-storage-any-loop",
    ],
    "The loops that become scf.parallel: outermost or any, over dense levels or any",
]
EmitStrategy = Annotated[
    Literal["functional", "sparse-iterator", "debug-interface"],
    "Emit scf loops, sparse_tensor.iterate ops, or placeholder ops for reading",
]

_EMITTERS = {
    "functional": ScfEmitter,
    "sparse-iterator": IteratorEmitter,
    "debug-interface": DebugEmitter,
}


@define_pass(on="builtin.module", title="SparsificationPass", separable=True)
def sparsification(
    module: Operation,
    *,
    parallelization_strategy: Parallelization = "none",
    sparse_emit_strategy: EmitStrategy = "functional",
    enable_runtime_library: Annotated[bool, "Has no effect here, as in mlir-opt"] = True,
) -> None:
    """Turn each linalg.generic on sparse tensors into loops that visit only the stored entries.

    Run --sparse-reinterpret-map first, which orders the loops. A kernel that cannot be sparsified
    as it stands has an operand sorted or made dense, and a remark says why.

        linalg.generic ins(%a: #Sparse, %b) outs(%x) { x + a * b }
        =>
        scf.for %p = %first to %end step %c1 {
          %i = memref.load %coordinates[%p]
          ... x[%i] += values[%p] * b[%i]
    """

    def sparsify(op: linalg.Generic, rw: Rewriter) -> bool:
        if not _is_ready(op):
            return False
        try:
            kernel = Kernel(op)
        except Obstacle as obstacle:
            _remove(obstacle, op, rw)
            return True
        emitter = _EMITTERS[sparse_emit_strategy]
        if emitter is IteratorEmitter and (reason := why_not_iterators(kernel)):
            remark_missed(op, f"emitted as scf loops, not with iterators: {reason}")
            emitter = ScfEmitter
        rw.replace(op, emitter(rw, kernel, parallelization_strategy).emit())
        remark_passed(op, "sparsified")
        return True

    patterns: OpTable[Pattern] = OpTable()
    patterns.add(sparsify, linalg.Generic)
    patterns.add(try_canonical_patterns, scf.For)
    apply_greedily(module, patterns)
    for op in module.find_all(linalg.Generic):
        if has_sparse_values(op):
            remark_missed(op, "not sparsified: run --sparse-reinterpret-map first")


def _is_ready(op: linalg.Generic) -> bool:
    if not op.is_on_tensors:
        return False
    if not has_sparse_values(op):
        return any(isinstance(inner, SEMIRING_OPS) for inner in op.payload.ops)
    if len(op.outs) != 1:
        return True
    types = [SparseType(value) for value in op.operands if encoding_of(value)]
    if any(type.dim_to_lvl.symbol_count for type in types):
        raise op.error("cannot be sparsified: the map of an operand's encoding has symbols")
    return SORTED in op.attrs and all(type.is_identity for type in types)


def _remove(obstacle: Obstacle, op: linalg.Generic, rw: Rewriter) -> None:
    try:
        done = obstacle.remedy(op, rw)
    except NoRemedy:
        error = op.error(f"cannot be sparsified: {obstacle}")
        raise error.hint("a dense loop would lose which entries its semiring ops see") from None
    remark_missed(op, f"{done}, because {obstacle}")
