"""Verifies the values that flow along a RegionBranch's edges, once for each combination of types."""

from __future__ import annotations

from typing import Any, cast

from pyopt.ir.core import Operation
from pyopt.spec.declaration import declaration_of
from pyopt.spec.fields import OPERAND, SEGMENT_SIZES


def verify_flow(op: Operation) -> None:
    declared = declaration_of(op.info)
    node = declared.flow_signatures
    if declared.operand_segments:
        node = node.then(op.attrs[SEGMENT_SIZES[OPERAND]])
    node = node.then_types(op.operands).then_types(op.results)
    for region in op.regions:
        if region.blocks:
            node = node.then_types(region.blocks[0].args)
        for block in region.blocks:
            last = block.last_op
            if last is not None and not last.successors:
                node = node.then(last.info).then_types(last.operands)
        node = node.then(declared)
    signature = node.signature()
    if not signature.verified:
        cast("Any", op).verify_edges()
        signature.verified = True
