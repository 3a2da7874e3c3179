"""Functions, returns, and the attributes that their parameters may have."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyopt.dialects.llvm.attributes import (
    CALLING_CONVENTION,
    LINKAGE,
    UNNAMED_ADDR,
    VISIBILITY,
    CConv,
    FramePointerKind,
    Linkage,
    UnwindTableKind,
)
from pyopt.dialects.llvm.constraints import LLVM_TYPE
from pyopt.dialects.llvm.metadata import (
    MEMORY_EFFECTS,
    ConstantRange,
    TargetFeatures,
    VecTypeHint,
    VScaleRange,
)
from pyopt.dialects.llvm.types import FuncType, PointerType, is_compatible, void
from pyopt.ir import (
    Attribute,
    IntegerAttr,
    IntegerType,
    Operation,
    Region,
    StringAttr,
    SymbolTables,
    Type,
    UnitAttr,
    format_symbol,
    i32,
)
from pyopt.ir.traits import ISOLATED, PURE, RETURN_LIKE, SYMBOL, TERMINATOR
from pyopt.spec.fields import Flag, OptionalOperand, OptionalProp, Prop
from pyopt.spec.function_syntax import (
    SIGNATURE_ATTRS,
    format_signature,
    is_at_body,
    parse_signature,
    print_optional_body,
)
from pyopt.spec.functions import FunctionLike
from pyopt.spec.kinds import (
    ARRAY_ATTR,
    BOOL_ATTR,
    FLAT_SYMBOL_REF,
    I32_ARRAY,
    I32_ATTR,
    I64_ATTR,
    STRING_ATTR,
    SYMBOL_NAME,
    SYMBOL_REF,
    AttrOf,
)
from pyopt.spec.op import Op

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

FUNC_TYPE = AttrOf(FuncType, "type attribute of LLVM function type")
LINKER_ATTRS = frozenset(["sym_name", "linkage", "visibility_", "unnamed_addr", "comdat"])
_SPELLED_OUT = SIGNATURE_ATTRS | LINKER_ATTRS | {"CConv", "vscale_range"}


class Linked(Op, traits=SYMBOL | ISOLATED):
    """A symbol that has an address, and what it tells the linker."""

    sym_name = Prop(SYMBOL_NAME)
    linkage = Prop(LINKAGE, default="external")
    visibility = Prop(VISIBILITY, "visibility_", default="")
    unnamed_addr = OptionalProp(UNNAMED_ADDR)
    dso_local = Flag()

    @staticmethod
    def parse_linkage(p: Parser, state: OpState) -> None:
        state.set_prop("linkage", p.keyword() if p.peek_keyword() in Linkage.cases else "external")
        if p.peek("hidden") or p.peek("protected"):
            state.set_prop("visibility", p.keyword())

    @staticmethod
    def parse_unnamed_addr(p: Parser, state: OpState) -> None:
        given = p.peek_keyword() in UNNAMED_ADDR.attrs
        state.set_prop("unnamed_addr", p.optional_keyword() if given else "")

    @property
    def pointer_type(self) -> Type | None:
        """The type of its address, if it decides that."""
        return None


class GlobalValue(Linked):
    """A function or a variable, which takes up space in a section."""

    comdat = OptionalProp(SYMBOL_REF)
    section = OptionalProp(STRING_ATTR)
    alignment = OptionalProp(I64_ATTR)

    @staticmethod
    def parse_comdat(p: Parser, state: OpState) -> None:
        if p.accept("comdat"):
            p.expect("(")
            state.set_prop("comdat", SYMBOL_REF.parse(p))
            p.expect(")")

    def format_comdat(self, p: Printer) -> str:
        return f" comdat({p.text(self.comdat)})" if self.comdat else ""

    def verify_symbols(self, tables: SymbolTables) -> None:
        if self.comdat is not None:
            selector = tables.lookup(self, self.comdat)
            if selector is None or selector.name != "llvm.comdat_selector":
                raise self.plain_error("expected comdat symbol")


def keywords(*words: str | None) -> str:
    """Those that are not empty, each after a space."""
    return "".join([" " + word for word in words if word])


class Func(FunctionLike, GlobalValue, name="llvm.func"):
    """A function with at most one result: a definition, or, without a body, a declaration."""

    function_type = Prop(FUNC_TYPE)
    sym_visibility = OptionalProp(STRING_ATTR)
    cconv = Prop(CALLING_CONVENTION, "CConv", default="ccc")
    personality = OptionalProp(FLAT_SYMBOL_REF)
    garbage_collector = OptionalProp(STRING_ATTR, "garbageCollector")
    passthrough = OptionalProp(ARRAY_ATTR)
    function_entry_count = OptionalProp(I64_ATTR)
    memory_effects = OptionalProp(MEMORY_EFFECTS)
    vscale_range = OptionalProp(AttrOf(VScaleRange, "LLVM vscale range"))
    frame_pointer = OptionalProp(AttrOf(FramePointerKind, "LLVM frame pointer kind"))
    uwtable_kind = OptionalProp(AttrOf(UnwindTableKind, "LLVM unwind table kind"))
    target_features = OptionalProp(AttrOf(TargetFeatures, "LLVM target features attribute"))
    vec_type_hint = OptionalProp(AttrOf(VecTypeHint, "Explicit vectorization compiler hint"))
    work_group_size_hint = OptionalProp(I32_ARRAY)
    reqd_work_group_size = OptionalProp(I32_ARRAY)
    intel_reqd_sub_group_size = OptionalProp(I32_ATTR)
    target_cpu = OptionalProp(STRING_ATTR)
    tune_cpu = OptionalProp(STRING_ATTR)
    reciprocal_estimates = OptionalProp(STRING_ATTR)
    prefer_vector_width = OptionalProp(STRING_ATTR)
    denormal_fp_math = OptionalProp(STRING_ATTR)
    denormal_fp_math_f32 = OptionalProp(STRING_ATTR)
    fp_contract = OptionalProp(STRING_ATTR)
    instrument_function_entry = OptionalProp(STRING_ATTR)
    instrument_function_exit = OptionalProp(STRING_ATTR)
    no_infs_fp_math = OptionalProp(BOOL_ATTR)
    no_nans_fp_math = OptionalProp(BOOL_ATTR)
    no_signed_zeros_fp_math = OptionalProp(BOOL_ATTR)
    convergent = Flag()
    no_inline = Flag()
    always_inline = Flag()
    inline_hint = Flag()
    no_unwind = Flag()
    will_return = Flag()
    optimize_none = Flag()
    arm_streaming = Flag()
    arm_locally_streaming = Flag()
    arm_streaming_compatible = Flag()
    arm_new_za = Flag()
    arm_in_za = Flag()
    arm_out_za = Flag()
    arm_inout_za = Flag()
    arm_preserves_za = Flag()

    @property
    def input_types(self) -> Sequence[Type]:
        return self.function_type.params

    @property
    def output_types(self) -> Sequence[Type]:
        return self.function_type.results

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        cls.parse_linkage(p, state)
        cls.parse_unnamed_addr(p, state)
        if p.peek_keyword() in CConv.cases:
            state.set_prop("cconv", p.keyword())
        start = p.position
        state.set_prop("sym_name", p.symbol_name())
        signature = parse_signature(p, state, True)
        failed = "failed to construct function type: expected"
        if len(signature.results) > 1:
            raise p.op_error(f"{failed} zero or one function result", start)
        for noun, types in ("arguments", signature.inputs), ("results", signature.results):
            if not all(map(is_compatible, types)):
                found = f"'{types[0]}'" if noun == "results" else ""
                raise p.op_error(f"{failed} LLVM type for function {noun}{found}", start)
        result = signature.results[0] if signature.results else void
        type = FuncType(result, tuple(signature.inputs), signature.is_variadic)
        state.set_prop("function_type", type)
        if p.accept("vscale_range"):
            bounds = [IntegerAttr.get(n, i32) for n in p.delimited("(", p.integer, ")")]
            if len(bounds) != 2:
                raise p.op_error("expected the least and the greatest vscale")
            state.set_prop("vscale_range", VScaleRange.of(minRange=bounds[0], maxRange=bounds[1]))
        cls.parse_comdat(p, state)
        state.add_attrs(p.attr_dict("attributes"))
        state.add_region(p.region(signature.arguments) if is_at_body(p) else Region())

    def print(self, p: Printer) -> None:
        linkage = "" if self.linkage == "external" else self.linkage
        convention = "" if self.cconv == "ccc" else self.cconv
        name, type = format_symbol(self.sym_name), self.function_type
        p.write(keywords(linkage, self.visibility, self.unnamed_addr, convention, name))
        p.write(format_signature(p, self, type.params, type.results, type.variadic))
        if self.vscale_range is not None:
            least, greatest = [self.vscale_range.get(key).value for key in VScaleRange.required]
            p.write(f" vscale_range({least}, {greatest})")
        p.write(self.format_comdat(p) + p.attr_dict(self.attrs, _SPELLED_OUT, "attributes"))
        print_optional_body(p, self)

    def verify(self) -> None:
        if self.linkage == "common":
            raise self.error("functions cannot have 'common' linkage")
        if self.is_declaration:
            if self.linkage not in ("external", "extern_weak"):
                raise self.error("external functions must have 'external' or 'extern_weak' linkage")
            return
        if self.no_inline and self.always_inline:
            raise self.plain_error("no_inline and always_inline attributes are incompatible")
        if self.optimize_none and not self.no_inline:
            raise self.error("with optimize_none must also be no_inline")
        for position, type in enumerate(self.input_types):
            if not is_compatible(type):
                raise self.error(f"entry block argument #{position} is not of LLVM type")
        if self.personality is not None:
            self._verify_exception_types()

    def _verify_exception_types(self) -> None:
        thrown: Type | None = None
        for op in self.body.walk():
            if op.name in ("llvm.landingpad", "llvm.resume"):
                for value in (op.results or op.operands)[:1]:
                    thrown = thrown or value.type
                    if value.type is not thrown:
                        which = f"a consistent {'result' if op.results else 'input'} type"
                        raise self.plain_error(f"'{op.name}' should have {which} inside a function")


class Return(Op, name="llvm.return", traits=PURE | TERMINATOR | RETURN_LIKE):
    """Leaves the function, or gives a global its initial value."""

    arg = OptionalOperand(LLVM_TYPE)
    syntax = 'attr_dict [arg ":" type{arg}]'

    def verify(self) -> None:
        function = self.enclosing(Func)
        if function is None or self.operand_types == function.output_types:
            return
        problem = "mismatching result types" if self.operands else "expected 1 operand"
        error = self.error(problem if function.output_types else "expected no operands")
        raise error.note(function.loc, "when returning from function")


def _parameter_rules(
    names: str, attribute: type[Attribute], on: type[Type] = Type
) -> dict[str, tuple[type[Attribute], type[Type]]]:
    return {"llvm." + name: (attribute, on) for name in names.split()}


PARAMETER_ATTRIBUTES = (
    _parameter_rules(
        "noalias readonly readnone writeonly nest nocapture nofree nonnull", UnitAttr, PointerType
    )
    | _parameter_rules("sret byval byref inalloca preallocated elementtype", Type, PointerType)
    | _parameter_rules("signext zeroext", UnitAttr, IntegerType)
    | _parameter_rules("align dereferenceable dereferenceable_or_null", IntegerAttr, PointerType)
    | _parameter_rules("noundef inreg returned", UnitAttr)
    | _parameter_rules("alignstack", IntegerAttr)
    | _parameter_rules("range", ConstantRange)
)
"""For each name, the class of its value and of the types that it may be put on."""

_NOUNS: dict[type, str] = {
    UnitAttr: "a unit",
    Type: "a type",
    IntegerAttr: "an integer",
    ConstantRange: "a constant range",
    PointerType: "pointer",
    IntegerType: "integer",
}
_ONLY_ON_ARGUMENTS = frozenset(
    "allocalign allocptr byval byref inalloca nest nocapture nofree preallocated readnone readonly"
    " returned alignstack sret writeonly".split()
)


def _verify_parameter(op: Operation, type: Type, name: str, attr: Attribute) -> None:
    attribute_class, type_class = PARAMETER_ATTRIBUTES.get(name, (Attribute, Type))
    if not isinstance(attr, attribute_class):
        raise op.plain_error(f'"{name}" should be {_NOUNS[attribute_class]} attribute')
    if is_compatible(type) and not isinstance(type, type_class):
        raise op.plain_error(f'"{name}" attribute attached to non-{_NOUNS[type_class]} LLVM type')


def verify_argument_attribute(op: FunctionLike, position: int, name: str, attr: Attribute) -> None:
    _verify_parameter(op, op.input_types[position], name, attr)


def verify_result_attribute(op: FunctionLike, position: int, name: str, attr: Attribute) -> None:
    if name.removeprefix("llvm.") in _ONLY_ON_ARGUMENTS:
        raise op.plain_error(f'"{name}" is not a valid result attribute')
    _verify_parameter(op, op.output_types[position], name, attr)


def verify_attribute(op: Operation, name: str, attr: Attribute) -> None:
    if name == "llvm.data_layout" and not isinstance(attr, StringAttr):
        raise op.error("expected 'llvm.data_layout' to be a string attributes")
