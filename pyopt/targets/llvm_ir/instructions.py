"""The text of each instruction."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.ir import Operation, Value, VectorType
from pyopt.targets.llvm_ir.annotations import loop_properties
from pyopt.targets.llvm_ir.constants import scalar
from pyopt.targets.llvm_ir.function import INSTRUCTIONS, FunctionWriter
from pyopt.targets.llvm_ir.spelling import string

translates = INSTRUCTIONS.on

_FLAG_WORDS = {"isExact": "exact", "isDisjoint": "disjoint", "nonNeg": "nneg"}


def flags(op: Operation) -> str:
    """Its fast-math, overflow and other flags, each after a space."""
    words = ""
    for key, attr in op.attrs.items():
        if isinstance(attr, llvm.FastMath) and key == "fastmathFlags":
            words += " " + attr.value
        elif key == "overflowFlags":
            words += " " + llvm.OVERFLOW_FLAGS.unwrap(attr)
        elif key in _FLAG_WORDS:
            words += " " + _FLAG_WORDS[key]
    return words.replace(" none", "").replace(",", "")


def _opcode(op: Operation) -> str:
    return op.info.short_name + flags(op)


@translates(llvm.IntBinary, llvm.FloatBinary)
def binary(op: Operation, w: FunctionWriter) -> str:
    return f"{_opcode(op)} {w.typed(op.operands[0])}, {w.names[op.operands[1]]}"


@translates(llvm.ICmp, llvm.FCmp)
def compare(op: llvm.ICmp, w: FunctionWriter) -> str:
    return f"{_opcode(op)} {op.predicate.lstrip('_')} {w.typed(op.lhs)}, {w.names[op.rhs]}"


@translates(llvm.FNeg, llvm.Freeze, llvm.ExtractElement, llvm.InsertElement, llvm.Resume)
def plain(op: Operation, w: FunctionWriter) -> str:
    return f"{_opcode(op)} {w.all_typed(op.operands)}"


@translates(llvm.Select)
def select(op: llvm.Select, w: FunctionWriter) -> str:
    is_float = llvm.is_float(llvm.flattened(op.res.type)[1])
    return f"select{flags(op) * is_float} {w.all_typed(op.operands)}"


@translates(llvm.CastOp)
def cast(op: llvm.CastOp, w: FunctionWriter) -> str:
    opcode = "bitcast" if op.arg.type is op.res.type else _opcode(op)
    return f"{opcode} {w.typed(op.arg)} to {w.types(op.res.type)}"


@translates(llvm.MemberAccess)
def member(op: llvm.MemberAccess, w: FunctionWriter) -> str:
    return f"{op.info.short_name} {w.all_typed(op.operands)}, {', '.join(map(str, op.position))}"


@translates(llvm.ShuffleVector)
def shuffle(op: llvm.ShuffleVector, w: FunctionWriter) -> str:
    lanes = ", ".join([f"i32 {'poison' if lane < 0 else lane}" for lane in op.mask])
    scalable = isinstance(op.res.type, VectorType) and op.res.type.is_scalable
    mask = f"<vscale x {len(op.mask)} x i32> zeroinitializer"
    mask = mask if scalable else f"<{len(op.mask)} x i32> <{lanes}>"
    return f"shufflevector {w.all_typed(op.operands)}, {mask}"


def _align(alignment: int | None) -> str:
    return f", align {alignment}" if alignment else ""


@translates(llvm.Alloca)
def alloca(op: llvm.Alloca, w: FunctionWriter) -> str:
    space = op.res.type.space if isinstance(op.res.type, llvm.PointerType) else 0
    slot = f"{'inalloca ' * op.inalloca}{w.types(op.elem_type)}, {w.typed(op.array_size)}"
    return f"alloca {slot}{_align(op.alignment)}{f', addrspace({space})' if space else ''}"


@translates(llvm.GetElementPtr)
def address(op: llvm.GetElementPtr, w: FunctionWriter) -> str:
    indices = [w.typed(item) if isinstance(item, Value) else f"i32 {item}" for item in op.indices]
    words = (" " + op.no_wrap_flags.replace("|", " ")).replace(" none", "")
    return f"getelementptr{words} {', '.join([w.types(op.elem_type), w.typed(op.base), *indices])}"


def _ordering(scope: str | None, *orderings: str) -> str:
    return f"{f' syncscope({string(scope)})' if scope else ''} {' '.join(orderings)}"


@translates(llvm.Load, llvm.Store)
def access(op: llvm.Load | llvm.Store, w: FunctionWriter) -> str:
    atomic = op.ordering != "not_atomic"
    text = f"{op.info.short_name}{' atomic' * atomic}{' volatile' * op.volatile} "
    text += "".join([w.types(result.type) + ", " for result in op.results])
    text += w.all_typed(op.operands) + _ordering(op.syncscope, op.ordering) * atomic
    text += _align(op.alignment)
    if op.nontemporal:
        text += f", !nontemporal {w.module.metadata('i32 1')}"
    for key, name in ("invariant", "invariant.load"), ("invariantGroup", "invariant.group"):
        if key in op.attrs:
            text += f", !{name} {w.module.metadata('')}"
    return text


@translates(llvm.AtomicRMW)
def atomic_update(op: llvm.AtomicRMW, w: FunctionWriter) -> str:
    what = f"{'volatile ' * op.volatile}{op.bin_op.lstrip('_')} {w.all_typed(op.operands)}"
    return f"atomicrmw {what}{_ordering(op.syncscope, op.ordering)}{_align(op.alignment)}"


@translates(llvm.CmpXchg)
def compare_and_swap(op: llvm.CmpXchg, w: FunctionWriter) -> str:
    what = f"{'weak ' * op.weak}{'volatile ' * op.volatile}{w.all_typed(op.operands)}"
    ordering = _ordering(op.syncscope, op.success_ordering, op.failure_ordering)
    return f"cmpxchg {what}{ordering}{_align(op.alignment)}"


@translates(llvm.Fence)
def fence(op: llvm.Fence, w: FunctionWriter) -> str:
    return "fence" + _ordering(op.syncscope, op.ordering)


@translates(llvm.VaArg)
def variadic_argument(op: llvm.VaArg, w: FunctionWriter) -> str:
    return f"va_arg {w.typed(op.arg)}, {w.types(op.res.type)}"


@translates(llvm.LandingPad)
def landing_pad(op: llvm.LandingPad, w: FunctionWriter) -> str:
    kinds = ["filter" if isinstance(v.type, llvm.ArrayType) else "catch" for v in op.operands]
    clauses = "".join([f" {kind} {w.typed(v)}" for kind, v in zip(kinds, op.operands, strict=True)])
    return f"landingpad {w.types(op.res.type)}{' cleanup' * op.cleanup}{clauses}"


@translates(llvm.Return)
def return_(op: llvm.Return, w: FunctionWriter) -> str:
    return f"ret {w.all_typed(op.operands) or 'void'}"


@translates(llvm.Unreachable)
def unreachable(op: Operation, w: FunctionWriter) -> str:
    return "unreachable"


def _branch_hints(op: Operation, w: FunctionWriter) -> str:
    text = ""
    weights = getattr(op, "branch_weights", None)
    if weights:
        listed = "".join([f", i32 {weight}" for weight in weights])
        text += ", !prof " + w.module.metadata('!"branch_weights"' + listed)
    annotation = op.attrs.get("loop_annotation")
    if isinstance(annotation, llvm.LoopAnnotation):
        nodes = [w.module.metadata(node) for node in loop_properties(annotation)]
        text += ", !llvm.loop " + w.module.loop_metadata(nodes)
    return text


@translates(llvm.Br)
def jump(op: llvm.Br, w: FunctionWriter) -> str:
    return f"br {w.target(op, 0)}{_branch_hints(op, w)}"


@translates(llvm.CondBr)
def conditional_jump(op: llvm.CondBr, w: FunctionWriter) -> str:
    return f"br {w.typed(op.condition)}, {w.target(op, 0)}, {w.target(op, 1)}{_branch_hints(op, w)}"


@translates(llvm.Switch)
def switch(op: llvm.Switch, w: FunctionWriter) -> str:
    type = op.flag.type
    targets: dict[str, str] = {}
    for position, (value, _) in enumerate(op.cases, 1):
        if targets.setdefault(scalar(value, type), w.target(op, position)) != w.target(
            op, position
        ):
            raise op.error(f"has two cases for {value}")
    cases = "".join([f"\n    {w.types(type)} {value}, {label}" for value, label in targets.items()])
    return f"switch {w.typed(op.flag)}, {w.target(op, 0)} [{cases}\n  ]{_branch_hints(op, w)}"
