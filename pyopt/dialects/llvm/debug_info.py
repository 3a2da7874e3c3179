"""What a debugger is told about the source: its files, scopes, types and variables."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from pyopt.dialects.llvm.attributes import BitFlags
from pyopt.dialects.llvm.constraints import LLVM_TYPE, POINTER
from pyopt.dialects.llvm.records import FALSE_BY_DEFAULT, Defaulted, Nested, Record, Several
from pyopt.ir import Attribute, Formatter, StringAttr, keyword_or_string, quote
from pyopt.spec.fields import Operand, Prop
from pyopt.spec.kinds import ANY_ATTR, BOOL_ATTR, I64_ATTR, STRING_ATTR, AttrOf, IntEnum, Kind
from pyopt.spec.op import Op
from pyopt.spec.parametric import DialectAttr

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser


class _DwarfName(Kind[Attribute]):
    """One of DWARF's constants, kept as its name. Only the prefix is checked."""

    def __init__(self, prefix: str, noun: str) -> None:
        super().__init__(noun)
        self.prefix = prefix

    def read(self, p: Parser) -> str:
        start = p.position
        name = p.keyword()
        if not name.startswith(self.prefix):
            raise p.error(f"invalid debug info debug info {self.description} name: {name}", start)
        return name

    def parse(self, p: Parser) -> Attribute:
        return StringAttr.get(self.read(p))

    def format(self, f: Formatter, attr: Attribute) -> str:
        return STRING_ATTR.unwrap(attr)


class _QuotedFlags(BitFlags):
    """`Public`, or `"Public|Vector"`. Names that share a bit are all printed."""

    def __init__(self, bits: Mapping[str, int]) -> None:
        super().__init__(bits, "|", "")

    def parse(self, p: Parser) -> Attribute:
        start = p.position
        text = p.string() if p.peek('"') else p.keyword()
        names = [name.strip() for name in text.split("|") if name != "Zero"]
        if not self.bits.keys() >= set(names):
            raise p.error(f"expected one of [{', '.join(self.bits)}], got: {text}", start)
        return self.wrap("|".join(names) or "none")

    def format(self, f: Formatter, attr: Attribute) -> str:
        return keyword_or_string(self.unwrap(attr).replace("SingleInheritance", _INHERITANCE))


def _bits(names: str, first: int) -> dict[str, int]:
    return {name: 1 << bit for bit, name in enumerate(names.split(), first) if name != "_"}


_INHERITANCE = "SingleInheritance|MultipleInheritance|VirtualInheritance"
_FLAGS = Defaulted(
    _QuotedFlags(
        {"Public": 3, "Protected": 2, "Private": 1, "Bit0": 1, "Bit1": 2}
        | _bits("FwdDecl AppleBlock ReservedBit4 Virtual Artificial Explicit Prototyped", 2)
        | _bits("ObjcClassComplete ObjectPointer Vector StaticMember LValueReference", 9)
        | _bits("RValueReference ExportSymbols", 14)
        | dict.fromkeys(_INHERITANCE.split("|"), 1 << 16)
        | _bits("IntroducedVirtual BitField NoReturn _ TypePassByValue TypePassByReference", 18)
    ),
    "none",
)
_SUBPROGRAM_FLAGS = Defaulted(
    _QuotedFlags(
        _bits("Virtual PureVirtual LocalToUnit Definition Optimized Pure Elemental Recursive", 0)
        | _bits("MainSubprogram Deleted _ ObjCDirect", 8)
    ),
    "none",
)
_OPERATION = _DwarfName("DW_OP_", "operation encoding")
_ENCODING = _DwarfName("DW_ATE_", "encoding")
_COUNT = Defaulted(I64_ATTR, 0)
_EXPRESSION = Nested("di_expression")


def _each(kind: Kind[Any], names: str) -> dict[str, Kind[Any]]:
    return dict.fromkeys(names.split(), kind)


_USUAL_KINDS = {
    **_each(STRING_ATTR, "name linkageName producer splitDebugFilename value"),
    **_each(STRING_ATTR, "configMacros includePath apinotes"),
    **_each(_COUNT, "line scopeLine column arg sizeInBits alignInBits offsetInBits"),
    **_each(I64_ATTR, "discriminator dwarfAddressSpace"),
    **_each(BOOL_ATTR, "isOptimized exportSymbols"),
    **_each(FALSE_BY_DEFAULT, "isRecSelf isLocalToUnit isDefined isDecl"),
    **_each(ANY_ATTR, "id recId scope type baseType extraData entity stringLength"),
    **_each(ANY_ATTR, "count lowerBound upperBound stride"),
    **_each(Several(ANY_ATTR), "elements types retainedNodes annotations"),
    **_each(_EXPRESSION, "expr dataLocation rank allocated associated"),
    **_each(_EXPRESSION, "stringLengthExp stringLocationExp"),
    **_each(Nested("di_global_variable"), "var decl"),
    "file": Nested("di_file"),
    "compileUnit": Nested("di_compile_unit"),
    "tag": _DwarfName("DW_TAG_", "tag"),
    "encoding": _ENCODING,
    "sourceLanguage": _DwarfName("DW_LANG_", "language"),
    "callingConvention": _DwarfName("DW_CC_", "calling convention"),
    "emissionKind": IntEnum(["None", "Full", "LineTablesOnly", "DebugDirectivesOnly"]),
    "nameTableKind": Defaulted(IntEnum(["Default", "GNU", "None", "Apple"]), "Default"),
    "flags": _FLAGS,
    "subprogramFlags": _SUBPROGRAM_FLAGS,
}


def _keys(names: str, **unusual: Kind[Any]) -> dict[str, Kind[Any]]:
    return {name: unusual.get(name) or _USUAL_KINDS[name] for name in names.split()}


