"""Symbols that stand for the address of something else."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects.llvm.attributes import LINKAGE, UNNAMED_ADDR
from pyopt.dialects.llvm.functions import LINKER_ATTRS, Func, Linked, Return, keywords
from pyopt.dialects.llvm.types import PointerType, is_global_type
from pyopt.ir import SymbolTables, Type, format_symbol
from pyopt.spec.effects import is_effect_free
from pyopt.spec.fields import BlockBody, Flag, Prop
from pyopt.spec.kinds import FLAT_SYMBOL_REF, I32_ATTR, TYPE_ATTR

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer

_LINKAGES = "private internal linkonce weak linkonce_odr weak_odr external".split()


class Alias(Linked, name="llvm.mlir.alias"):
    """Another name for the address that its region returns."""

    alias_type = Prop(TYPE_ATTR)
    linkage = Prop(LINKAGE)
    thread_local = Flag("thread_local_")
    initializer = BlockBody()

    @property
    def pointer_type(self) -> Type | None:
        last = self.initializer.entry.last_op
        return last.operands[0].type if isinstance(last, Return) and last.operands else None

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        cls.parse_linkage(p, state)
        state.set_prop("thread_local", p.accept("thread_local"))
        cls.parse_unnamed_addr(p, state)
        state.set_prop("sym_name", p.symbol_name())
        state.add_attrs(p.attr_dict())
        state.set_prop("alias_type", p.colon_type())
        state.add_region(p.region())

    def print(self, p: Printer) -> None:
        local, name = "thread_local" * self.thread_local, format_symbol(self.sym_name)
        p.write(keywords(self.linkage, self.visibility, local, self.unnamed_addr, name))
        p.write(p.attr_dict(self.attrs, LINKER_ATTRS | {"alias_type", "thread_local_"}))
        p.write(f" : {p.text(self.alias_type)} ")
        p.region(self.initializer, False)

    def verify_types(self) -> None:
        if not is_global_type(self.alias_type):
            raise self.error("expects type to be a valid element type for an LLVM global alias")
        if self.linkage not in (*_LINKAGES, "available_externally"):
            options = f"available options: {', '.join(_LINKAGES)} or available_externally"
            raise self.error(f"'{self.linkage}' linkage not supported in aliases, {options}")

    def verify_regions(self) -> None:
        if not isinstance(self.pointer_type, PointerType):
            raise self.error("initializer region must always return a pointer")
        for op in self.initializer.entry.ops:
            if not is_effect_free(op):
                raise op.plain_error("ops with side effects are not allowed in alias initializers")


class IFunc(Linked, name="llvm.mlir.ifunc"):
    """A function whose address `resolver` chooses when the program is loaded."""

    i_func_type = Prop(TYPE_ATTR)
    resolver = Prop(FLAT_SYMBOL_REF)
    resolver_type = Prop(TYPE_ATTR)
    linkage = Prop(LINKAGE)
    unnamed_addr = Prop(UNNAMED_ADDR, default="")
    address_space = Prop(I32_ATTR.where(lambda n: n >= 0, "whose value is non-negative"), default=0)

    @classmethod
    def parse(cls, p: Parser, state: OpState) -> None:
        cls.parse_linkage(p, state)
        cls.parse_unnamed_addr(p, state)
        state.set_prop("sym_name", p.symbol_name())
        state.set_prop("i_func_type", p.colon_type())
        p.expect(",")
        state.set_prop("resolver_type", p.type())
        state.set_prop("resolver", p.symbol_name())
        state.add_attrs(p.attr_dict())

    def print(self, p: Printer) -> None:
        name, types = format_symbol(self.sym_name), p.texts([self.i_func_type, self.resolver_type])
        p.write(keywords(self.linkage, self.visibility, self.unnamed_addr, name, ":", types))
        hidden = LINKER_ATTRS | {"i_func_type", "resolver", "resolver_type"}
        hidden |= set() if self.address_space else {"address_space"}
        p.write(f" {format_symbol(self.resolver)}{p.attr_dict(self.attrs, hidden)}")

    def verify_types(self) -> None:
        if self.linkage not in _LINKAGES:
            options = f"available options: {', '.join(_LINKAGES[:-1])}, or external linkage"
            raise self.error(f"'{self.linkage}' linkage not supported in ifuncs, {options}")

    def verify_symbols(self, tables: SymbolTables) -> None:
        resolver = tables.lookup(self, self.resolver)
        if isinstance(resolver, Alias):
            return
        if not isinstance(resolver, Func):
            raise self.error("must have a function resolver")
        if resolver.is_declaration or resolver.linkage == "available_externally":
            raise self.error("resolver must be a definition")
        if not isinstance(resolver.function_type.result, PointerType):
            raise self.error("resolver must return a pointer")
        if self.resolver_type is not PointerType(self.address_space):
            raise self.error("resolver has incorrect type")
