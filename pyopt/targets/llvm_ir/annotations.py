"""The attributes of functions and parameters, and loop metadata."""

from __future__ import annotations

import re
from collections.abc import Mapping

from pyopt.dialects import llvm
from pyopt.ir import ArrayAttr, Attribute, IntegerAttr, Operation, StringAttr, Type
from pyopt.targets.llvm_ir.spelling import TypeNames, string

_FLAGS = {
    "convergent": "convergent",
    "no_inline": "noinline",
    "always_inline": "alwaysinline",
    "inline_hint": "inlinehint",
    "no_unwind": "nounwind",
    "will_return": "willreturn",
    "optimize_none": "optnone",
}
_SETTINGS = (
    "target_cpu tune_cpu reciprocal_estimates prefer_vector_width denormal_fp_math"
    " denormal_fp_math_f32 fp_contract instrument_function_entry instrument_function_exit"
    " no_infs_fp_math no_nans_fp_math no_signed_zeros_fp_math frame_pointer target_features"
).split()
_KEYWORD_ATTRIBUTES = (
    "alwaysinline builtin cold convergent hot inlinehint minsize mustprogress naked nobuiltin"
    " nocallback noduplicate nofree noimplicitfloat noinline nomerge norecurse noredzone noreturn"
    " nosync nounwind nonlazybind optsize optnone presplitcoroutine returns_twice speculatable ssp"
    " sspreq sspstrong strictfp willreturn memory alignstack uwtable vscale_range"
).split()
"""In LLVM's order, which has strings after them. `passthrough` names any other as a string."""
_WITH_ARGUMENTS = ("memory", "alignstack", "vscale_range")
_LOCATIONS = {
    "argMem": "argmem",
    "inaccessibleMem": "inaccessiblemem",
    "errnoMem": "errnomem",
    "targetMem0": "target_mem0",
    "targetMem1": "target_mem1",
}
_PARAMETER_ORDER = (
    "inreg nest noalias nofree noundef nonnull readnone readonly returned signext writeonly zeroext"
    " byref byval elementtype inalloca preallocated sret align nocapture dereferenceable"
    " dereferenceable_or_null alignstack range"
).split()


def function_attributes(op: Operation, settings: Mapping[str, str] | None = None) -> str:
    """Of a function or a call, with further `settings`."""
    words = {word: word for key, word in _FLAGS.items() if key in op.attrs}
    strings = dict(settings or {})
    for key in _SETTINGS if isinstance(op, llvm.Func) and not op.is_declaration else ():
        if key in op.attrs:
            strings[key.replace("_", "-")] = _setting(op.attrs[key])
    effects = op.attrs.get("memory_effects")
    if isinstance(effects, llvm.MemoryEffects):
        words["memory"] = _memory(effects)
    bounds = op.attrs.get("vscale_range")
    if isinstance(bounds, llvm.VScaleRange):
        least, greatest = bounds.get("minRange").value, bounds.get("maxRange").value
        words["vscale_range"] = f"vscale_range({least},{greatest})"
    passed = op.attrs.get("passthrough")
    for item in passed.items if isinstance(passed, ArrayAttr) else ():
        name, value = [*map(_setting, item.children() or [item]), ""][:2]
        if name == "alignstack" and value.isdecimal():
            words[name] = f"{name}={int(value)}"
        elif name in _KEYWORD_ATTRIBUTES and name not in _WITH_ARGUMENTS and not value:
            words[name] = name
        else:
            strings[name] = value
    texts = [words[name] for name in _KEYWORD_ATTRIBUTES if name in words] if words else []
    for name, value in sorted(strings.items()):
        texts.append(f"{string(name)}={string(value)}" if value else string(name))
    return " ".join(texts)


def _memory(effects: llvm.MemoryEffects) -> str:
    usual = effects.get("other")
    places = [
        f"{n}: {effects.get(key)}" for key, n in _LOCATIONS.items() if effects.get(key) != usual
    ]
    return f"memory({', '.join(places if usual == 'none' and places else [usual, *places])})"


def attributes_comment(attributes: str) -> str:
    """The line above a function, which leaves out the strings."""
    words = re.sub(r"=(\d+)", r"(\1)", attributes.partition('"')[0]).strip()
    return f"; Function Attrs: {words}\n" if words else ""