class Node(Record):
    aliased = True


class File(DialectAttr, name="llvm.di_file"):
    """`<"main.c" in "/src">`"""

    file: str
    directory: str

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        file = p.string()
        p.expect("in")
        directory = p.string()
        p.expect(">")
        return cls(file, directory)

    def format_body(self, f: Formatter) -> str:
        return f"<{quote(self.file)} in {quote(self.directory)}>"

    def alias_prefix(self) -> str:
        return self.mnemonic


class Expression(DialectAttr, name="llvm.di_expression"):
    """How to find a variable from a value: `<[DW_OP_plus_uconst(8), DW_OP_deref]>`."""

    operations: tuple[str, ...] = ()

    @classmethod
    def parse(cls, p: Parser) -> Self:
        def argument() -> str:
            if p.peek_keyword():
                return _ENCODING.read(p)
            number = p.optional_integer()
            if number is None:
                raise p.error("expected integer operand")
            return str(number % (1 << 64))

        def operation() -> str:
            name = _OPERATION.read(p)
            arguments = p.delimited("(", argument, ")") if p.peek("(") else []
            return f"{name}({', '.join(arguments)})" if arguments else name

        p.expect("<")
        operations = p.delimited("[", operation, "]") if p.peek("[") else []
        p.expect(">")
        return cls(tuple(operations))

    def format_body(self, f: Formatter) -> str:
        return f"<[{', '.join(self.operations)}]>" if self.operations else "<>"


class NullType(DialectAttr, name="llvm.di_null_type"):
    """`void`, among a function's types."""

    def alias_prefix(self) -> str:
        return self.mnemonic


class BasicType(Node, name="llvm.di_basic_type"):
    keys = _keys("tag name sizeInBits encoding")
    required = ("name",)


class StringType(Node, name="llvm.di_string_type"):
    keys = _keys(
        "tag name sizeInBits alignInBits stringLength stringLengthExp stringLocationExp encoding"
    )
    required = ("name",)


class DerivedType(Node, name="llvm.di_derived_type"):
    keys = _keys(
        "tag name baseType sizeInBits alignInBits offsetInBits dwarfAddressSpace extraData"
    )


class CompositeType(Node, name="llvm.di_composite_type"):
    keys = _keys(
        "recId isRecSelf tag name file line scope baseType flags sizeInBits alignInBits"
        " dataLocation rank allocated associated elements"
    )


class SubroutineType(Node, name="llvm.di_subroutine_type"):
    keys = _keys("callingConvention types")


class Subrange(Record, name="llvm.di_subrange"):
    keys = _keys("count lowerBound upperBound stride")


class GenericSubrange(Record, name="llvm.di_generic_subrange"):
    keys = _keys("count lowerBound upperBound stride")
    required = ("lowerBound", "stride")


class CompileUnit(Node, name="llvm.di_compile_unit"):
    keys = _keys(
        "id sourceLanguage file producer isOptimized emissionKind nameTableKind splitDebugFilename"
    )
    required = ("id", "sourceLanguage", "file", "isOptimized", "emissionKind")


class Module(Node, name="llvm.di_module"):
    keys = _keys("file scope name configMacros includePath apinotes line isDecl")


class Namespace(Node, name="llvm.di_namespace"):
    keys = _keys("name scope exportSymbols")
    required = ("exportSymbols",)


class Subprogram(Node, name="llvm.di_subprogram"):
    keys = _keys(
        "recId isRecSelf id compileUnit scope name linkageName file line scopeLine"
        " subprogramFlags type retainedNodes annotations",
        type=Nested("di_subroutine_type"),
    )


class LexicalBlock(Node, name="llvm.di_lexical_block"):
    keys = _keys("scope file line column")
    required = ("scope",)


class LexicalBlockFile(Node, name="llvm.di_lexical_block_file"):
    keys = _keys("scope file discriminator")
    required = ("scope", "discriminator")


class CommonBlock(Node, name="llvm.di_common_block"):
    keys = _keys("scope decl name file line")
    required = ("scope", "name")


class ImportedEntity(Node, name="llvm.di_imported_entity"):
    keys = _keys("tag scope entity file line name elements")
    required = ("scope", "entity")


class Annotation(Record, name="llvm.di_annotation"):
    keys = _keys("name value")
    required = ("name", "value")


class Label(Node, name="llvm.di_label"):
    keys = _keys("scope name file line")
    required = ("scope",)


class LocalVariable(Node, name="llvm.di_local_variable"):
    keys = _keys("scope name file line arg alignInBits type flags")
    required = ("scope",)


class GlobalVariable(Node, name="llvm.di_global_variable"):
    keys = _keys(
        "scope name linkageName file line type isLocalToUnit isDefined alignInBits", line=I64_ATTR
    )
    required = ("file", "line", "type")


class GlobalVariableExpression(Node, name="llvm.di_global_variable_expression"):
    keys = _keys("var expr")
    required = ("var",)


class VariableNote(Op):
    value = Operand(LLVM_TYPE)
    var_info = Prop(AttrOf(LocalVariable, "a local variable"), "varInfo")
    location_expr = Prop(AttrOf(Expression, "an expression"), "locationExpr", default=Expression())
    syntax = 'var_info [location_expr] "=" value ":" type{value} attr_dict'


class DbgValue(VariableNote, name="llvm.intr.dbg.value"):
    """From here on, a variable of the source has this value."""


class DbgDeclare(VariableNote, name="llvm.intr.dbg.declare"):
    """A variable of the source lives at this address."""

    value = Operand(POINTER)


class DbgLabel(Op, name="llvm.intr.dbg.label"):
    """A label of the source is here."""

    label = Prop(Nested("di_label").kind)
    syntax = "label attr_dict"
