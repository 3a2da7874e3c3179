"""Function definitions and declarations."""

from __future__ import annotations

from pyopt.dialects import llvm
from pyopt.ir import TRUE, Attribute, Operation, StringAttr, Type, emit
from pyopt.ir.symbols import symbol_visibility
from pyopt.spec.functions import Attrs, FunctionLike
from pyopt.transforms.to_llvm.func.bare_pointers import uses_bare_pointers
from pyopt.transforms.to_llvm.func.c_interface import C_INTERFACE, add_c_interface
from pyopt.transforms.to_llvm.lowering import Lowering

_CONSUMED = ("llvm.linkage", "func.varargs", "llvm.readnone")
_IN_MEMORY = ("llvm.byval", "llvm.byref")
_POINTEE_TYPES = (*_IN_MEMORY, "llvm.sret", "llvm.inalloca")
_NO_MEMORY = llvm.MemoryEffects.of(**dict.fromkeys(llvm.MemoryEffects.required, "none"))


def is_variadic(function: Operation) -> bool:
    return function.attrs.get("func.varargs") is TRUE


def lower_function(op: FunctionLike, rw: Lowering) -> bool:
    """func.func @f(%m: memref<?xf32>) -> (i1, index)
    => llvm.func @f(%allocated, %aligned, %offset, %size, %stride) -> !llvm.struct<(i1, i64)>
    """
    bare = uses_bare_pointers(rw, op)
    groups = _parameter_groups(op, rw, bare)
    result = rw.types.return_type(op.output_types, bare)
    wants_wrapper = C_INTERFACE in op.attrs and not bare
    if groups is None or result is None or _report_unsupported(op, wants_wrapper):
        return False
    kept = {name: attr for name, attr in op.discardable_attrs.items() if name not in _CONSUMED}
    visibility = symbol_visibility(op)
    new = rw.op(
        llvm.Func,
        sym_name=op.sym_name,
        function_type=llvm.FuncType(
            result, tuple([type for group in groups for type in group]), is_variadic(op)
        ),
        linkage=op.attrs.get("llvm.linkage"),
        sym_visibility=None if visibility == "public" else StringAttr.get(visibility),
        memory_effects=_NO_MEMORY if "llvm.readnone" in op.attrs else None,
        attrs=kept,
    )
    _carry_parameter_attrs(op, rw, new, groups)
    rw.inline_region(op.body, new.body)
    if not new.is_declaration:
        _convert_arguments(op, rw, new, groups)
    if wants_wrapper:
        add_c_interface(op, rw, new, kept)
    rw.erase(op)
    return True


def _report_unsupported(op: FunctionLike, wants_wrapper: bool) -> bool:
    problem = ""
    if wants_wrapper and is_variadic(op):
        problem = "C interface for variadic functions is not supported yet."
    elif not isinstance(op.attrs.get("llvm.linkage"), llvm.Linkage | None):
        problem = "Contains llvm.linkage attribute not of type LLVM::LinkageAttr"
    elif "llvm.readnone" in op.attrs and str(op.attrs["llvm.readnone"]) != "unit":
        problem = "Contains llvm.readnone attribute not of type UnitAttr"
    if problem:
        emit(op.plain_error(problem).diagnostics[0])
    return bool(problem)


def _parameter_groups(op: FunctionLike, rw: Lowering, bare: bool) -> list[list[Type]] | None:
    groups: list[list[Type]] = []
    for type, attrs in zip(op.input_types, op.input_attrs, strict=True):
        group = rw.types.parameter_types(type, bare)
        if group is None:
            return None
        groups.append([llvm.ptr] if _pointee(attrs, group) else group)
    return groups


def _pointee(attrs: Attrs, group: list[Type]) -> Attribute | None:
    """The type in memory of an argument that is a value to the body, but is passed by address."""
    if len(group) != 1 or isinstance(group[0], llvm.PointerType):
        return None
    return next((attrs[name] for name in _IN_MEMORY if name in attrs), None)


def _carry_parameter_attrs(
    op: FunctionLike, rw: Lowering, new: llvm.Func, groups: list[list[Type]]
) -> None:
    """Those of an argument that is split up, or of results that are packed, are dropped."""
    if len(op.output_types) == 1 and op.res_attrs:
        new.update(res_attrs=op.res_attrs)
    carried: list[Attrs] = []
    for attrs, group in zip(op.input_attrs, groups, strict=True):
        for name in _POINTEE_TYPES:
            pointee = attrs.get(name)
            if isinstance(pointee, Type):
                attrs[name] = rw.types.convert(pointee) or pointee
        carried += [attrs] if len(group) == 1 else [{} for _ in group]
    new.set_input_attrs(carried)


def _convert_arguments(
    op: FunctionLike, rw: Lowering, new: llvm.Func, groups: list[list[Type]]
) -> None:
    entry = new.body.entry
    old_arguments = entry.args
    rw.convert_block(entry, groups)
    with rw.saved():
        rw.at_start(entry)
        for old, attrs in zip(old_arguments, op.input_attrs, strict=True):
            pointee = _pointee(attrs, rw.types.parameter_types(old.type, False) or [])
            if isinstance(pointee, Type):
                address = rw.replacement(old)[0]
                rw.replace_uses(old, rw.value(llvm.Load, address, res=rw.type(pointee)))
