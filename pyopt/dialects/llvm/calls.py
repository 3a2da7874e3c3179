"""Calls of functions, intrinsics and assembly, and exception handling."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from pyopt.dialects.llvm.attributes import (
    CALLING_CONVENTION,
    NO_FAST_MATH,
    TAIL_CALL_KIND,
    CConv,
    TailCallKind,
    fast_math_prop,
)
from pyopt.dialects.llvm.constraints import LLVM_TYPE
from pyopt.dialects.llvm.functions import FUNC_TYPE, Func
from pyopt.dialects.llvm.memory import AliasInfo
from pyopt.dialects.llvm.metadata import MEMORY_EFFECTS
from pyopt.dialects.llvm.types import ArrayType, FuncType, PointerType, void
from pyopt.ir import (
    DictAttr,
    SymbolRefAttr,
    SymbolTables,
    Type,
    Value,
    format_symbol,
    quote,
)
from pyopt.ir.traits import TERMINATOR
from pyopt.spec import interfaces
from pyopt.spec.branches import Target, format_target, parse_target
from pyopt.spec.constraints import I1
from pyopt.spec.effects import READ, WRITE, Effect
from pyopt.spec.fields import (
    Flag,
    Operand,
    Operands,
    OptionalProp,
    OptionalResult,
    Prop,
    Result,
    Successor,
)
from pyopt.spec.function_syntax import format_results, parse_signature
from pyopt.spec.kinds import (
    ARRAY_ATTR,
    DICT_LIST,
    FLAT_SYMBOL_REF,
    I32_ARRAY,
    STRING_ATTR,
    ArrayOf,
    IntEnum,
)
from pyopt.spec.op import Op

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

_SPELLED_OUT = frozenset(
    "callee intrin CConv TailCallKind var_callee_type operandSegmentSizes op_bundle_sizes"
    " op_bundle_tags arg_attrs res_attrs".split()
)


class Bundled(Op):
    """Has operand bundles, `["tag"(%a : i32)]`, which are the last of its operands."""

    op_bundle_sizes = Prop(I32_ARRAY, default=())
    op_bundle_tags = OptionalProp(ArrayOf(STRING_ATTR, "array attribute"))

    @property
    def bundles(self) -> list[tuple[str, list[Value]]]:
        sizes = self.op_bundle_sizes
        values = iter(self.operands[len(self.operands) - sum(sizes) :])
        tags = zip(self.op_bundle_tags or (), sizes, strict=True)
        return [(tag, list(islice(values, size))) for tag, size in tags]

    @staticmethod
    def parse_bundles(p: Parser, state: OpState) -> list[Value]:
        def bundle() -> tuple[str, list[Value]]:
            tag = p.string()
            p.expect("(")
            values = p.operands()
            if values:
                p.expect(":")
                p.resolve_all(values, p.types())
            p.expect(")")
            return tag, values

        bundles = p.delimited("[", bundle, "]") if p.peek("[") else []
        if bundles:
            state.set_prop("op_bundle_tags", [tag for tag, _ in bundles])
            state.set_prop("op_bundle_sizes", [len(values) for _, values in bundles])
        return [value for _, values in bundles for value in values]

    def format_bundles(self, p: Printer) -> str:
        parts = [
            f"{quote(tag)}({p.names(values)} : {p.types_of(values)})"
            if values
            else f"{quote(tag)}()"
            for tag, values in self.bundles
        ]
        return f" [{', '.join(parts)}]" if parts else ""

    def format_attrs(self, p: Printer) -> str:
        shown = {key: attr for key, attr in self.attrs.items() if attr is not NO_FAST_MATH}
        return p.attr_dict(shown, _SPELLED_OUT)

    def verify_types(self) -> None:
        sizes, tags = self.op_bundle_sizes, len(self.op_bundle_tags or ())
        if len(sizes) != tags:
            raise self.plain_error(
                f"expected {len(sizes)} operand bundle tags, but actually got {tags}"
            )
        if min(sizes, default=0) < 0 or sum(sizes) > len(self.operands):
            raise self.error("'op_bundle_sizes' must divide the operands among the bundles")


class CallLike(Bundled):
    arg_attrs = OptionalProp(DICT_LIST)
    res_attrs = OptionalProp(DICT_LIST)

    @staticmethod
    def parse_types(p: Parser, state: OpState, arguments: list[Value]) -> None:
        """`(i32 {attrs}) -> f32`"""
        start = p.position
        signature = parse_signature(p, state)
        if len(signature.results) > 1:
            raise p.op_error("expected function with 0 or 1 result", start)
        if void in signature.results:
            raise p.op_error("expected a non-void result type", start)
        p.resolve_all(arguments, signature.inputs)
        state.result_types += signature.results

    def format_types(self, p: Printer, arguments: Sequence[Value]) -> str:
        attrs: Sequence[DictAttr] = self.arg_attrs or ()
        inputs = [p.text(value.type) for value in arguments]
        inputs[: len(attrs)] = [
            t + p.attr_dict(a.entries) for t, a in zip(inputs, attrs, strict=False)
        ]
        return f"({', '.join(inputs)}) -> {format_results(p, self, self.result_types)}"


class FunctionCall(CallLike, interfaces.Call):
    """Without a `callee`, the first operand points to the function."""

    var_callee_type = OptionalProp(FUNC_TYPE)
    callee = OptionalProp(FLAT_SYMBOL_REF)
    cconv = Prop(CALLING_CONVENTION, "CConv", default="ccc")
    callee_operands = Operands(LLVM_TYPE)
    result = OptionalResult(LLVM_TYPE)

    @property
    def call_target(self) -> SymbolRefAttr | Value:
        return self.operands[0] if self.callee is None else SymbolRefAttr.get(self.callee)

    @property
    def call_operands(self) -> list[Value]:
        return self.callee_operands[self.callee is None :]

    @staticmethod
    def parse_callee(p: Parser, state: OpState) -> None:
        """`fastcc tail @f(%a)`. Leaves the operands in `state`."""
        for field, cases in ("cconv", CConv.cases), ("tail_call_kind", TailCallKind.cases):
            if field in state.declared.props and p.peek_keyword() in cases:
                state.set_prop(field, p.keyword())
        if p.peek("%"):
            state.operands.append(p.operand())
        else:
            state.set_prop("callee", p.symbol_name())
        state.operands += p.operands_in("(", ")")

    @classmethod
    def parse_rest(cls, p: Parser, state: OpState, passed: list[list[Value]]) -> None:
        """`vararg(...) [bundles] {attrs} : types`. `passed` is what goes to each successor."""
        if p.accept("vararg"):
            p.expect("(")
            state.set_prop("var_callee_type", FUNC_TYPE.parse(p))
            p.expect(")")
        bundled = cls.parse_bundles(p, state)
        state.add_attrs(p.attr_dict())
        p.expect(":")
        indirect = "callee" not in state.attrs
        if indirect:
            if p.peek("("):
                raise p.op_error("expected indirect call to have 2 trailing types")
            p.resolve(state.operands[0], p.type())
            p.expect(",")
        cls.parse_types(p, state, state.operands[indirect:])
        groups = [state.operands, *passed, bundled]
        state.set_segments([len(group) for group in groups])
        state.operands = [value for group in groups for value in group]

    def format_callee(self, p: Printer, marker: str = "") -> str:
        target = p.name(self.operands[0]) if self.callee is None else format_symbol(self.callee)
        convention = "" if self.cconv == "ccc" else " " + self.cconv
        return f"{convention}{marker} {target}({p.names(self.call_operands)})"

    def format_rest(self, p: Printer) -> str:
        vararg = f" vararg({p.text(self.var_callee_type)})" if self.var_callee_type else ""
        pointer = p.text(self.operands[0].type) + ", " if self.callee is None else ""
        types = pointer + self.format_types(p, self.call_operands)
        return f"{vararg}{self.format_bundles(p)}{self.format_attrs(p)} : {types}"

    def verify_types(self) -> None:
        if self.callee is None and not self.callee_operands:
            raise self.error("must have either a `callee` attribute or at least an operand")
        if self.callee is None and not isinstance(self.operands[0].type, PointerType):
            found = self.operands[0].type
            raise self.error(f"indirect call expects a pointer as callee: '{found}'")
        type, arguments = self.var_callee_type, self.call_operands
        if type is None:
            return
        if not type.variadic:
            raise self.error("expected var_callee_type to be a variadic function type")
        if len(type.params) > len(arguments):
            raise self.error(
                f"expected var_callee_type to have at most {len(arguments)} parameters"
            )
        for param, argument in zip(type.params, arguments, strict=False):
            if param is not argument.type:
                types = f"'{param}' != '{argument.type}'"
                raise self.error(f"var_callee_type parameter type mismatch: {types}")
        if not self.results and type.results:
            raise self.error("expected var_callee_type to return void")
        if type.results != self.result_types:
            types = f"'{type.result}' != '{self.results[0].type}'"
            raise self.error(f"var_callee_type return type mismatch: {types}")

    def verify_symbols(self, tables: SymbolTables) -> None:
        if self.callee is None:
            return
        function = tables.lookup(self, self.callee)
        if function is None:
            raise self.error(f"'{self.callee}' does not reference a symbol in the current scope")
        type = (
            function.function_type
            if isinstance(function, Func)
            else function.attrs.get("i_func_type")
        )
        if not isinstance(type, FuncType):
            raise self.error(f"'{self.callee}' does not reference a valid LLVM function or IFunc")
        self._verify_arguments(type)
        self._verify_result(type)

    def _verify_arguments(self, type: FuncType) -> None:
        arguments = self.call_operands
        given, wanted = len(arguments), len(type.params)
        if type.variadic and self.var_callee_type is None:
            raise self.error("missing var_callee_type attribute for vararg call")
        if given < wanted or (given > wanted and not type.variadic):
            callee = "varargs callee (expecting at least" if type.variadic else "callee (expecting"
            raise self.error(f"incorrect number of operands ({given}) for {callee}: {wanted})")
        for position, param in enumerate(type.params):
            if param is not arguments[position].type:
                types = f"'{arguments[position].type}' != '{param}'"
                raise self.error(f"operand type mismatch for operand {position}: {types}")

    def _verify_result(self, type: FuncType) -> None:
        if type.results and not self.results:
            raise self.error("expected function call to produce a value")
        if self.results and not type.results:
            raise self.error("calling function with void result must not produce values")
        if self.results and self.results[0].type is not type.result:
            raise self.error(f"result type mismatch: '{self.results[0].type}' != '{type.result}'")


class Call(FunctionCall, AliasInfo, name="llvm.call"):
    """Calls a function, by name or through a pointer."""

    op_bundle_operands = Operands(LLVM_TYPE)
    fastmath_flags = fast_math_prop()
    tail_call_kind = Prop(TAIL_CALL_KIND, "TailCallKind", default="none")
    memory_effects = OptionalProp(MEMORY_EFFECTS)
    convergent = Flag()
    no_unwind = Flag()
    will_return = Flag()
    no_inline = Flag()
    always_inline = Flag()
    inline_hint = Flag()

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        cls.parse_callee(p, state)
        cls.parse_rest(p, state, [])

    def print(self, p: Printer) -> None:
        tail = "" if self.tail_call_kind == "none" else " " + self.tail_call_kind
        p.write(self.format_callee(p, tail) + self.format_rest(p))


class Invoke(FunctionCall, interfaces.Branch, name="llvm.invoke"):
    """A call that goes on in one block if it returns, and in another if it throws."""

    normal_dest_operands = Operands(LLVM_TYPE)
    unwind_dest_operands = Operands(LLVM_TYPE)
    op_bundle_operands = Operands(LLVM_TYPE)
    branch_weights = OptionalProp(I32_ARRAY)
    normal_dest = Successor()
    unwind_dest = Successor()
    forwarded = ("normal_dest_operands", "unwind_dest_operands")

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        cls.parse_callee(p, state)
        p.expect("to")
        normal = parse_target(p)
        p.expect("unwind")
        unwind = parse_target(p)
        state.successors = (normal.block, unwind.block)
        cls.parse_rest(p, state, [normal.operands, unwind.operands])

    def print(self, p: Printer) -> None:
        normal = format_target(p, Target(self.normal_dest, self.normal_dest_operands))
        unwind = format_target(p, Target(self.unwind_dest, self.unwind_dest_operands))
        p.write(f"{self.format_callee(p)} to {normal} unwind {unwind}{self.format_rest(p)}")

    def verify(self) -> None:
        first = self.unwind_dest.first_op
        if first is None:
            raise self.plain_error("must have at least one operation in unwind destination")
        if not isinstance(first, LandingPad):
            wanted = "should be a llvm.landingpad operation"
            raise self.plain_error(f"first operation in unwind destination {wanted}")


def clause_kind(type: Type) -> str:
    return "filter" if isinstance(type, ArrayType) else "catch"


_TYPE_INFO = ("llvm.mlir.zero", "llvm.mlir.addressof", "llvm.bitcast")


class LandingPad(Op, name="llvm.landingpad"):
    """Receives an exception, at the start of the block that an invoke unwinds to."""

    cleanup = Flag()
    clauses = Operands(LLVM_TYPE)
    res = Result(LLVM_TYPE)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        state.set_prop("cleanup", p.accept("cleanup"))
        while p.accept("("):
            if not p.accept("filter"):
                p.expect("catch")
            state.operands.append(p.resolve(p.operand(), p.colon_type()))
            p.expect(")")
        state.add_attrs(p.attr_dict())
        state.result_types.append(p.colon_type())

    def print(self, p: Printer) -> None:
        p.write(" cleanup " if self.cleanup else " ")
        for value in self.operands:
            p.write(f"({clause_kind(value.type)} {p.name(value)} : {p.text(value.type)}) ")
        p.write(f"{p.attr_dict(self.attrs, ['cleanup'])}: {p.text(self.res.type)}")

    def verify(self) -> None:
        function = self.enclosing(Func)
        if function is not None and function.personality is None:
            raise self.plain_error("llvm.landingpad needs to be in a function with a personality")
        if not self.cleanup and not self.operands:
            wanted = "at least one clause or cleanup attribute"
            raise self.plain_error(f"landingpad instruction expects {wanted}")
        for number, value in enumerate(self.operands):
            source = value.producer.name if value.producer else ""
            if clause_kind(value.type) == "catch" and source not in _TYPE_INFO:
                known = "a known constant - null, addressof, bitcast"
                raise self.plain_error(f"clause #{number} is not {known}")


class Resume(Op, name="llvm.resume", traits=TERMINATOR):
    """Goes on unwinding with an exception."""

    value = Operand(LLVM_TYPE)
    syntax = 'value attr_dict ":" type{value}'


class CallIntrinsic(CallLike, name="llvm.call_intrinsic"):
    """Calls any of LLVM's intrinsics by name."""

    intrin = Prop(STRING_ATTR)
    args = Operands(LLVM_TYPE)
    op_bundle_operands = Operands(LLVM_TYPE)
    fastmath_flags = fast_math_prop()
    result = OptionalResult(LLVM_TYPE)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        state.set_prop("intrin", p.string())
        arguments = p.operands_in("(", ")")
        bundled = cls.parse_bundles(p, state)
        state.add_attrs(p.attr_dict())
        p.expect(":")
        cls.parse_types(p, state, arguments)
        state.operands = arguments + bundled
        state.set_segments([len(arguments), len(bundled)])

    def print(self, p: Printer) -> None:
        p.write(f" {quote(self.intrin)}({p.names(self.args)}){self.format_bundles(p)}")
        p.write(f"{self.format_attrs(p)} : {self.format_types(p, self.args)}")

    def verify_types(self) -> None:
        if not self.intrin.startswith("llvm."):
            raise self.error("intrinsic name must start with 'llvm.'")


