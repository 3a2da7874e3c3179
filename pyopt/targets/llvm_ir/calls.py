"""Calls of functions, intrinsics and assembly."""

from __future__ import annotations

from collections.abc import Sequence

from pyopt.dialects import llvm
from pyopt.ir import Attribute, FloatAttr, IntegerAttr, Operation, Type, Value
from pyopt.targets.llvm_ir.annotations import (
    calling_convention,
    function_attributes,
    parameter_attributes,
)
from pyopt.targets.llvm_ir.constants import scalar
from pyopt.targets.llvm_ir.function import FunctionWriter
from pyopt.targets.llvm_ir.instruction_flags import flags
from pyopt.targets.llvm_ir.instructions import CONTINUED, translates
from pyopt.targets.llvm_ir.intrinsics import function_attributes_of, signature
from pyopt.targets.llvm_ir.spelling import identifier, mangled, string

Argument = tuple[Type, str]
"""A type, and the text that follows it."""

_RENAMED = {"vastart": "va_start", "vaend": "va_end", "vacopy": "va_copy"}
_METADATA = llvm.MetadataType()


def _result_type(op: Operation) -> Type:
    return op.results[0].type if op.results else llvm.void


def _fast_math(op: Operation) -> str:
    """LLVM takes these flags only on a call that returns floats."""
    type = _result_type(op)
    if isinstance(type, llvm.StructType) and len(set(type.fields)) == 1 and not type.identifier:
        type = type.fields[0]
    return flags(op) * llvm.is_float(llvm.flattened(type)[1])


def _arguments(op: Operation, w: FunctionWriter, values: Sequence[Value]) -> list[Argument]:
    return [
        (value.type, parameter_attributes(op, "arg_attrs", position, w.types) + w.names[value])
        for position, value in enumerate(values)
    ]


def _listed(w: FunctionWriter, arguments: Sequence[Argument]) -> str:
    return f"({', '.join([f'{w.types(type)} {text}' for type, text in arguments])})"


def _bundles(op: llvm.Bundled, w: FunctionWriter) -> str:
    bundles = [f"{string(tag)}({w.all_typed(values)})" for tag, values in op.bundles]
    return f" [ {', '.join(bundles)} ]" if bundles else ""


def _function_call(op: llvm.FunctionCall, w: FunctionWriter) -> str:
    callee = w.names[op.operands[0]] if op.callee is None else identifier("@", op.callee)
    returned = parameter_attributes(op, "res_attrs", 0, w.types)
    type = w.types(op.var_callee_type or _result_type(op))
    arguments = _listed(w, _arguments(op, w, op.call_operands))
    trailing = w.module.call_attributes(function_attributes(op)) + _bundles(op, w)
    return f"{calling_convention(op.cconv)}{returned}{type} {callee}{arguments}{trailing}"


def _tail(kind: str) -> str:
    return "" if kind == "none" else kind + " "


@translates(llvm.Call)
def call(op: llvm.Call, w: FunctionWriter) -> str:
    return f"{_tail(op.tail_call_kind)}call{_fast_math(op)} {_function_call(op, w)}"


@translates(llvm.Invoke)
def invoke(op: llvm.Invoke, w: FunctionWriter) -> str:
    return f"invoke {_function_call(op, w)}{CONTINUED}to {w.target(op, 0)} unwind {w.target(op, 1)}"


@translates(llvm.InlineAsm)
def assembly(op: llvm.InlineAsm, w: FunctionWriter) -> str:
    words = " sideeffect" * op.has_side_effects + " alignstack" * op.is_align_stack
    words += " inteldialect" * (op.asm_dialect == "intel")
    arguments = _arguments(op, w, op.operands)
    for position, attrs in enumerate((op.operand_attrs or [])[: len(arguments)]):
        pointee = getattr(attrs, "entries", {}).get("elementtype")
        if isinstance(pointee, Type):
            type, text = arguments[position]
            arguments[position] = (type, f"elementtype({w.types(pointee)}) {text}")
    code = f"asm{words} {string(op.asm_string)}, {string(op.constraints)}"
    result = w.types(_result_type(op))
    return f"{_tail(op.tail_call_kind)}call {result} {code}{_listed(w, arguments)}"


