"""The patterns of elementwise fusion, in the order in which they are tried."""

from collections.abc import Sequence

from pyopt.dialects import affine, linalg, tensor
from pyopt.dialects.linalg.canonicalize import casts, redundant, relayout
from pyopt.ir import Operation
from pyopt.rewrite.greedy import apply_greedily, try_canonical_patterns
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.linalg import constants, expansion, fusion, operands, reshapes

_ON_GENERIC = (
    fusion.fuse_producer,
    operands.use_fill_values,
    operands.inline_constant_input,
    operands.forget_overwritten_outputs,
    operands.drop_redundant_operands,
    operands.cut_unused_cycles,
    expansion.expand_consumer,
    redundant.forward_operands,
)
_ON_STRUCTURED = (
    expansion.expand_consumer,
    redundant.erase_on_empty_buffer,
    casts.share_static_sizes,
    constants.transpose_constant,
)
_ON_EXPAND = (
    expansion.expand_producer,
    reshapes.expand_before_pad,
    reshapes.expand_before_collapse,
)


def fusion_patterns() -> OpTable[Pattern]:
    patterns: OpTable[Pattern] = OpTable()
    rows: list[tuple[type[Operation], Sequence[Pattern]]] = [
        (linalg.Generic, _ON_GENERIC),
        (linalg.Structured, _ON_STRUCTURED),
        (linalg.Relayout, [relayout.relayout_before_cast]),
        (tensor.ExpandShape, [*_ON_EXPAND, try_canonical_patterns]),
        (tensor.CollapseShape, [try_canonical_patterns]),
        (tensor.Pad, [reshapes.pad_before_collapse]),
        (tensor.Cast, [casts.cast_destination]),
        (affine.Apply, [try_canonical_patterns]),
    ]
    ordered = [(cls, pattern) for cls, row in rows for pattern in row]
    for position, (cls, pattern) in enumerate(ordered):
        patterns.add(pattern, cls, benefit=len(ordered) - position)
    return patterns


def fuse_elementwise_ops(root: Operation) -> None:
    apply_greedily(root, fusion_patterns(), top_down=True)
