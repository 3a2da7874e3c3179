"""Global variables, their addresses, and what else a module holds besides functions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyopt.dialects.llvm.attributes import COMDAT_KIND, LINKAGE, DsoLocalAttr, ZeroAttr
from pyopt.dialects.llvm.constraints import POINTER
from pyopt.dialects.llvm.functions import LINKER_ATTRS, Func, GlobalValue, Linked, Return, keywords
from pyopt.dialects.llvm.types import (
    ArrayType,
    FuncType,
    PointerType,
    TargetType,
    is_global_type,
)
from pyopt.ir import (
    ArrayAttr,
    Attribute,
    DenseAttr,
    FloatAttr,
    IntegerAttr,
    Region,
    StringAttr,
    SymbolRefAttr,
    SymbolTables,
    Type,
    format_symbol,
    i8,
    traits,
)
from pyopt.ir.attribute import to_bytes
from pyopt.spec.effects import is_effect_free
from pyopt.spec.fields import BlockBody, Body, Flag, OptionalProp, Prop, Result
from pyopt.spec.kinds import (
    ANY_ATTR,
    ARRAY_ATTR,
    FLAT_SYMBOL_REF,
    I32_ATTR,
    STRING_ATTR,
    SYMBOL_NAME,
    TYPE_ATTR,
    ArrayOf,
)
from pyopt.spec.op import Op

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

_SPELLED_OUT = LINKER_ATTRS | {"global_type", "constant", "value", "thread_local_"}
_SYMBOLS = ArrayOf(FLAT_SYMBOL_REF, "flat symbol ref array attribute")


def string_type(text: str) -> ArrayType:
    return ArrayType(len(to_bytes(text)), i8)


def is_zero(attr: Attribute) -> bool:
    """Whether all its bits are."""
    if isinstance(attr, (IntegerAttr, FloatAttr)):
        return not (attr.value if isinstance(attr, IntegerAttr) else attr.bits)
    if isinstance(attr, DenseAttr):
        return attr.data.count(0) == len(attr.data)
    return isinstance(attr, ZeroAttr) or (
        isinstance(attr, ArrayAttr) and all(map(is_zero, attr.items))
    )


class Global(GlobalValue, name="llvm.mlir.global"):
    """A variable or constant, whose initial value is an attribute or what its region returns."""

    global_type = Prop(TYPE_ATTR)
    constant = Flag()
    linkage = Prop(LINKAGE)
    thread_local = Flag("thread_local_")
    externally_initialized = Flag()
    value = OptionalProp(ANY_ATTR)
    addr_space = Prop(I32_ATTR.where(lambda n: n >= 0, "whose value is non-negative"), default=0)
    dbg_exprs = OptionalProp(ARRAY_ATTR)
    target_specific_attrs = OptionalProp(ARRAY_ATTR)
    initializer = Body()

    @property
    def pointer_type(self) -> Type:
        return PointerType(self.addr_space)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        cls.parse_linkage(p, state)
        state.set_prop("thread_local", p.accept("thread_local"))
        cls.parse_unnamed_addr(p, state)
        state.set_prop("constant", p.accept("constant"))
        state.set_prop("sym_name", p.symbol_name())
        p.expect("(")
        value = None if p.peek(")") else p.attribute()
        p.expect(")")
        state.set_prop("value", value)
        cls.parse_comdat(p, state)
        state.add_attrs(p.attr_dict())
        types: list[Type] = p.types() if p.accept(":") else []
        if len(types) > 1:
            raise p.op_error("expected zero or one type", state.position)
        state.add_region(p.region() if types and p.peek("{") else Region())
        if not types:
            if not isinstance(value, StringAttr):
                raise p.op_error("type can only be omitted for string globals", state.position)
            types.append(string_type(value.value))
        state.set_prop("global_type", types[0])

    def print(self, p: Printer) -> None:
        local, constant = "thread_local" * self.thread_local, "constant" * self.constant
        p.write(keywords(self.linkage, self.visibility, local, self.unnamed_addr, constant))
        p.write(f" {format_symbol(self.sym_name)}({p.text(self.value) if self.value else ''})")
        p.write(self.format_comdat(p) + p.attr_dict(self.attrs, _SPELLED_OUT))
        if not isinstance(self.value, StringAttr):
            p.write(f" : {p.text(self.global_type)}")
        if self.initializer.blocks:
            p.write(" ")
            p.region(self.initializer, False)

    def verify(self) -> None:
        type, value = self.global_type, self.value
        if not is_global_type(type):
            raise self.error("expects type to be a valid element type for an LLVM global")
        if isinstance(type, TargetType) and not type.is_spirv:
            raise self.error("this target extension type cannot be used in a global")
        if isinstance(type, TargetType) and value is not None:
            only = "can only be initialized with zero-initializer"
            raise self.error(f"global with target extension type {only}")
        if isinstance(value, StringAttr) and type is not string_type(value.value):
            length = "the length equal to that of the string attribute"
            raise self.error(f"requires an i8 array type of {length}")
        if self.linkage == "common" and value is not None and not is_zero(value):
            raise self.error("expected zero value for 'common' linkage")
        if self.linkage == "appending" and not isinstance(type, ArrayType):
            raise self.error("expected array type for 'appending' linkage")
        if self.alignment is not None and self.alignment.bit_count() != 1:
            raise self.plain_error("alignment attribute is not a power of 2")

    def verify_regions(self) -> None:
        if not self.initializer.blocks:
            return
        block = self.initializer.entry
        if not isinstance(block.terminator, Return) or not block.terminator.operands:
            raise self.error("initializer region cannot return void")
        given = block.terminator.operands[0].type
        if given is not self.global_type:
            mismatch = f"'{given}' does not match global type '{self.global_type}'"
            raise self.error(f"initializer region type {mismatch}")
        for op in block.ops:
            if not is_effect_free(op):
                raise op.plain_error("ops with side effects not allowed in global initializers")
        if self.value is not None:
            raise self.error("cannot have both initializer value and region")


class AddressOf(Op, name="llvm.mlir.addressof", traits=traits.PURE | traits.CONSTANT_LIKE):
    """The address of a global or a function."""

    global_name = Prop(FLAT_SYMBOL_REF)
    res = Result(POINTER)
    syntax = 'global_name attr_dict ":" type{res}'

    def constant_value(self) -> Attribute:
        return SymbolRefAttr.get(self.global_name)

    def verify_symbols(self, tables: SymbolTables) -> None:
        target = tables.lookup(self, self.global_name)
        if not isinstance(target, Linked):
            kinds = "'llvm.mlir.global', 'llvm.mlir.alias' or 'llvm.func' or 'llvm.mlir.ifunc'"
            raise self.error(f"must reference a global defined by {kinds}")
        if target.pointer_type not in (None, self.res.type):
            match = "must match address space of the referenced global or alias"
            raise self.error(f"pointer address space {match}")


class DsoLocalEquivalent(
    Op, name="llvm.dso_local_equivalent", traits=traits.PURE | traits.CONSTANT_LIKE
):
    """The address of a function, as one that is known to be in this library."""

    function_name = Prop(FLAT_SYMBOL_REF)
    res = Result(POINTER)
    syntax = 'function_name attr_dict ":" type{res}'

    def constant_value(self) -> Attribute:
        return DsoLocalAttr(self.function_name)

    def verify_symbols(self, tables: SymbolTables) -> None:
        function = tables.lookup(self, self.function_name)
        if not isinstance(function, Linked) or function.name not in (
            "llvm.func",
            "llvm.mlir.alias",
        ):
            raise self.error("must reference a global defined by 'llvm.func' or 'llvm.mlir.alias'")
        if not isinstance(function.attrs.get("alias_type"), (FuncType, type(None))):
            raise self.error("must reference an alias to a function")
        if function.linkage == "extern_weak":
            raise self.error("target function with 'extern_weak' linkage not allowed")


class Structors(Op):
    priorities = Prop(ArrayOf(I32_ATTR, "32-bit integer array attribute"))
    data = Prop(ARRAY_ATTR)

    @property
    def functions(self) -> Sequence[str]:
        return _SYMBOLS.unwrap(self.attrs[self.name[-5:]])

    def verify_types(self) -> None:
        if not len(self.functions) == len(self.priorities) == len(self.data):
            same = "must have the same number of elements"
            raise self.plain_error(f"{self.name[-5:]}, priorities, and data {same}")
        if not all(isinstance(item, (SymbolRefAttr, ZeroAttr)) for item in self.data):
            raise self.plain_error("data element must be symbol or #llvm.zero")

    def verify_symbols(self, tables: SymbolTables) -> None:
        for name in self.functions:
            function = tables.lookup(self, name)
            if not isinstance(function, Func):
                raise self.error(f"'{name}' does not reference a valid LLVM function")
            if function.is_declaration:
                raise self.error(f"'{name}' does not have a definition")


class GlobalCtors(Structors, name="llvm.mlir.global_ctors"):
    """Functions that run when the module is loaded."""

    ctors = Prop(_SYMBOLS)
    syntax = '"ctors" "=" ctors "," "priorities" "=" priorities "," "data" "=" data attr_dict'


class GlobalDtors(Structors, name="llvm.mlir.global_dtors"):
    """Functions that run when the module is unloaded."""

    dtors = Prop(_SYMBOLS)
    syntax = '"dtors" "=" dtors "," "priorities" "=" priorities "," "data" "=" data attr_dict'


class Comdat(
    Op,
    name="llvm.comdat",
    traits=traits.SYMBOL | traits.SYMBOL_TABLE | traits.NO_TERMINATOR | traits.NO_REGION_ARGUMENTS,
):
    """Holds the module's comdat selectors."""

    sym_name = Prop(SYMBOL_NAME)
    body = BlockBody()
    syntax = "sym_name body attr_dict"

    def verify_regions(self) -> None:
        for op in self.body.entry.ops:
            if not isinstance(op, ComdatSelector):
                raise op.plain_error("only comdat selector symbols can appear in a comdat region")


class ComdatSelector(Op, name="llvm.comdat_selector", traits=traits.SYMBOL):
    """How the linker chooses among sections of one name."""

    sym_name = Prop(SYMBOL_NAME)
    comdat = Prop(COMDAT_KIND)
    syntax = "sym_name comdat attr_dict"


class ModuleSetting(Op):
    def verify(self) -> None:
        parent = self.parent
        wanted = traits.SYMBOL_TABLE | traits.ISOLATED
        if parent is not None and parent.info.traits & wanted != wanted:
            raise self.error("must appear at the module level")


class LinkerOptions(ModuleSetting, name="llvm.linker_options"):
    """Flags for the linker."""

    options = Prop(ArrayOf(STRING_ATTR, "string array attribute"))
    syntax = "options attr_dict"