def _setting(attr: Attribute) -> str:
    if isinstance(attr, llvm.TargetFeatures):
        return ",".join(attr.features)
    return attr.value if isinstance(attr, (StringAttr, llvm.FramePointerKind)) else str(attr)


def parameter_attributes(op: Operation, key: str, position: int, types: TypeNames) -> str:
    """`noalias align 8 `: those at `position` of `arg_attrs` or `res_attrs`, each with a space."""
    listed = op.attrs.get(key)
    if not isinstance(listed, ArrayAttr) or position >= len(listed.items):
        return ""
    entries = getattr(listed.items[position], "entries", {})
    known = [name for name in _PARAMETER_ORDER if "llvm." + name in entries]
    return "".join([_parameter(name, entries["llvm." + name], types) + " " for name in known])


def _parameter(name: str, attr: Attribute, types: TypeNames) -> str:
    if isinstance(attr, Type):
        return f"{name}({types(attr)})"
    if isinstance(attr, IntegerAttr):
        return f"align {attr.value}" if name == "align" else f"{name}({attr.value})"
    if isinstance(attr, llvm.ConstantRange):
        return f"range(i{attr.width} {attr.lower}, {attr.upper})"
    return "captures(none)" if name == "nocapture" else name


def calling_convention(name: str) -> str:
    """With a space after it, unless it is C's."""
    if name == "ccc":
        return ""
    if name.startswith("cc_"):
        return "ghccc " if name == "cc_10" else f"cc{name[3:]} "
    if name.startswith("aarch64"):
        return name.replace("callcc", "_pcs ")
    return (name[:-2] if name.startswith(("ptx", "spir", "amdgpu")) else name) + " "


_LOOP_PROPERTIES = {
    ("vectorize", "predicateEnable"): "vectorize.predicate.enable",
    ("vectorize", "scalableEnable"): "vectorize.scalable.enable",
    ("vectorize", "width"): "vectorize.width",
    ("interleave", "count"): "interleave.count",
    ("unroll", "count"): "unroll.count",
    ("unrollAndJam", "count"): "unroll_and_jam.count",
    ("pipeline", "disable"): "pipeline.disable",
    ("pipeline", "initiationinterval"): "pipeline.initiationinterval",
    ("peeled", "count"): "peeled.count",
}
_LOOP_MARKS = {
    ("unroll", "runtimeDisable"): "loop.unroll.runtime.disable",
    ("unroll", "full"): "loop.unroll.full",
    ("licm", "disable"): "licm.disable",
    ("licm", "versioningDisable"): "loop.licm_versioning.disable",
    ("unswitch", "partialDisable"): "loop.unswitch.partial.disable",
}


def loop_properties(annotation: llvm.LoopAnnotation) -> list[str]:
    """The contents of each node that a loop's metadata lists. Follow-up hints are left out."""
    marks = {"disableNonforced": "disable_nonforced", "mustProgress": "mustprogress"}
    nodes = [f'!"llvm.loop.{name}"' for key, name in marks.items() if annotation.get(key)]
    if annotation.get("isVectorized"):
        nodes.append('!"llvm.loop.isvectorized", i32 1')
    for group, hints in annotation.entries:
        for key, attr in hints.entries if isinstance(hints, llvm.Record) else ():
            if isinstance(attr, IntegerAttr):
                nodes += _loop_property(group, key, attr)
    return nodes


def _loop_property(group: str, key: str, attr: IntegerAttr) -> list[str]:
    if (group, key) in _LOOP_PROPERTIES:
        value = f"i1 {attr}" if str(attr.type) == "i1" else f"i32 {attr.value}"
        return [f'!"llvm.loop.{_LOOP_PROPERTIES[group, key]}", {value}']
    if (group, key) in _LOOP_MARKS:
        return [f'!"llvm.{_LOOP_MARKS[group, key]}"'] * attr.value
    if group in ("vectorize", "distribute"):
        return [f'!"llvm.loop.{group}.enable", i1 {"false" if attr.value else "true"}']
    name = "unroll" if group == "unroll" else "unroll_and_jam"
    return [f'!"llvm.loop.{name}.{"disable" if attr.value else "enable"}"']