def call_intrinsic(
    op: Operation,
    w: FunctionWriter,
    name: str,
    arguments: Sequence[Argument],
    type: Type | None = None,
) -> str:
    """A call of the intrinsic whose full name is `name`. By default it has the result of `op`."""
    callee, result = identifier("@", name), w.types(type or _result_type(op))
    return f"call{_fast_math(op)} {result} {callee}{_listed(w, arguments)}"


def _declared(
    op: Operation, w: FunctionWriter, types: Sequence[Type], arguments: Sequence[Argument]
) -> str:
    """A call of the intrinsic that `op` is named after, overloaded on `types`."""
    stem = op.name.removeprefix("llvm.intr.")
    stem = _RENAMED.get(stem, stem)
    name = ".".join(["llvm", stem, *map(mangled, types)])
    if name not in w.module.declarations:
        params = [w.types(type) for type, _ in arguments]
        immediates = len(getattr(op, "immediates", ())) * (not stem.startswith("invariant"))
        text = signature(stem, w.types(_result_type(op)), identifier("@", name), params, immediates)
        w.module.declarations[name] = ("declare " + text, function_attributes_of(stem))
    return call_intrinsic(op, w, name, arguments)


def _overloaded(op: llvm.Intrinsic, w: FunctionWriter, arguments: Sequence[Argument]) -> str:
    types = [_result_type(op) if n == llvm.RESULT else arguments[n][0] for n in op.overloads]
    if isinstance(op, llvm.FrExp):
        types = list(llvm.nested_types(op.res.type))
    return _declared(op, w, types, arguments)


def immediate(attr: Attribute) -> Argument:
    assert isinstance(attr, (IntegerAttr, FloatAttr))
    return attr.type, scalar(attr.value if isinstance(attr, IntegerAttr) else attr.bits, attr.type)


@translates(llvm.Intrinsic, benefit=0)
def intrinsic(op: llvm.Intrinsic, w: FunctionWriter) -> str:
    immediates = [immediate(op.attrs[key]) for key in op.immediates]
    return _overloaded(op, w, _arguments(op, w, op.operands) + immediates)


@translates(llvm.MaskedAccess)
def masked_access(op: llvm.MaskedAccess, w: FunctionWriter) -> str:
    """The alignment goes on the pointer, and a load always has a vector for the other lanes."""
    arguments = _arguments(op, w, op.operands)
    position = 0 if op.results else 1
    type, text = arguments[position]
    arguments[position] = (type, f"align {op.alignment} {text}" if op.alignment else text)
    if op.results and len(arguments) == 2:
        arguments.append((op.results[0].type, "poison"))
    return _overloaded(op, w, arguments)


@translates(llvm.InvariantStart, llvm.InvariantEnd)
def invariant(op: llvm.InvariantStart, w: FunctionWriter) -> str:
    *start, pointer = _arguments(op, w, op.operands)
    return _declared(op, w, [op.ptr.type], [*start, immediate(op.attrs["size"]), pointer])


@translates(llvm.Constrained)
def constrained(op: llvm.Constrained, w: FunctionWriter) -> str:
    modes = [f"round.{op.roundingmode}"] if isinstance(op, llvm.Rounded) else []
    modes.append(f"fpexcept.{op.fp_exception_behavior}")
    nodes: list[Argument] = [(_METADATA, "!" + string(mode)) for mode in modes]
    return _overloaded(op, w, _arguments(op, w, op.operands) + nodes) + w.module.call_attributes(
        "strictfp"
    )


@translates(llvm.SsaCopy)
def copy(op: llvm.SsaCopy, w: FunctionWriter) -> str:
    return f"select i1 true, {w.typed(op.operand)}, {w.typed(op.operand)}"


@translates(llvm.Assume)
def assume(op: llvm.Assume, w: FunctionWriter) -> str:
    return _declared(op, w, [], _arguments(op, w, [op.cond])) + _bundles(op, w)


@translates(llvm.CallIntrinsic)
def named_intrinsic(op: llvm.CallIntrinsic, w: FunctionWriter) -> str:
    """LLVM works out the overloaded name of an intrinsic that is not declared."""
    return call_intrinsic(op, w, op.intrin, _arguments(op, w, op.args)) + _bundles(op, w)
