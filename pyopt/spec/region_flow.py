"""Verifies the values that flow along a RegionBranch's edges, once for each combination of types."""

from __future__ import annotations

from typing import Any, Final, cast

from pyopt.ir.core import Operation, Value
from pyopt.spec.declaration import Signature, declaration_of
from pyopt.spec.fields import OPERAND, SEGMENT_SIZES

_SEPARATOR: Final = object()


def _then_types(signature: Signature, values: list[Value]) -> Signature:
    for value in values:
        signature = signature.then(value.type)
    return signature.then(_SEPARATOR)


def verify_flow(op: Operation) -> None:
    declared = declaration_of(op.info)
    signature = declared.flow_signatures
    if declared.operand_segments:
        signature = signature.then(op.attrs[SEGMENT_SIZES[OPERAND]])
    signature = _then_types(_then_types(signature, op.operands), op.results)
    for region in op.regions:
        if region.blocks:
            signature = _then_types(signature, region.blocks[0].args)
        for block in region.blocks:
            last = block.last_op
            if last is not None and not last.successors:
                signature = _then_types(signature.then(last.info), last.operands)
        signature = signature.then(declared)
    if not signature.verified:
        cast("Any", op).verify_edges()
        signature.verified = True
