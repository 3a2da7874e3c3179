"""Compiled kernels, and the devices that they are compiled for."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from pyopt.dialects.gpu.attributes import parse_named
from pyopt.ir import (
    ArrayAttr,
    Attribute,
    DictAttr,
    Formatter,
    IntegerAttr,
    IRError,
    Operation,
    Type,
    quote,
)
from pyopt.spec.kinds import AttrOf
from pyopt.spec.parametric import DialectAttr, Stripped

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser

_ARRAY = AttrOf(ArrayAttr, "array")
_DICTIONARY = AttrOf(DictAttr, "dictionary")


class Target(DialectAttr):
    """The base of attributes that describe a device to compile for, such as `#nvvm.target`."""

    def verify_module(self, module: Operation) -> None:
        """Raise if the gpu.module uses what this device lacks."""


class KernelMetadata(DialectAttr, name="gpu.kernel_metadata"):
    """What is known of one kernel in an object."""

    name: str
    function_type: Type
    arg_attrs: Attribute | None = None
    metadata: Attribute | None = None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position
        p.expect("<")
        name = p.string()
        p.expect(",")
        type = p.type()
        readers = {"arg_attrs": _ARRAY.parse, "metadata": _DICTIONARY.parse}
        kernel = cls(name, type, **(parse_named(p, readers) if p.accept(",") else {}))
        p.expect(">")
        if not name:
            raise p.error("the kernel name can't be empty", start)
        if kernel.arg_attrs and not all(map(_DICTIONARY.accepts, kernel.arg_attrs.children())):
            raise p.error("all attributes in the array must be a dictionary attribute", start)
        return kernel

    def format_body(self, f: Formatter) -> str:
        parts = [quote(self.name), f.text(self.function_type)]
        for key, attr in ("arg_attrs", self.arg_attrs), ("metadata", self.metadata):
            if attr is not None:
                parts.append(f"{key} = {f.text(attr)}")
        return f"<{', '.join(parts)}>"


class KernelTable(DialectAttr, name="gpu.kernel_table"):
    """The kernels of an object, sorted by name."""

    kernels: tuple[KernelMetadata, ...] = ()

    @classmethod
    def of(cls, kernels: Sequence[KernelMetadata]) -> Self:
        return cls(tuple(sorted(kernels, key=lambda kernel: kernel.name)))

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position
        kind = Stripped(KernelMetadata, "kernel")
        p.expect("<")
        kernels = p.delimited("[", lambda: kind.unwrap(kind.parse(p)), "]") if p.peek("[") else []
        p.expect(">")
        if len({kernel.name for kernel in kernels}) != len(kernels):
            raise p.error("expected all kernels to be uniquely named", start)
        return cls.of(kernels)

    def format_body(self, f: Formatter) -> str:
        return f"<[{f.texts(self.kernels)}]>" if self.kernels else "<>"


_KERNELS = Stripped(KernelTable, "kernel table")


class Object(DialectAttr, name="gpu.object"):
    """The code of a module for one target. `encoding` is offload, assembly, bin or fatbin."""

    target: Attribute
    encoding: str
    data: str
    properties: Attribute | None = None
    kernels: Attribute | None = None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position
        p.expect("<")
        target = p.attribute()
        p.expect(",")
        properties = _parse_parameter(p, "properties", _DICTIONARY, "DictionaryAttr")
        kernels = _parse_parameter(p, "kernels", _KERNELS, "KernelTableAttr")
        encoding = p.optional_keyword()
        if encoding not in ("", "offload", "assembly", "bin", "fatbin"):
            raise p.error("expected keyword for GPU object format")
        if encoding and not p.accept("="):
            raise p.error("expected an equal sign")
        data = p.string()
        p.expect(">")
        if not isinstance(target, Target):
            promise = "must implement or promise the `gpu::TargetAttrInterface`"
            raise p.error(f"the target attribute {promise}", start)
        return cls(target, encoding or "fatbin", data, properties, kernels)

    def format_body(self, f: Formatter) -> str:
        parts = [f.text(self.target)]
        if self.properties is not None:
            parts.append(f"properties = {f.text(self.properties)}")
        if self.kernels is not None:
            parts.append(f"kernels = {_KERNELS.format(f, self.kernels)}")
        label = "" if self.encoding == "fatbin" else f"{self.encoding} = "
        return f"<{', '.join(parts)}, {label}{quote(self.data)}>"


def _parse_parameter(
    p: Parser, name: str, kind: AttrOf[DictAttr] | AttrOf[KernelTable], noun: str
) -> Attribute | None:
    """An optional `name = ...,`"""
    if not p.accept(name):
        return None
    p.expect("=")
    start = p.position
    try:
        attr = kind.parse(p)
    except IRError as error:
        p.advance(start)
        p.optional_keyword()
        failed = f"failed to parse GPU_ObjectAttr parameter '{name}' which is to be a `{noun}`"
        raise error.then(p.error(failed, _end_of_attribute(p))) from None
    p.expect(",")
    return attr


def _end_of_attribute(p: Parser) -> int:
    if p.peek("#"):
        p.advance(p.suffix_end())
    return p.balanced_end() if p.peek("<") or p.peek("{") else p.position


class SelectObject(DialectAttr, name="gpu.select_object"):
    """Which object of a gpu.binary to load: by its position or target, and by default the first."""

    target: Attribute | None = None

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position
        if not p.accept("<"):
            return cls()
        target = p.attribute()
        p.expect(">")
        if isinstance(target, IntegerAttr):
            if target.value < 0:
                raise p.error("the object index must be positive", start)
        elif not isinstance(target, Target):
            raise p.error("the target attribute must be a GPU Target attribute", start)
        return cls(target)

    def format_body(self, f: Formatter) -> str:
        return "" if self.target is None else f"<{f.text(self.target)}>"
