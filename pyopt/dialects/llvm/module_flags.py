"""Settings of a whole module that the linker merges."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from pyopt.dialects.llvm.globals import ModuleSetting
from pyopt.dialects.llvm.records import Nested, Record, Referring, Several
from pyopt.ir import Attribute, Formatter, IntegerAttr, StringAttr, quote
from pyopt.spec.declaration import Invalid
from pyopt.spec.fields import Prop
from pyopt.spec.kinds import (
    ARRAY_ATTR,
    FLAT_SYMBOL_REF,
    FLOAT_ATTR,
    I64_ATTR,
    ArrayOf,
    AttrOf,
    IntEnum,
)
from pyopt.spec.parametric import DialectAttr

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser

_BEHAVIOR = IntEnum("error warning require override append append_unique max min".split())


class CallGraphEdge(Referring, name="llvm.cgprofile_entry"):
    keys = {"from": FLAT_SYMBOL_REF, "to": FLAT_SYMBOL_REF, "count": I64_ATTR}
    required = ("count",)


class ProfileCutOff(Record, name="llvm.profile_summary_detailed"):
    required = ("cut_off", "min_count", "num_counts")
    keys = dict.fromkeys(required, I64_ATTR)


_TOTALS = "total_count max_count max_internal_count max_function_count num_counts num_functions"


class ProfileSummary(Record, name="llvm.profile_summary"):
    keys = {
        "format": IntEnum(["SampleProfile", "InstrProf", "CSInstrProf"]),
        **dict.fromkeys([*_TOTALS.split(), "is_partial_profile"], I64_ATTR),
        "partial_profile_ratio": FLOAT_ATTR,
        "detailed_summary": Several(Nested("profile_summary_detailed")),
    }
    required = ("format", *_TOTALS.split(), "detailed_summary")


class ModuleFlag(DialectAttr, name="llvm.mlir.module_flag"):
    """`<max, "PIC Level", 2 : i32>`: how to merge it, its key and its value."""

    behavior: Attribute
    key: str
    value: Attribute

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        behavior = _BEHAVIOR.parse(p)
        p.expect(",")
        key = p.string()
        p.expect(",")
        value = p.attribute()
        p.expect(">")
        _check_value(key, value)
        return cls(behavior, key, value)

    @property
    def behavior_number(self) -> int:
        """LLVM counts from 1."""
        return I64_ATTR.unwrap(self.behavior) + 1

    def format_body(self, f: Formatter) -> str:
        return f"<{_BEHAVIOR.format(f, self.behavior)}, {quote(self.key)}, {f.text(self.value)}>"

    def children(self) -> Sequence[Attribute]:
        return (self.value,)

    def with_children(self, children: Sequence[Attribute]) -> Attribute:
        return self.replace(value=children[0])


def _check_value(key: str, value: Attribute) -> None:
    if key == "CG Profile":
        if not ArrayOf(AttrOf(CallGraphEdge, ""), "").accepts(value):
            raise Invalid("'CG Profile' key expects an array of '#llvm.cgprofile_entry'")
    elif key == "ProfileSummary":
        if not isinstance(value, ProfileSummary):
            raise Invalid("'ProfileSummary' key expects a '#llvm.profile_summary' attribute")
    elif not isinstance(value, (IntegerAttr, StringAttr)):
        supported = "only integer and string values are currently supported"
        raise Invalid(f"{supported} for unknown key '{quote(key)}'")


class ModuleFlags(ModuleSetting, name="llvm.module_flags"):
    """Lists the module's flags."""

    flags = Prop(ARRAY_ATTR)
    syntax = "flags attr_dict"

    def verify_types(self) -> None:
        if not all(isinstance(flag, ModuleFlag) for flag in self.flags):
            raise self.error("expected a module flag attribute")


class DependentLibraries(DialectAttr, name="llvm.dependent_libraries"):
    """The libraries that the module must be linked with."""

    libraries: tuple[str, ...]

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return cls(tuple(p.delimited("<", p.string, ">")))

    def format_body(self, f: Formatter) -> str:
        return f"<{', '.join(map(quote, self.libraries))}>"
