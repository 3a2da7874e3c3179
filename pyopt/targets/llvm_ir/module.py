"""A whole module: its globals and functions, and the declarations and metadata that they need."""

from __future__ import annotations

import re
from collections.abc import Sequence

from pyopt.dialects import llvm
from pyopt.ir import ArrayAttr, Attribute, Block, Operation, StringAttr, SymbolRefAttr, Type
from pyopt.spec.declaration import Invalid
from pyopt.spec.mixed import constant_of
from pyopt.targets.llvm_ir import calls  # noqa: F401 - it registers instructions
from pyopt.targets.llvm_ir.addresses import Addresses
from pyopt.targets.llvm_ir.annotations import (
    attributes_comment,
    calling_convention,
    function_attributes,
    parameter_attributes,
)
from pyopt.targets.llvm_ir.constants import Constant, Constants, constant_from, raw_bytes
from pyopt.targets.llvm_ir.devices import convention_of, kernel_settings
from pyopt.targets.llvm_ir.folding import Folder
from pyopt.targets.llvm_ir.function import FunctionWriter, is_constant
from pyopt.targets.llvm_ir.metadata import Metadata, text_item
from pyopt.targets.llvm_ir.spelling import TypeNames, identifier, linkage_words, string
from pyopt.transforms.to_llvm.layout import DataLayout

_LARGE_BYTES = 1024
_CALL_GROUP = re.compile("\0([^\0]*)\0")
"""Marks a call's attributes until they have a number. No other text has that byte unescaped."""

_BLOCK_MARK = re.compile("\1([^\1]*)\1")

Declaration = tuple[str, str]
"""Its text, and its attributes."""


def translate(module: Operation, for_compiler: bool = False) -> str:
    """LLVM IR for a module in the llvm dialect. Raises IRError at an op that has no translation.

    It is mlir-translate's text, unless it is `for_compiler`. Then folding, and all that depends on
    the data layout, are left to LLVM, and large globals are bytes, which LLVM reads much faster.
    """
    return ModuleWriter(module, for_compiler).text()