class Assume(Bundled, name="llvm.intr.assume"):
    """Lets the optimiser rely on a condition, and on the facts in its bundles."""

    cond = Operand(I1)
    op_bundle_operands = Operands(LLVM_TYPE)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        state.operands = [p.operand(), *cls.parse_bundles(p, state)]
        p.resolve(state.operands[0], p.colon_type())
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        p.write(f" {p.name(self.cond)}{self.format_bundles(p)} : i1{self.format_attrs(p)}")


class InlineAsm(Op, name="llvm.inline_asm"):
    """Assembly, with LLVM's constraint string for its operands."""

    inputs = Operands(LLVM_TYPE)
    asm_string = Prop(STRING_ATTR)
    constraints = Prop(STRING_ATTR)
    has_side_effects = Flag()
    is_align_stack = Flag()
    tail_call_kind = Prop(TAIL_CALL_KIND, default="none")
    asm_dialect = OptionalProp(IntEnum(["att", "intel"], "ATT (0) or Intel (1) asm dialect"))
    operand_attrs = OptionalProp(ARRAY_ATTR)
    res = OptionalResult(LLVM_TYPE)
    syntax = """["has_side_effects" has_side_effects] ["is_align_stack" is_align_stack]
        ["tail_call_kind" "=" tail_call_kind] ["asm_dialect" "=" asm_dialect]
        ["operand_attrs" "=" operand_attrs] attr_dict asm_string "," constraints inputs ":"
        function_type{inputs, res}"""

    def effects(self) -> list[Effect]:
        """Even without `has_side_effects`, its constraints may say that it touches memory."""
        touches = self.has_side_effects or "*" in self.constraints or "{memory}" in self.constraints
        return [Effect(WRITE), Effect(READ)] if touches else []

    def verify_types(self) -> None:
        if self.tail_call_kind == "musttail":
            raise self.error("tail call kind 'musttail' is not supported by this operation")
