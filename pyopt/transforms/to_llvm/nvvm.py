"""The nvvm ops that LLVM has no intrinsic for, as inline PTX."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from pyopt.dialects import llvm, nvvm
from pyopt.dialects.llvm.builders import constant, extract_value
from pyopt.ir import Operation, Type, Value, VectorType, bit_width, f32, f64, i32
from pyopt.ir.dominance import Dominance
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.to_llvm.lowering import Lowering

PATTERNS: OpTable[ConversionPattern] = OpTable()
PTX: OpTable[Callable[[Any], str]] = OpTable()
"""The text of an op that has no results, where `$0` is its first operand."""

_SHARED = llvm.PointerType(3)
_REGISTERS = {1: "b", 8: "h", 16: "h", 32: "r", 64: "l", 128: "q"}


def register_class(type: Type) -> str:
    """LLVM's letter for the registers that hold it."""
    if isinstance(type, llvm.PointerType):
        return "r" if type is _SHARED else "l"
    if type in (f32, f64):
        return "f" if type is f32 else "d"
    if not isinstance(type, VectorType):
        return _REGISTERS.get(bit_width(type), "")
    bits = type.element_count * bit_width(type.element)
    floats = {32: "f", 64: "d"} if llvm.is_float(type.element) else {}
    return (_REGISTERS | floats).get(bits, "")


def guarded_ptx(op: Operation, text: str, first: int = 0) -> str:
    """`text` under the op's predicate, which is its last operand. The first operand is `$first`."""
    if getattr(op, "predicate", None) is None:
        return text
    return f"@${first + len(op.operands) - 1} {text}"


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


@PATTERNS.on(nvvm.BarrierArrive, nvvm.MBarrierTryWaitParity)
def lower_to_ptx(op: Operation, rw: Lowering) -> bool:
    write = PTX.first_for(op)
    assert write is not None
    classes = [register_class(type) for type in op.operand_types]
    rw.replace(
        op, _assemble(rw, guarded_ptx(op, write(op)), classes, rw.converted_all(op.operands), None)
    )
    return True


@PATTERNS.on(
    nvvm.MBarrierInit, nvvm.MBarrierArriveExpectTx, nvvm.TensorLoad, nvvm.TensorStore, nvvm.Prefetch
)
def lower_predicated(op: nvvm.MBarrierInit, rw: Lowering) -> bool:
    """An intrinsic cannot have a predicate."""
    return op.predicate is not None and lower_to_ptx(op, rw)


class _Numbers:
    """Gives `$0`, `$1` and so on, in turn."""

    def __init__(self, first: int = 0) -> None:
        self.next = first

    def take(self, count: int, separator: str = ", ") -> str:
        self.next += count
        return separator.join([f"${number}" for number in range(self.next - count, self.next)])


def _space(op: nvvm.OnBarrierObject) -> str:
    return {_SHARED: ".shared", llvm.PointerType(7): ".shared::cluster"}.get(op.addr.type, "")


@PTX.on(nvvm.BarrierArrive)
def arrive(op: nvvm.BarrierArrive) -> str:
    return "bar.arrive $0, $1;" if op.barrier_id else "bar.arrive 0, $0;"


@PTX.on(nvvm.MBarrierInit)
def initialize(op: nvvm.MBarrierInit) -> str:
    return f"mbarrier.init{_space(op)}.b64 [$0], $1;"


@PTX.on(nvvm.MBarrierArriveExpectTx)
def expect_bytes(op: nvvm.MBarrierArriveExpectTx) -> str:
    order = "relaxed" if op.relaxed else "release"
    scope = f".{order}.{op.scope}" if op.relaxed or op.scope != "cta" else ""
    return f"mbarrier.arrive.expect_tx{scope}{_space(op)}.b64 _, [$0], $1;"


