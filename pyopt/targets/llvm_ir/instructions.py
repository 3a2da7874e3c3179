"""The text of each instruction."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.ir import Operation, Type, Value, i32, with_element
from pyopt.targets.llvm_ir.constants import scalar
from pyopt.targets.llvm_ir.function import INSTRUCTIONS, FunctionWriter
from pyopt.targets.llvm_ir.instruction_flags import address_flags, flags
from pyopt.targets.llvm_ir.spelling import string

translates = INSTRUCTIONS.on
CONTINUED = "\n" + " " * 10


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
    return f"{opcode} {w.typed(op.arg)} to {w.types(op.res.type)}{_dereferenceable(op, w)}"


def _dereferenceable(op: Operation, w: FunctionWriter) -> str:
    known = op.attrs.get("dereferenceable")
    if not isinstance(known, llvm.Dereferenceable):
        return ""
    size = w.module.metadata.node(f"i64 {known.get('bytes')}")
    return f", !dereferenceable{'_or_null' if known.get('mayBeNull') else ''} {size}"


@translates(llvm.MemberAccess)
def member(op: llvm.MemberAccess, w: FunctionWriter) -> str:
    return f"{op.info.short_name} {w.all_typed(op.operands)}, {', '.join(map(str, op.position))}"


@translates(llvm.ShuffleVector)
def shuffle(op: llvm.ShuffleVector, w: FunctionWriter) -> str:
    lanes = [f"i32 {'poison' if lane < 0 else lane}" for lane in op.mask]
    uniform = {"i32 0": "zeroinitializer", "i32 poison": "poison"}
    mask = uniform.get(lanes[0]) if len(set(lanes)) == 1 else None
    type = w.types(with_element(op.res.type, i32))
    return (
        f"shufflevector {w.all_typed(op.operands)}, {type} {mask or '<' + ', '.join(lanes) + '>'}"
    )


def _align(op: Operation, w: FunctionWriter, type: Type) -> str:
    """What the op asks for, or else what the data layout gives `type`, if that is known."""
    alignment, layout = getattr(op, "alignment", None), w.module.layout
    if not alignment and layout:
        is_atomic = isinstance(op, (llvm.AtomicRMW, llvm.CmpXchg))
        alignment = (
            layout.size(type) if is_atomic else layout.alignment(type, isinstance(op, llvm.Alloca))
        )
    return f", align {alignment}" if alignment else ""


@translates(llvm.Alloca)
def alloca(op: llvm.Alloca, w: FunctionWriter) -> str:
    space = op.res.type.space if isinstance(op.res.type, llvm.PointerType) else 0
    slot, count = "inalloca " * op.inalloca + w.types(op.elem_type), w.typed(op.array_size)
    slot += "" if count == "i32 1" else ", " + count
    return f"alloca {slot}{_align(op, w, op.elem_type)}{f', addrspace({space})' if space else ''}"


@translates(llvm.GetElementPtr)
def address(op: llvm.GetElementPtr, w: FunctionWriter) -> str:
    indices = [w.typed(item) if isinstance(item, Value) else f"i32 {item}" for item in op.indices]
    words = address_flags(op.no_wrap_flags)
    return f"getelementptr{words} {', '.join([w.types(op.elem_type), w.typed(op.base), *indices])}"


def _ordering(scope: str | None, *orderings: str) -> str:
    return f"{f' syncscope({string(scope)})' if scope else ''} {' '.join(orderings)}"


@translates(llvm.Load, llvm.Store)
def access(op: llvm.Load | llvm.Store, w: FunctionWriter) -> str:
    atomic = op.ordering != "not_atomic"
    text = f"{op.info.short_name}{' atomic' * atomic}{' volatile' * op.volatile} "
    text += "".join([w.types(result.type) + ", " for result in op.results])
    text += w.all_typed(op.operands) + _ordering(op.syncscope, op.ordering) * atomic
    text += _align(op, w, (op.results or op.operands)[0].type)
    if op.nontemporal:
        text += f", !nontemporal {w.module.metadata.node('i32 1')}"
    for key, name in ("invariant", "invariant.load"), ("invariantGroup", "invariant.group"):
        if key in op.attrs:
            text += f", !{name} {w.module.metadata.node()}"
    return text + _dereferenceable(op, w)


@translates(llvm.AtomicRMW)
def atomic_update(op: llvm.AtomicRMW, w: FunctionWriter) -> str:
    what = f"{'volatile ' * op.volatile}{op.bin_op.lstrip('_')} {w.all_typed(op.operands)}"
    return f"atomicrmw {what}{_ordering(op.syncscope, op.ordering)}{_align(op, w, op.res.type)}"


@translates(llvm.CmpXchg)
def compare_and_swap(op: llvm.CmpXchg, w: FunctionWriter) -> str:
    what = f"{'weak ' * op.weak}{'volatile ' * op.volatile}{w.all_typed(op.operands)}"
    ordering = _ordering(op.syncscope, op.success_ordering, op.failure_ordering)
    return f"cmpxchg {what}{ordering}{_align(op, w, op.operands[-1].type)}"


@translates(llvm.Fence)
def fence(op: llvm.Fence, w: FunctionWriter) -> str:
    return "fence" + _ordering(op.syncscope, op.ordering)


@translates(llvm.VaArg)
def variadic_argument(op: llvm.VaArg, w: FunctionWriter) -> str:
    return f"va_arg {w.typed(op.arg)}, {w.types(op.res.type)}"


@translates(llvm.LandingPad)
def landing_pad(op: llvm.LandingPad, w: FunctionWriter) -> str:
    clauses = "".join([f"{CONTINUED}{llvm.clause_kind(v.type)} {w.typed(v)}" for v in op.operands])
    return f"landingpad {w.types(op.res.type)}{(CONTINUED + 'cleanup') * op.cleanup}{clauses}"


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
        text += ", !prof " + w.module.metadata.node('!"branch_weights"' + listed)
    annotation = op.attrs.get("loop_annotation")
    if isinstance(annotation, llvm.LoopAnnotation):
        text += ", !llvm.loop " + w.module.metadata.loop(annotation)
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
        label = w.target(op, position)
        if targets.setdefault(scalar(value, type), label) != label:
            raise op.error(f"has two cases for {value}")
    cases = "".join([f"\n    {w.types(type)} {value}, {label}" for value, label in targets.items()])
    return f"switch {w.typed(op.flag)}, {w.target(op, 0)} [{cases}\n  ]{_branch_hints(op, w)}"
