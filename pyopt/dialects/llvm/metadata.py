"""Attributes that describe code to LLVM's optimiser: loop hints, alias scopes, ranges and so on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Self

from pyopt.dialects.llvm.records import FALSE_BY_DEFAULT, Nested, Record, Several
from pyopt.ir import ArrayAttr, Attribute, Formatter, IntegerType, Type, quote, to_signed
from pyopt.spec.declaration import Invalid
from pyopt.spec.kinds import (
    ANY_ATTR,
    BOOL_ATTR,
    I64_ATTR,
    INTEGER_ATTR,
    STRING_ATTR,
    TYPE_ATTR,
    IntEnum,
    Kind,
)
from pyopt.spec.parametric import DialectAttr, Stripped

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser


def _flags(names: str) -> dict[str, Kind[Any]]:
    return dict.fromkeys(names.split(), BOOL_ATTR)


def _followups(names: str) -> dict[str, Kind[Any]]:
    return {"followup" + name: Nested("loop_annotation") for name in [*names.split(), "All"]}


class _LoopHint(Record):
    aliased = True


class LoopVectorize(_LoopHint, name="llvm.loop_vectorize"):
    keys = (
        _flags("disable predicateEnable scalableEnable")
        | {"width": INTEGER_ATTR}
        | _followups("Vectorized Epilogue")
    )


class LoopInterleave(_LoopHint, name="llvm.loop_interleave"):
    keys = {"count": INTEGER_ATTR}
    required = ("count",)


class LoopUnroll(_LoopHint, name="llvm.loop_unroll"):
    keys = (
        _flags("disable")
        | {"count": INTEGER_ATTR}
        | _flags("runtimeDisable full")
        | _followups("Unrolled Remainder")
    )


class LoopUnrollAndJam(_LoopHint, name="llvm.loop_unroll_and_jam"):
    keys = (
        _flags("disable")
        | {"count": INTEGER_ATTR}
        | _followups("Outer Inner RemainderOuter RemainderInner")
    )


class LoopLicm(_LoopHint, name="llvm.loop_licm"):
    keys = _flags("disable versioningDisable")


class LoopDistribute(_LoopHint, name="llvm.loop_distribute"):
    keys = _flags("disable") | _followups("Coincident Sequential Fallback")


class LoopPipeline(_LoopHint, name="llvm.loop_pipeline"):
    keys = {"disable": BOOL_ATTR, "initiationinterval": INTEGER_ATTR}


class LoopPeeled(_LoopHint, name="llvm.loop_peeled"):
    keys = {"count": INTEGER_ATTR}


class LoopUnswitch(_LoopHint, name="llvm.loop_unswitch"):
    keys = _flags("partialDisable")


class LoopAnnotation(_LoopHint, name="llvm.loop_annotation"):
    """The hints on the branch that closes a loop."""

    keys = {
        "disableNonforced": BOOL_ATTR,
        **{name: Nested("loop_" + name) for name in ("vectorize", "interleave", "unroll")},
        "unrollAndJam": Nested("loop_unroll_and_jam"),
        **{n: Nested("loop_" + n) for n in "licm distribute pipeline peeled unswitch".split()},
        **_flags("mustProgress isVectorized"),
        "startLoc": ANY_ATTR,
        "endLoc": ANY_ATTR,
        "parallelAccesses": Several(Nested("access_group")),
    }


class AccessGroup(Record, name="llvm.access_group"):
    keys = {"id": ANY_ATTR}
    required = ("id",)
    aliased = True


class AliasScopeDomain(Record, name="llvm.alias_scope_domain"):
    keys = {"id": ANY_ATTR, "description": STRING_ATTR}
    required = ("id",)
    aliased = True


class AliasScope(Record, name="llvm.alias_scope"):
    keys = {"id": ANY_ATTR, "domain": Nested("alias_scope_domain"), "description": STRING_ATTR}
    required = ("id", "domain")
    aliased = True


class _Members(Kind[Attribute]):
    """`{<#type, 0>, <#other, 4>}`, held as an array of pairs."""

    def parse(self, p: Parser) -> Attribute:
        def member() -> Attribute:
            p.expect("<")
            node = p.attribute()
            p.expect(",")
            pair = ArrayAttr.get([node, I64_ATTR.parse(p)])
            p.expect(">")
            return pair

        return ArrayAttr.get(p.delimited("{", member, "}"))

    def format(self, f: Formatter, attr: Attribute) -> str:
        pairs = [pair.children() for pair in attr.children()]
        return (
            "{" + ", ".join([f"<{f.text(n)}, {I64_ATTR.format(f, at)}>" for n, at in pairs]) + "}"
        )


class TbaaRoot(Record, name="llvm.tbaa_root"):
    keys = {"id": STRING_ATTR}
    aliased = True

    @classmethod
    def parse(cls, p: Parser) -> Self:
        return super().parse(p) if p.peek("<") else cls(())

    def format_body(self, f: Formatter) -> str:
        return super().format_body(f) if self.entries else ""


class TbaaType(Record, name="llvm.tbaa_type_desc"):
    keys = {"id": STRING_ATTR, "members": _Members("members")}
    required = ("id", "members")
    aliased = True


class TbaaTag(Record, name="llvm.tbaa_tag"):
    """Which type an access has, for type-based alias analysis."""

    required = ("base_type", "access_type", "offset")
    keys = {
        **dict.fromkeys(required[:2], Nested("tbaa_type_desc")),
        "offset": I64_ATTR,
        "constant": FALSE_BY_DEFAULT,
    }
    aliased = True


class MemoryEffects(Record, name="llvm.memory_effects"):
    """Whether a function reads or writes each kind of memory."""

    required = ("other", "argMem", "inaccessibleMem", "errnoMem", "targetMem0", "targetMem1")
    keys = dict.fromkeys(required, IntEnum(["none", "read", "write", "readwrite"]))


class VScaleRange(Record, name="llvm.vscale_range"):
    required = ("minRange", "maxRange")
    keys = dict.fromkeys(required, INTEGER_ATTR)


class VecTypeHint(Record, name="llvm.vec_type_hint"):
    keys = {"hint": TYPE_ATTR, "is_signed": FALSE_BY_DEFAULT}
    required = ("hint",)


class Dereferenceable(Record, name="llvm.dereferenceable"):
    keys = {"bytes": I64_ATTR, "mayBeNull": FALSE_BY_DEFAULT}
    required = ("bytes",)


class Target(Record, name="llvm.target"):
    keys = {"triple": STRING_ATTR, "chip": STRING_ATTR, "features": Nested("target_features")}
    required = ("triple", "chip")


class TargetFeatures(DialectAttr, name="llvm.target_features"):
    """`<["+avx2", "-sse4a"]>`"""

    features: tuple[str, ...]

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        features = p.delimited("[", p.string, "]")
        p.expect(">")
        for feature in features:
            if not feature:
                raise Invalid("target features can not be null or empty")
            if feature[0] not in "+-":
                raise Invalid("target features must start with '+' or '-'")
            if "," in feature:
                raise Invalid("target features can not contain ','")
        return cls(tuple(features))

    def format_body(self, f: Formatter) -> str:
        return f"<[{', '.join(map(quote, self.features))}]>"


class ConstantRange(DialectAttr, name="llvm.constant_range"):
    """`<i32, 0, 64>`: from `lower` up to, but not including, `upper`."""

    width: int
    lower: int
    upper: int

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        start = p.position
        type = p.type()
        if not isinstance(type, IntegerType):
            raise p.error("invalid kind of type specified", start)
        p.expect(",")
        lower = p.integer()
        p.expect(",")
        upper = p.integer()
        p.expect(">")
        return cls(type.width, to_signed(lower, type.width), to_signed(upper, type.width))

    def format_body(self, f: Formatter) -> str:
        return f"<i{self.width}, {self.lower}, {self.upper}>"


class MmraTag(DialectAttr, name="llvm.mmra_tag"):
    """`<"prefix":"suffix">`: relaxes the order between atomics whose suffixes differ."""

    prefix: str
    suffix: str

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        prefix = p.string()
        p.expect(":")
        tag = cls(prefix, p.string())
        p.expect(">")
        return tag

    def format_body(self, f: Formatter) -> str:
        return f"<{quote(self.prefix)}:{quote(self.suffix)}>"

    def alias_prefix(self) -> str:
        return self.mnemonic


class WorkgroupAttribution(DialectAttr, name="llvm.mlir.workgroup_attribution"):
    """The size of the workgroup memory that a kernel's argument points to."""

    count: Attribute
    element: Type

    @classmethod
    def parse(cls, p: Parser) -> Self:
        p.expect("<")
        count = INTEGER_ATTR.parse(p)
        p.expect(",")
        element = p.type()
        p.expect(">")
        return cls(count, element)

    def format_body(self, f: Formatter) -> str:
        return f"<{f.text(self.count)}, {f.text(self.element)}>"


LOOP_ANNOTATION = Stripped(LoopAnnotation, "LLVM loop annotation")
MEMORY_EFFECTS = Stripped(MemoryEffects, "LLVM memory effects")
DEREFERENCEABLE = Stripped(Dereferenceable, "LLVM dereferenceable attribute")
