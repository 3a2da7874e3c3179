"""Aliases, ifuncs, module flags and indirect branches. Loaded when the first is met."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects import llvm
from pyopt.dialects.llvm import module_flags
from pyopt.dialects.llvm.aliases import Alias, IFunc
from pyopt.dialects.llvm.block_addresses import IndirectBr
from pyopt.ir import Attribute, FloatAttr, IntegerAttr, Operation, StringAttr, f64, i32
from pyopt.targets.llvm_ir.constants import scalar
from pyopt.targets.llvm_ir.function import FunctionWriter, untranslatable
from pyopt.targets.llvm_ir.instructions import translates
from pyopt.targets.llvm_ir.metadata import Item, text_item
from pyopt.targets.llvm_ir.spelling import identifier, linkage_words

if TYPE_CHECKING:
    from pyopt.targets.llvm_ir.module import ModuleWriter


@translates(IndirectBr)
def indirect_jump(op: IndirectBr, w: FunctionWriter) -> str:
    targets = [w.target(op, position) for position in range(len(op.successors))]
    return f"indirectbr {w.typed(op.addr)}, [{', '.join(targets)}]"


def write_top_level(op: Operation, w: ModuleWriter) -> None:
    if isinstance(op, Alias):
        w.aliases.append(_alias(op, w))
    elif isinstance(op, IFunc):
        resolver = f"{w.types(op.resolver_type)} {identifier('@', op.resolver)}"
        words = llvm.keywords(*linkage_words(op), "ifunc", w.types(op.i_func_type))
        w.ifuncs.append(f"{identifier('@', op.sym_name)} ={words}, {resolver}\n")
    elif isinstance(op, module_flags.ModuleFlags):
        for flag in op.flags:
            assert isinstance(flag, module_flags.ModuleFlag)
            if not (w.for_compiler and flag.key == "CG Profile"):  # the JIT cannot link that hint
                w.metadata.add_flag(flag.behavior_number, flag.key, _flag_value(flag.value))
    else:
        raise untranslatable(op)


def _alias(op: Alias, w: ModuleWriter) -> str:
    """An expression is written without its type."""
    assert op.pointer_type is not None
    target = w.constants.text(w.initial_value(op.initializer.entry), op.pointer_type)
    if target.startswith("@"):
        target = f"{w.types(op.pointer_type)} {target}"
    linkage, _, visibility = linkage_words(op)  # mlir-translate leaves out dso_local
    local = "thread_local" * op.thread_local
    words = llvm.keywords(linkage, visibility, local, op.unnamed_addr, "alias")
    return f"{identifier('@', op.sym_name)} ={words} {w.types(op.alias_type)}, {target}\n"


def _flag_value(value: Attribute) -> Item:
    if isinstance(value, IntegerAttr):
        return "i32 " + scalar(value.value, i32)
    if isinstance(value, StringAttr):
        return text_item(value.value)
    if isinstance(value, module_flags.ProfileSummary):
        return tuple([_profile_entry(value, key, attr) for key, attr in value.entries])
    return [_call_graph_edge(edge) for edge in value.children()]


def _call_graph_edge(edge: Attribute) -> Item:
    assert isinstance(edge, module_flags.CallGraphEdge)
    ends = [edge.get("from"), edge.get("to")]
    functions = ["ptr " + identifier("@", name) if name else "null" for name in ends]
    return *functions, f"i64 {edge.get('count')}"


def _profile_entry(summary: module_flags.ProfileSummary, key: str, attr: Attribute) -> Item:
    """`max_count = 2` is `!{!"MaxCount", i64 2}`."""
    if key == "format":
        return text_item("ProfileFormat"), text_item(summary.get(key))
    name = text_item(key.title().replace("_", ""))
    if isinstance(attr, IntegerAttr):
        return name, f"i64 {attr.value}"
    if isinstance(attr, FloatAttr):
        return name, "double " + scalar(FloatAttr.get(attr.value, f64).bits, f64)
    rows = [row for row in attr.children() if isinstance(row, llvm.Record)]
    return name, tuple([tuple([f"i64 {row.get(key)}" for key in row.keys]) for row in rows])