class ModuleWriter:
    def __init__(self, module: Operation, for_compiler: bool) -> None:
        self.module = module
        self.for_compiler = for_compiler
        self.ops = module.regions[0].entry.ops
        self.types = TypeNames()
        self.constants = Constants(self.types)
        layouts = [] if for_compiler else _possible_layouts(module)
        self.layout = layouts[0] if layouts else None
        variables = {op.sym_name: op for op in self.ops if isinstance(op, llvm.Global)}
        self.addresses = Addresses(layouts, variables)
        self.declarations: dict[str, Declaration] = {}  # of intrinsics, by name
        self.groups: dict[str, str] = {}  # of attributes
        self.metadata = Metadata()
        self.comdats: list[str] = []
        self.variables: list[str] = []
        self.aliases: list[str] = []
        self.ifuncs: list[str] = []
        self.functions: list[str] = []
        self.structors: dict[str, list[str]] = {}
        self.tagged_blocks: dict[str, str] = {}  # their labels, by `block_mark`
        self._known_constants: dict[tuple[Attribute | None, Type], tuple[Constant, str]] = {}

    def constant(self, op: Operation) -> tuple[Constant, str]:
        """Its value and its text."""
        attr, type = key = constant_of(op.results[0]), op.results[0].type
        if key not in self._known_constants:
            try:
                value = constant_from(attr, type) if attr else "none"
                self._known_constants[key] = value, self.constants.text(value, type)
            except Invalid as invalid:
                raise op.error(str(invalid)) from None
        return self._known_constants[key]

    def _group(self, attributes: str) -> str:
        """` #0`, or nothing."""
        return attributes and " " + self.groups.setdefault(attributes, f"#{len(self.groups)}")

    def call_attributes(self, attributes: str) -> str:
        """Their groups are numbered after those of all the functions."""
        return attributes and f"\0{attributes}\0"

    def text(self) -> str:
        self._add_notes()
        self._write_all([op for op in self.ops if not isinstance(op, llvm.Func)])
        entry = "{ i32, ptr, ptr }"
        for name, items in self.structors.items():
            listed = ", ".join([f"{entry} {item}" for item in items])
            value = f"[{listed}]" if items else "zeroinitializer"
            self.variables.append(f"@{name} = appending global [{len(items)} x {entry}] {value}\n")
        named = self.metadata.named_lists()
        functions = self._all_functions()
        sections = [
            *self._header(),
            [f"{name} = type {body}\n" for name, body in self.types.definitions.items()],
            *[[comdat] for comdat in self.comdats],
            self.variables,
            self.aliases,
            self.ifuncs,
            [functions] if functions else [],
            [f"attributes {name} = {{ {group} }}\n" for group, name in self.groups.items()],
            named,
            self.metadata.definitions,
        ]
        text = "\n".join(["".join(section) for section in sections if section])
        return _BLOCK_MARK.sub(self._tagged_block, text) if "\1" in text else text

    def _tagged_block(self, mark: re.Match[str]) -> str:
        if mark[0] not in self.tagged_blocks:
            raise self.module.plain_error(f"llvm.blockaddress names no reachable block: {mark[1]}")
        return self.tagged_blocks[mark[0]]

    def _add_notes(self) -> None:
        """What the module's attributes tell tools and the linker."""
        for name in "llvm.ident", "llvm.commandline":
            note = self.module.attrs.get(name)
            if isinstance(note, StringAttr):
                self.metadata.add(name, (text_item(note.value),))
        for library in _strings(self.module.attrs.get("llvm.dependent_libraries")):
            self.metadata.add("llvm.dependent-libraries", (text_item(library),))

    def _all_functions(self) -> str:
        functions = [op for op in self.ops if isinstance(op, llvm.Func)]
        self._write_all(functions)
        for function in functions:
            self.declarations.pop(function.sym_name, None)
        for text, attributes in self.declarations.values():
            comment, group = attributes_comment(attributes), self._group(attributes)
            self.functions += ["\n", f"{comment}{text}{group}\n"]
        return _CALL_GROUP.sub(lambda match: self._group(match[1]), "".join(self.functions[1:]))

    def _write_all(self, ops: Sequence[Operation]) -> None:
        for op in ops:
            try:
                self._write(op)
            except Invalid as invalid:
                raise op.error(str(invalid)) from None

    def _header(self) -> list[list[str]]:
        lines = ["; ModuleID = 'LLVMDialectModule'\n", 'source_filename = "LLVMDialectModule"\n']
        for key, name in ("llvm.data_layout", "datalayout"), ("llvm.target_triple", "triple"):
            value = self.module.attrs.get(key)
            if isinstance(value, StringAttr) and value.value:
                lines.append(f"target {name} = {string(value.value)}\n")
        assembly = _strings(self.module.attrs.get("llvm.module_asm"))
        return [lines, [f"module asm {string(line)}\n" for line in assembly]]

    def _write(self, op: Operation) -> None:
        if isinstance(op, llvm.Func):
            self._function(op)
        elif isinstance(op, llvm.Global):
            self._variable(op)
        elif isinstance(op, llvm.Structors):
            entries = self.structors.setdefault(op.name.replace(".mlir", ""), [])
            for name, priority, data in zip(op.functions, op.priorities, op.data, strict=True):
                key = self.constants.text(constant_from(data, llvm.ptr), llvm.ptr)
                entries.append(f"{{ i32 {priority}, ptr {identifier('@', name)}, ptr {key} }}")
        elif isinstance(op, llvm.Comdat):
            for selector in op.find_all(llvm.ComdatSelector):
                name = identifier("$", selector.sym_name)
                self.comdats.append(f"{name} = comdat {selector.comdat}\n")
        elif isinstance(op, llvm.LinkerOptions):
            self.metadata.add("llvm.linker.options", tuple(map(text_item, op.options)))
        else:
            from pyopt.targets.llvm_ir.rare_ops import write_top_level

            write_top_level(op, self)

    def _variable(self, op: llvm.Global) -> None:
        type, value, alignment = self._contents(op)
        words = llvm.keywords(
            "external" if op.linkage == "external" and not value else "",
            *linkage_words(op),
            "thread_local" * op.thread_local,
            op.unnamed_addr,
            f"addrspace({op.addr_space})" if op.addr_space else "",
            "externally_initialized" * op.externally_initialized,
            "constant" if op.constant else "global",
            type,
            value,
        )
        rest = "".join([", " + part for part in _placement(op, alignment)])
        self.variables.append(f"{identifier('@', op.sym_name)} ={words}{rest}\n")

    def _contents(self, op: llvm.Global) -> tuple[str, str, int | None]:
        """Its type, its initial value or "", and its alignment."""
        type = op.global_type
        name = self.types(type)
        if op.value is not None:
            data = raw_bytes(op.value, type) if self.for_compiler else None
            if data is not None and len(data) >= _LARGE_BYTES:
                alignment = op.alignment or 16
                return f"[{len(data)} x i8]", 'c"\\' + data.hex("\\") + '"', alignment
            value = self.constants.text(constant_from(op.value, type), type)
        elif op.initializer.blocks:
            value = self.constants.text(self.initial_value(op.initializer.entry), type)
        else:
            absent = "zeroinitializer" if op.linkage == "common" else "undef"
            value = "" if op.linkage in ("external", "extern_weak") else absent
        return name, value, op.alignment

    def initial_value(self, block: Block) -> Constant:
        folder = Folder(self.constants, self.addresses)
        for op in block.body_ops:
            if is_constant(op):
                folder.known[op.results[0]] = self.constant(op)[0]
            elif not folder.fold(op):
                raise op.error("cannot be part of a constant in LLVM IR")
        return folder.known[block.terminator.operands[0]]

    def _function(self, op: llvm.Func) -> None:
        type, defined = op.function_type, not op.is_declaration
        result = self.types(type.result)
        params = []
        for position, param in enumerate(type.params):
            attributes = parameter_attributes(op, "arg_attrs", position, self.types)
            params.append(
                f"{self.types(param)} {attributes}{f'%{position}' if defined else ''}".strip()
            )
        params += ["..."] * type.variadic
        returned = calling_convention(convention_of(op)) + parameter_attributes(
            op, "res_attrs", 0, self.types
        )
        attributes = function_attributes(op, kernel_settings(op))
        header = llvm.keywords(
            *linkage_words(op),
            returned + result,
            f"{identifier('@', op.sym_name)}({', '.join(params)})",
            op.unnamed_addr,
            self._group(attributes).strip(),
            *_placement(op, op.alignment),
            op.garbage_collector and f"gc {string(op.garbage_collector)}",
            f"personality ptr {identifier('@', op.personality)}"
            if defined and op.personality
            else "",
        )
        self.functions += ["\n", attributes_comment(attributes)]
        self.functions.append(f"define{header} {{\n" if defined else f"declare{header}\n")
        if defined:
            FunctionWriter(self, op).write_body()
            self.functions.append("}\n")


def _strings(listed: Attribute | None) -> list[str]:
    items = listed.items if isinstance(listed, ArrayAttr) else ()
    return [item.value for item in items if isinstance(item, StringAttr)]


def _possible_layouts(module: Operation) -> list[DataLayout]:
    """The module's own. If it has none, LLVM's default, and then what 64-bit targets make of it."""
    given = module.attrs.get("llvm.data_layout")
    if isinstance(given, StringAttr) and given.value:
        return [DataLayout(given.value)]
    return [DataLayout(), DataLayout("i64:64-i128:128")]


def _placement(op: llvm.GlobalValue, alignment: int | None) -> list[str]:
    comdat: SymbolRefAttr | None = op.comdat
    parts = [f"section {string(op.section)}"] if op.section else []
    if comdat:
        is_own = comdat.leaf == op.sym_name
        parts.append("comdat" if is_own else f"comdat({identifier('$', comdat.leaf)})")
    return parts + ([f"align {alignment}"] if alignment else [])
