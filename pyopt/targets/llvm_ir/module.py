"""A whole module: its globals and functions, and the declarations and metadata that they need."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.ir import ArrayAttr, Attribute, Operation, StringAttr, SymbolRefAttr, Type
from pyopt.spec.declaration import Invalid
from pyopt.spec.mixed import constant_of
from pyopt.targets.llvm_ir import calls  # noqa: F401 - it registers instructions
from pyopt.targets.llvm_ir.annotations import (
    calling_convention,
    function_attributes,
    parameter_attributes,
)
from pyopt.targets.llvm_ir.constants import Constants, Initializer, raw_bytes
from pyopt.targets.llvm_ir.devices import convention_of, kernel_attributes
from pyopt.targets.llvm_ir.function import FunctionWriter, untranslatable
from pyopt.targets.llvm_ir.spelling import TypeNames, identifier, string

_LARGE_BYTES = 1024


def translate(module: Operation, arrays_as_bytes: bool = False) -> str:
    """LLVM IR for a module in the llvm dialect. Raises IRError at an op that has no translation.

    `arrays_as_bytes` writes large globals as little-endian bytes, which LLVM reads much faster.
    """
    return ModuleWriter(module, arrays_as_bytes).text()


class ModuleWriter:
    def __init__(self, module: Operation, arrays_as_bytes: bool) -> None:
        self.module = module
        self.arrays_as_bytes = arrays_as_bytes
        self.types = TypeNames()
        self.constants = Constants(self.types)
        self.declarations: dict[str, str] = {}  # of intrinsics, by name
        self.nodes: dict[str, str] = {}
        self.comdats: list[str] = []
        self.variables: list[str] = []
        self.functions: list[str] = []
        self.structors: dict[str, list[str]] = {}
        self.linker_options: list[str] = []
        self._known_constants: dict[tuple[Attribute | None, Type], str] = {}

    def constant(self, op: Operation) -> str:
        attr, type = key = constant_of(op.results[0]), op.results[0].type
        if key not in self._known_constants:
            try:
                self._known_constants[key] = self.constants.text(attr, type) if attr else "none"
            except Invalid as invalid:
                raise op.error(str(invalid)) from None
        return self._known_constants[key]

    def metadata(self, contents: str) -> str:
        """The name of the node `!{contents}`."""
        return self.nodes.setdefault(f"!{{{contents}}}", f"!{len(self.nodes)}")

    def loop_metadata(self, properties: list[str]) -> str:
        name = f"!{len(self.nodes)}"
        return self.nodes.setdefault(f"distinct !{{{', '.join([name, *properties])}}}", name)

    def text(self) -> str:
        ops = self.module.regions[0].entry.ops
        for op in ops:
            try:
                self._write(op)
            except Invalid as invalid:
                raise op.error(str(invalid)) from None
        for op in ops:
            if isinstance(op, llvm.Func):
                self.declarations.pop(op.sym_name, None)
        entry = "{ i32, ptr, ptr }"
        for name, items in self.structors.items():
            listed = ", ".join([f"{entry} {item}" for item in items])
            self.variables.append(
                f"@{name} = appending global [{len(items)} x {entry}] [{listed}]\n"
            )
        options = ", ".join(self.linker_options)
        sections = [
            self._header(),
            [f"{name} = type {body}\n" for name, body in self.types.definitions.items()],
            self.comdats,
            self.variables,
            self.functions[1:],
            list(self.declarations.values()),
            [f"!llvm.linker.options = !{{{options}}}\n"] * bool(options),
            [f"{name} = {node}\n" for node, name in self.nodes.items()],
        ]
        return "\n".join(["".join(section) for section in sections if section])

    def _header(self) -> list[str]:
        lines = ["; ModuleID = 'LLVMDialectModule'\n", 'source_filename = "LLVMDialectModule"\n']
        for key, name in ("llvm.data_layout", "datalayout"), ("llvm.target_triple", "triple"):
            value = self.module.attrs.get(key)
            if isinstance(value, StringAttr) and value.value:
                lines.append(f"target {name} = {string(value.value)}\n")
        assembly = self.module.attrs.get("llvm.module_asm")
        for line in assembly.items if isinstance(assembly, ArrayAttr) else ():
            lines += [f"module asm {string(line.value)}\n"] if isinstance(line, StringAttr) else []
        return lines

    def _write(self, op: Operation) -> None:
        if isinstance(op, llvm.Func):
            self._function(op)
        elif isinstance(op, llvm.Global):
            self._variable(op)
        elif isinstance(op, llvm.Structors):
            entries = self.structors.setdefault(op.name.replace(".mlir", ""), [])
            for name, priority, data in zip(op.functions, op.priorities, op.data, strict=True):
                key = self.constants.text(data, llvm.ptr)
                entries.append(f"{{ i32 {priority}, ptr {identifier('@', name)}, ptr {key} }}")
        elif isinstance(op, llvm.Comdat):
            for selector in op.find_all(llvm.ComdatSelector):
                name = identifier("$", selector.sym_name)
                self.comdats.append(f"{name} = comdat {selector.comdat}\n")
        elif isinstance(op, llvm.LinkerOptions):
            options = ", ".join(["!" + string(option) for option in op.options])
            self.linker_options.append(self.metadata(options))
        else:
            raise untranslatable(op)

    def _variable(self, op: llvm.Global) -> None:
        type, value, alignment = self._contents(op)
        linkage = "" if value and op.linkage == "external" else op.linkage
        words = llvm.keywords(
            linkage,
            "dso_local" * op.dso_local,
            op.visibility,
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
        if op.value is not None:
            data = raw_bytes(op.value, type) if self.arrays_as_bytes else None
            if data is not None and len(data) >= _LARGE_BYTES:
                alignment = op.alignment or 16
                return f"[{len(data)} x i8]", 'c"\\' + data.hex("\\") + '"', alignment
            value = self.constants.text(op.value, type)
        elif op.initializer.blocks:
            value = Initializer(self.constants).evaluate(op.initializer.entry)
        else:
            absent = "zeroinitializer" if op.linkage == "common" else "undef"
            value = "" if op.linkage in ("external", "extern_weak") else absent
        return self.types(type), value, op.alignment

    def _function(self, op: llvm.Func) -> None:
        body = None if op.is_declaration else FunctionWriter(self, op.body)
        type = op.function_type
        params = []
        for position, param in enumerate(type.params):
            attributes = parameter_attributes(op, "arg_attrs", position, self.types)
            params.append(
                f"{self.types(param)} {attributes}{f'%{position}' if body else ''}".strip()
            )
        params += ["..."] * type.variadic
        returned = calling_convention(convention_of(op)) + parameter_attributes(
            op, "res_attrs", 0, self.types
        )
        header = llvm.keywords(
            "" if op.linkage == "external" else op.linkage,
            "dso_local" * op.dso_local,
            op.visibility,
            returned + self.types(type.result),
            f"{identifier('@', op.sym_name)}({', '.join(params)})",
            op.unnamed_addr,
            *function_attributes(op),
            *kernel_attributes(op),
            *_placement(op, op.alignment),
            op.garbage_collector and f"gc {string(op.garbage_collector)}",
            op.personality and f"personality ptr {identifier('@', op.personality)}",
        )
        self.functions += ["\n", f"define{header} {{\n" if body else f"declare{header}\n"]
        if body:
            body.write_body(self.functions)
            self.functions.append("}\n")


def _placement(op: llvm.GlobalValue, alignment: int | None) -> list[str]:
    comdat: SymbolRefAttr | None = op.comdat
    parts = [f"section {string(op.section)}"] if op.section else []
    parts += [f"comdat({identifier('$', comdat.leaf)})"] if comdat else []
    return parts + ([f"align {alignment}"] if alignment else [])