@PTX.on(nvvm.MBarrierTryWaitParity)
def wait_for_phase(op: nvvm.MBarrierTryWaitParity) -> str:
    attempt = f"mbarrier.try_wait.parity{_space(op)}.b64 P1, [$0], $1, $2;"
    loop = ["LAB_WAIT:", attempt, "@P1 bra.uni DONE;", "bra.uni     LAB_WAIT;", "DONE:"]
    return "{\n\t" + " \n\t".join([".reg .pred       P1;", *loop, "}"])


@PTX.on(nvvm.Prefetch)
def prefetch(op: nvvm.Prefetch) -> str:
    if op.tensormap:
        return f"prefetch{'.param' * op.in_param_space}.tensormap [$0];"
    space = {llvm.PointerType(1): ".global", llvm.PointerType(5): ".local"}.get(op.addr.type, "")
    priority = f"::{op.evict_priority}" if op.evict_priority else ""
    return f"prefetch{'u' * op.uniform}{space}.{op.cache_level}{priority} [$0];"


_MODES = {"tile": "", "im2col_w": ".im2col::w", "im2col_w_128": ".im2col::w::128"}
_MODES |= {
    "im2col": ".im2col",
    "tile_gather4": ".tile::gather4",
    "tile_scatter4": ".tile::scatter4",
}


def _rank(op: nvvm.TensorLoad | nvvm.TensorStore) -> int:
    """A gather or scatter names a column and four rows."""
    return 2 if op.mode.startswith("tile_") else len(op.coordinates)


@PTX.on(nvvm.TensorLoad)
def load_tile(op: nvvm.TensorLoad) -> str:
    target = "cta" if op.is_cta_only else "cluster"
    name = f"cp.async.bulk.tensor.{_rank(op)}d.shared::{target}.global.mbarrier::complete_tx::bytes"
    name += _MODES[op.mode] + ".multicast::cluster" * bool(op.multicast_mask)
    name += f".cta_group::{op.group[-1]}" if op.group else ""
    name += ".L2::cache_hint" * bool(op.l2_cache_hint)
    numbers = _Numbers(2)
    text = f"{name} [$0], [$1, {{{numbers.take(len(op.coordinates), ',')}}} ], [{numbers.take(1)}]"
    if op.im2col_offsets:
        text += f",{{{numbers.take(len(op.im2col_offsets), ',')}}}"
    extras = numbers.take(bool(op.multicast_mask) + bool(op.l2_cache_hint))
    return f"{text}, {extras};" if extras else text + ";"


@PTX.on(nvvm.TensorStore)
def store_tile(op: nvvm.TensorStore) -> str:
    mode = ".im2col_no_offs" if op.mode == "im2col" else _MODES[op.mode]
    name = f"cp.async.bulk.tensor.{_rank(op)}d.global.shared::cta{mode}.bulk_group"
    numbers = _Numbers(2)
    text = f"[$0, {{{numbers.take(len(op.coordinates))}}} ], [$1]"
    return (
        f"{name}.L2::cache_hint {text}, {numbers.take(1)};"
        if op.l2_cache_hint
        else f"{name} {text};"
    )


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
    names = _Numbers(2 * count)
    operands, scale = f"{{{_Numbers().take(count)}}}, {names.take(2)}, p", names.take(1)
    operands += "".join([", " + names.take(2, ",  ") for _ in immediates[1::2]])
    text = f"{{\n.reg .pred p;\nsetp.ne.b32 p, {scale}, 0;\n{name} {operands};\n}}\n"
    classes = ["=" + register_class(register.type) for register in registers]
    classes += [*map(str, range(count)), "l", "l", *"n" * len(numbers)]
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
    classes += [register_class(value.type) for value in read]
    if written is None or "=" in classes or "" in classes:
        return False
    starts = {"rw": 0, "w": len(changed), "r": len(outputs)}
    text = re.sub(r"\{\$(rw|w|r)(\d{1,6})\}", lambda m: f"${starts[m[1]] + int(m[2])}", op.ptx_code)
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
