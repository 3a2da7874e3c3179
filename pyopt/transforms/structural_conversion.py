"""Carries a change of types through functions, calls, loops and branches."""

from __future__ import annotations

from itertools import islice

from pyopt.dialects import cf, func, scf
from pyopt.ir import DenseArrayAttr, FunctionType, Operation, Region, i32
from pyopt.rewrite.conversion import Conversion, ConversionPattern, Target, TypeConverter
from pyopt.spec.op_table import OpTable

STRUCTURAL: OpTable[ConversionPattern] = OpTable()
_FORWARDERS = (
    *(func.Call, func.Return, cf.Br, cf.CondBr),
    *(scf.For, scf.If, scf.While, scf.IndexSwitch, scf.ExecuteRegion, scf.Yield, scf.Condition),
)
_LOSE_ATTRIBUTES = (func.Call, func.Return, scf.While, scf.Yield)
"""As they do in mlir-opt."""
_SEGMENTS = "operandSegmentSizes"


def require_converted_structure(target: Target, converter: TypeConverter) -> None:
    def has_legal_signature(function: func.Func) -> bool:
        return converter.is_legal([*function.input_types, *function.output_types])

    def has_legal_types(op: Operation) -> bool:
        return converter.has_legal_types(op) and has_legal_blocks(op)

    def has_legal_blocks(op: Operation) -> bool:
        blocks = [block for region in op.regions for block in region.blocks]
        return all(converter.is_legal(block.arg_types) for block in blocks)

    target.legal_if(lambda op: has_legal_signature(op) and has_legal_blocks(op), func.Func)
    target.legal_if(has_legal_types, *_FORWARDERS)


@STRUCTURAL.on(func.Func)
def convert_function(op: func.Func, rw: Conversion) -> bool:
    """func @f(%a: A) -> A  =>  func @f(%b: B, %c: C) -> (B, C)"""
    sides = []
    for types, attrs in (op.input_types, op.input_attrs), (op.output_types, op.output_attrs):
        groups = [rw.converter.expand(type) or [] for type in types]
        pairs = zip(groups, attrs, strict=True)
        sides.append([(type, own) for group, own in pairs for type in group])
    inputs, outputs = sides
    op.set_input_attrs([own for _, own in inputs])
    op.set_output_attrs([own for _, own in outputs])
    signature = FunctionType.get([type for type, _ in inputs], [type for type, _ in outputs])
    rw.convert_region(op.body)
    rw.update(op, function_type=signature)
    return True


@STRUCTURAL.on(*_FORWARDERS)
def convert_forwarder(op: Operation, rw: Conversion) -> bool:
    """The same op, with each operand, result and block argument replaced by what it becomes."""
    operands = [rw.expanded(value) for value in op.operands]
    results = [rw.converter.expand(type) or [] for type in op.result_types]
    is_rebuilt = isinstance(op, _LOSE_ATTRIBUTES)
    attrs = {key: attr for key, attr in op.attrs.items() if not is_rebuilt or key == "callee"}
    segments = attrs.get(_SEGMENTS)
    if isinstance(segments, DenseArrayAttr):
        counts = map(len, operands)
        sizes = [sum(islice(counts, int(size))) for size in segments.values]
        attrs[_SEGMENTS] = DenseArrayAttr.get(sizes, i32)
    new = rw.generic(
        op.info,
        [value for group in operands for value in group],
        [type for group in results for type in group],
        attrs,
        [Region() for _ in op.regions],
        op.successors,
    )
    for old, region in zip(op.regions, new.regions, strict=True):
        rw.inline_region(old, region)
        rw.convert_region(region)
    values = iter(new.results)
    rw.replace_groups(op, [list(islice(values, len(group))) for group in results])
    return True
