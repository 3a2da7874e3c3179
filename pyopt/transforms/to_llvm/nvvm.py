"""The nvvm ops that LLVM has no intrinsic for, as inline PTX."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pyopt.dialects import llvm, nvvm
from pyopt.dialects.llvm.builders import constant, extract_value
from pyopt.ir import IntegerType, Operation, Type, Value, i32
from pyopt.ir.dominance import Dominance
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.ptx import PTX, Numbers, guarded_ptx, register_class

PATTERNS: OpTable[ConversionPattern] = OpTable()


def _assemble(
    rw: Lowering, text: str, constraints: Sequence[str], inputs: list[Value], result: Type | None
) -> Operation:
    return rw.op(
        llvm.InlineAsm,
        inputs,
        asm_string=text,
        constraints=",".join(constraints),
        has_side_effects=True,
        asm_dialect="att",
        res=[result] if result else [],
    )


def _input_class(value: Value) -> str:
    """A constant integer is an immediate. A predicate has to be in a register."""
    is_number = isinstance(value.type, IntegerType) and value.type.width > 1
    is_known = isinstance(value.producer, llvm.Constant)
    return "n" if is_number and is_known else register_class(value.type)


@PATTERNS.on(nvvm.BarrierArrive, nvvm.MBarrierTryWaitParity)
def lower_to_ptx(op: Operation, rw: Lowering) -> bool:
    write = PTX.first_for(op)
    assert write is not None
    inputs = rw.converted_all(op.operands)
    classes = [_input_class(value) for value in op.operands]
    rw.replace(op, _assemble(rw, guarded_ptx(op, write(op)), classes, inputs, None))
    return True


@PATTERNS.on(
    nvvm.MBarrierInit, nvvm.MBarrierArriveExpectTx, nvvm.TensorLoad, nvvm.TensorStore, nvvm.Prefetch
)
def lower_predicated(op: nvvm.MBarrierInit, rw: Lowering) -> bool:
    """An intrinsic cannot have a predicate."""
    return op.predicate is not None and lower_to_ptx(op, rw)


@PATTERNS.on(nvvm.WgmmaMmaAsync)
def lower_product(op: nvvm.WgmmaMmaAsync, rw: Lowering) -> bool:
    """Each register of d is an output that is tied to an input. Scales and layouts are immediates."""
    immediates = [int(op.scale_d == "one")]
    if op.type_d != "s32":
        immediates += [1 if scale == "one" else -1 for scale in (op.scale_a, op.scale_b)]
    if op.type_a in ("f16", "bf16"):
        immediates += [int(op.layout_a == "col"), int(op.layout_b == "row")]
    numbers = [constant(rw, number, i32) for number in immediates]
    sums, *descriptors = rw.converted_all(op.operands)
    count = len(llvm.nested_types(sums.type))
    registers = [extract_value(rw, sums, position) for position in range(count)]
    m, n, k = map(op.shape.get, "mnk")
    name = f"wgmma.mma_async.sync.aligned.m{m}n{n}k{k}.{op.type_d}.{op.type_a}.{op.type_b}"
    name += ".satfinite" * (op.satfinite == "satfinite")
    names = Numbers(2 * count)
    operands, scale = f"{{{Numbers().take(count)}}}, {names.take(2)}, p", names.take(1)
    operands += "".join([", " + names.take(2, ",  ") for _ in immediates[1::2]])
    text = f"{{\n.reg .pred p;\nsetp.ne.b32 p, {scale}, 0;\n{name} {operands};\n}}\n"
    classes = ["=" + register_class(register.type) for register in registers]
    classes += [*map(str, range(count)), *map(_input_class, op.operands[1:] + numbers)]
    rw.replace(op, _assemble(rw, text, classes, registers + descriptors + numbers, sums.type))
    return True


@PATTERNS.on(nvvm.InlinePtx)
def lower_inline_ptx(op: nvvm.InlinePtx, rw: Lowering) -> bool:
    """Outputs are numbered first: the `rw` ones, then the results. Inputs follow, the tied ones last.

    Ops after it that used an `rw` operand use the new value.
    """
    changed, written = rw.converted_all(op.read_write_args), rw.types.convert_all(op.result_types)
    read = rw.converted_all(op.read_only_args + ([op.predicate] if op.predicate else []))
    outputs = [value.type for value in changed] + (written or [])
    classes = ["=" + register_class(type) for type in outputs]
    classes += map(_input_class, read)
    if written is None or "=" in classes or "" in classes:
        return False
    starts = {"rw": 0, "w": len(changed), "r": len(outputs)}
    text = re.sub(r"\{\$(rw|w|r)(\d{1,6})\}", lambda m: f"${starts[m[1]] + int(m[2])}", op.ptx_code)
    text = re.sub(r"%(?=\d)", "$", text)  # as CUDA writes operands; %tid is a register
    text = guarded_ptx(op, text, len(outputs) - len(changed))
    classes += map(str, range(len(changed)))
    results = _assemble(
        rw, text, classes, read + changed, rw.types.packed(outputs) if outputs else None
    ).results
    if len(outputs) > 1:
        results = [extract_value(rw, results[0], position) for position in range(len(outputs))]
    dominance = rw.options(Dominance)
    for old, new in zip(op.read_write_args, results, strict=False):
        if old.type is new.type:
            rw.replace_uses(old, new, lambda use: dominance.properly_dominates(op, use.op))
    rw.replace(op, results[len(changed) :])
    return True
