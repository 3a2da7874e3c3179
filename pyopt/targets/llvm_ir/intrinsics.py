"""The attributes that LLVM gives the declaration of each intrinsic."""

from __future__ import annotations

from collections.abc import Sequence

_PLAIN = "nocallback nofree nosync nounwind willreturn"
_PURE = "nocallback nofree nosync nounwind speculatable willreturn memory(none)"
_MAY_SYNC = "nocallback nofree nounwind willreturn"
_GROUPS = {
    _PURE.replace("nofree", "nocreateundeforpoison nofree"): """
        sin cos exp exp2 exp10 log log2 log10 sqrt fabs ceil floor trunc round roundeven rint
        nearbyint copysign pow powi ldexp frexp maxnum minnum maximum minimum fma fmuladd lround
        llround lrint llrint bitreverse bswap ctpop smax smin umax umin sadd.sat uadd.sat ssub.sat
        usub.sat fshl fshr scmp ucmp sadd.with.overflow uadd.with.overflow ssub.with.overflow
        usub.with.overflow smul.with.overflow umul.with.overflow is.fpclass ptrmask""",
    _PLAIN: "stacksave stackrestore va_start va_end va_copy",
    f"{_PLAIN} memory(none)": """
        stepvector expect expect.with.probability vp.sdiv vp.udiv vp.srem vp.urem""",
    f"convergent {_PLAIN} memory(none)": "is.constant",
    f"{_PLAIN} memory(read)": "masked.gather masked.expandload",
    f"{_PLAIN} memory(write)": "masked.scatter",
    f"{_PLAIN} memory(argmem: read)": "masked.load vp.load matrix.column.major.load",
    f"{_PLAIN} memory(argmem: write)": """
        masked.store masked.compressstore vp.store matrix.column.major.store""",
    f"{_PLAIN} memory(argmem: readwrite)": """
        lifetime.start lifetime.end invariant.start invariant.end""",
    f"{_PLAIN} memory(inaccessiblemem: write)": "assume",
    f"{_PLAIN} memory(inaccessiblemem: readwrite)": "experimental.noalias.scope.decl",
    f"{_PLAIN} memory(argmem: readwrite, inaccessiblemem: readwrite)": "prefetch",
    _PURE.replace("none", "inaccessiblemem: readwrite"): "launder.invariant.group",
    f"{_MAY_SYNC} memory(argmem: readwrite)": "memcpy memcpy.inline memmove",
    f"{_MAY_SYNC} memory(argmem: write)": "memset memset.inline",
    "cold noreturn nounwind memory(inaccessiblemem: write)": "trap ubsantrap",
    "nounwind": "debugtrap",
    "nounwind memory(none)": "eh.typeid.for",
}
_OF_FUNCTION = {stem: words for words, stems in _GROUPS.items() for stem in stems.split()}
_STRICT = "nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite)"

_KEPT, _READ, _WRITTEN = "captures(none)", "readonly captures(none)", "writeonly captures(none)"
_OF_PARAMETERS: dict[str, Sequence[str]] = {
    "assume": ["noundef"],
    "prefetch": [_READ],
    "threadlocal.address": ["nonnull"],
    "memmove": [_WRITTEN, _READ],
    "matrix.column.major.store": ["", _WRITTEN],
    "invariant.start": ["immarg", _KEPT],
    "invariant.end": ["", "immarg", _KEPT],
    **dict.fromkeys(["memcpy", "memcpy.inline"], ("noalias " + _WRITTEN, "noalias " + _READ)),
    **dict.fromkeys(["memset", "memset.inline"], (_WRITTEN,)),
    **dict.fromkeys(["masked.store", "masked.compressstore", "vp.store"], ("", _KEPT)),
    **dict.fromkeys(["masked.load", "masked.expandload", "vp.load"], (_KEPT,)),
    **dict.fromkeys(["lifetime.start", "lifetime.end", "matrix.column.major.load"], (_KEPT,)),
}


def function_attributes_of(stem: str) -> str:
    """`stem` is its name without `llvm.` and the types."""
    return _STRICT if stem.startswith("experimental.constrained") else _OF_FUNCTION.get(stem, _PURE)


def signature(stem: str, result: str, callee: str, params: list[str], immediates: int) -> str:
    """The last parameters are `immediates`."""
    known = _OF_PARAMETERS.get(stem, [])
    attributes = [*known, *[""] * (len(params) - immediates - len(known)), *["immarg"] * immediates]
    listed = ", ".join([f"{p} {a}".strip() for p, a in zip(params, attributes, strict=True)])
    if stem in ("scmp", "ucmp"):
        result = f"range({result.strip('<>').split()[-1]} -1, 2) {result}"
    return f"{'nonnull ' * (stem == 'threadlocal.address')}{result} {callee}({listed})"
