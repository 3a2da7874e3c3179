"""Calls and returns: passing memrefs in pieces, and several results as one struct."""

from __future__ import annotations

from pyopt.dialects import func, llvm
from pyopt.dialects.llvm.builders import call, extract_value, pack
from pyopt.ir import MemRefType, Operation, Type, Value, i8
from pyopt.transforms.to_llvm.descriptors import Descriptor, UnrankedDescriptor
from pyopt.transforms.to_llvm.func.bare_pointers import returned_pointer, uses_bare_pointers
from pyopt.transforms.to_llvm.func.functions import is_variadic
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.type_converter import is_fully_static


def _is_unranked(type: Type) -> bool:
    return isinstance(type, MemRefType) and not type.ranked


def lower_constant(op: func.Constant, rw: Lowering) -> bool:
    rw.replace_with(
        op, llvm.AddressOf, global_name=op.value, res=llvm.ptr, attrs=op.discardable_attrs
    )
    return True


def lower_call(op: func.Call | func.CallIndirect, rw: Lowering) -> bool:
    """%a, %b = call @f(%m)
    => %r = llvm.call @f(%m[0], %m[1], ...)   %a = %r[0]   %b = %r[1]
    """
    callee = rw.symbols.lookup(op, op.callee) if isinstance(op, func.Call) else None
    bare = uses_bare_pointers(rw, callee)
    type = rw.types.return_type(op.result_types, bare)
    if type is None or (bare and any(map(_is_unranked, op.operand_types))):
        return False
    arguments = [piece for value in op.operands for piece in passed(rw, value, bare)]
    variadic = None
    if callee is not None and is_variadic(callee):
        variadic = llvm.FuncType(type, tuple([value.type for value in arguments]), True)
    attrs = op.attrs
    if len(arguments) != len(op.operands) or len(op.results) > 1:  # they would no longer line up
        attrs = {k: attr for k, attr in attrs.items() if k not in ("arg_attrs", "res_attrs")}
    results = rw.op(
        llvm.Call,
        arguments,
        result=[type] * bool(op.results),
        var_callee_type=variadic,
        attrs=attrs,
    ).results
    if len(op.results) > 1:
        results = [extract_value(rw, results[0], old.index) for old in op.results]
    rw.replace(op, [_received(op, rw, old.type, results[old.index], bare) for old in op.results])
    return True


def passed(rw: Lowering, value: Value, bare: bool) -> list[Value]:
    if not isinstance(value.type, MemRefType):
        return [rw.converted(value)]
    return [rw.descriptor(value).aligned()] if bare else rw.descriptor(value).unpack()


def _received(op: Operation, rw: Lowering, type: Type, value: Value, bare: bool) -> Value:
    if bare and isinstance(type, MemRefType):
        return Descriptor.of_static_shape(rw, rw.type(type), type, value).value
    return _move_descriptor(op, rw, value, to_heap=False) if _is_unranked(type) else value


def lower_return(op: func.Return, rw: Lowering) -> bool:
    bare = uses_bare_pointers(rw, op.enclosing(llvm.Func))
    type = rw.types.return_type(op.operand_types, bare)
    if bare and any(map(_is_unranked, op.operand_types)):
        return False
    values = [_returned(op, rw, value, bare) for value in op.operands]
    if len(values) > 1:
        if type is None:
            return False
        values = [pack(rw, type, values)]
    rw.replace_with(op, llvm.Return, values, attrs=op.attrs)
    return True


def _returned(op: Operation, rw: Lowering, value: Value, bare: bool) -> Value:
    if bare and isinstance(value.type, MemRefType) and is_fully_static(value.type):
        return returned_pointer(rw, value)
    new = rw.converted(value)
    return _move_descriptor(op, rw, new, to_heap=True) if _is_unranked(value.type) else new


def _move_descriptor(op: Operation, rw: Lowering, unranked: Value, to_heap: bool) -> Value:
    """An unranked memref points into its function's stack, so it is returned by way of the heap."""
    old = UnrankedDescriptor(rw, unranked)
    size = old.byte_size((rw.index.width + 7) // 8)
    if to_heap:
        memory = call(rw, rw.function(op, "malloc", [rw.index], llvm.ptr), [size]).results[0]
    else:
        memory = rw.value(llvm.Alloca, size, elem_type=i8, res=llvm.ptr)
    source = old.pointer()
    rw.op(llvm.Memcpy, memory, source, size, is_volatile=False)
    if not to_heap:
        call(rw, rw.function(op, "free", [llvm.ptr]), [source])
    new = UnrankedDescriptor.poison(rw, unranked.type)
    new.set_rank(old.rank())
    new.set_pointer(memory)
    return new.value
