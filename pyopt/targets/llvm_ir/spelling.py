"""How LLVM IR spells names, strings and types. Users' text is always escaped."""

from __future__ import annotations

import re

from pyopt.dialects import llvm
from pyopt.ir import FloatType, IntegerType, Type, VectorType
from pyopt.ir.attribute import to_bytes
from pyopt.spec.declaration import Invalid

_PLAIN_NAME = re.compile(r"[-a-zA-Z._][-a-zA-Z._0-9]*")
_ESCAPED = re.compile(rb'[^ -~]|["\\]')
_FLOATS = {
    "f16": "half",
    "bf16": "bfloat",
    "f32": "float",
    "f64": "double",
    "f80": "x86_fp80",
    "f128": "fp128",
}


def _escape(match: re.Match[bytes]) -> bytes:
    return b"\\\\" if match[0] == b"\\" else b"\\%02X" % match[0][0]


def string(text: str | bytes) -> str:
    data = to_bytes(text) if isinstance(text, str) else text
    return '"' + _ESCAPED.sub(_escape, data).decode() + '"'


def identifier(sigil: str, name: str) -> str:
    if not name or "\0" in name:
        raise Invalid("a name in LLVM IR cannot be empty or contain a null byte")
    return sigil + (name if _PLAIN_NAME.fullmatch(name) else string(name))


def linkage_words(op: llvm.Linked) -> tuple[str, str, str]:
    """Its linkage, locality and visibility, each empty where LLVM implies it."""
    is_implied = op.linkage in ("internal", "private") or op.visibility
    locality = "dso_local" if op.dso_local and not is_implied else ""
    return "" if op.linkage == "external" else op.linkage, locality, op.visibility


def mangled(type: Type) -> str:
    """As it appears in the name of an overloaded intrinsic."""
    if isinstance(type, VectorType):
        return f"{'nxv' if type.is_scalable else 'v'}{type.shape[0]}{mangled(type.element)}"
    if isinstance(type, llvm.PointerType):
        return f"p{type.space}"
    if isinstance(type, llvm.ArrayType):
        return f"a{type.count}{mangled(type.element)}"
    if isinstance(type, llvm.StructType):
        return f"sl_{''.join(map(mangled, type.fields))}s"
    return "ppcf128" if isinstance(type, llvm.PpcFp128Type) else str(type)


class TypeNames:
    """Spells types, and collects the definitions of the named structs among them."""

    def __init__(self) -> None:
        self.known: dict[Type, str] = {}
        self.definitions: dict[str, str] = {}

    def __call__(self, type: Type) -> str:
        text = self.known.get(type)
        if text is None:
            text = self.known[type] = self._spell(type)
        return text

    def _spell(self, type: Type) -> str:
        if not llvm.is_outwardly_compatible(type):
            raise Invalid(f"LLVM IR has no type '{type}'")
        if isinstance(type, IntegerType):
            return f"i{type.width}"
        if isinstance(type, FloatType):
            return _FLOATS[type.semantics.name]
        if isinstance(type, VectorType):
            return f"<{'vscale x ' * type.is_scalable}{type.shape[0]} x {self(type.element)}>"
        if isinstance(type, llvm.PointerType):
            return f"ptr addrspace({type.space})" if type.space else "ptr"
        if isinstance(type, llvm.ArrayType):
            return f"[{type.count} x {self(type.element)}]"
        if isinstance(type, llvm.StructType):
            return self._struct(type)
        if isinstance(type, llvm.FuncType):
            params = [*map(self, type.params), *["..."] * type.variadic]
            return f"{self(type.result)} ({', '.join(params)})"
        if isinstance(type, llvm.TargetType):
            parts = [string(type.identifier), *map(self, type.types), *map(str, type.numbers)]
            return f"target({', '.join(parts)})"
        return str(type).removeprefix("!llvm.")

    def _struct(self, type: llvm.StructType) -> str:
        if type.reference:
            raise Invalid(f"the struct '{type.identifier}' contains itself")
        if type.identifier is None:
            return self._body(type)
        stem = type.identifier or "struct"
        name = identifier("%", stem)
        while name in self.definitions:
            name = identifier("%", f"{stem}.{len(self.known)}")
            stem += "_"
        self.definitions[name] = ""  # it is listed before the structs in it
        self.definitions[name] = self._body(type)
        return name

    def _body(self, type: llvm.StructType) -> str:
        return "opaque" if type.opaque else braced(type, [self(field) for field in type.fields])


def braced(type: llvm.StructType, members: list[str]) -> str:
    text = "{ " + ", ".join(members) + " }" if members else "{}"
    return f"<{text}>" if type.packed else text
