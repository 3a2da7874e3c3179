"""The `_mlir_ciface_` functions, by which C passes each memref as a pointer to its descriptor."""

from __future__ import annotations

from itertools import islice

from pyopt.dialects import llvm
from pyopt.dialects.llvm.builders import call
from pyopt.ir import MemRefType, Type, Value
from pyopt.spec.functions import Attrs, FunctionLike
from pyopt.transforms.to_llvm.descriptors import Descriptor, field_types
from pyopt.transforms.to_llvm.lowering import Lowering

C_INTERFACE = "llvm.emit_c_interface"
C_PREFIX = "_mlir_ciface_"


def add_c_interface(op: FunctionLike, rw: Lowering, lowered: llvm.Func, attrs: Attrs) -> None:
    """C can call a definition, and a declaration calls C. A struct is returned through a pointer."""
    result = lowered.function_type.result
    in_memory = isinstance(result, llvm.StructType)
    params = [llvm.ptr if isinstance(t, MemRefType) else rw.type(t) for t in op.input_types]
    type = llvm.FuncType(llvm.void if in_memory else result, (*[llvm.ptr] * in_memory, *params))
    interface = rw.op(llvm.Func, sym_name=C_PREFIX + op.sym_name, function_type=type, attrs=attrs)
    interface.update(sym_visibility=lowered.sym_visibility)
    interface.set_input_attrs([{}] * in_memory + op.input_attrs)
    if not in_memory:
        interface.set_output_attrs(op.output_attrs)
    with rw.saved():
        if lowered.is_declaration:
            lowered.update(linkage="private")
            _call_c(op, rw, lowered, interface)
        else:
            _call_from_c(op, rw, lowered, interface)


def _call_from_c(op: FunctionLike, rw: Lowering, lowered: llvm.Func, interface: llvm.Func) -> None:
    given = rw.new_block(interface.body, interface.input_types).args
    in_memory = len(given) > len(op.input_types)
    arguments: list[Value] = []
    for type, value in zip(op.input_types, given[in_memory:], strict=True):
        if isinstance(type, MemRefType):
            arguments += Descriptor(rw, rw.value(llvm.Load, value, res=rw.type(type))).unpack()
        else:
            arguments.append(value)
    results = call(rw, lowered, arguments).results
    if in_memory:
        rw.op(llvm.Store, results[0], given[0])
    rw.op(llvm.Return, [] if in_memory else results)


def _stack_slot(rw: Lowering, type: Type) -> Value:
    return rw.value(llvm.Alloca, rw.index_constant(1), elem_type=type, res=llvm.ptr)


def _call_c(op: FunctionLike, rw: Lowering, lowered: llvm.Func, interface: llvm.Func) -> None:
    given = iter(rw.new_block(lowered.body, lowered.input_types).args)
    result = lowered.function_type.result
    in_memory = isinstance(result, llvm.StructType)
    arguments = [_stack_slot(rw, result)] if in_memory else []
    for type in op.input_types:
        if isinstance(type, MemRefType):
            struct = rw.type(type)
            packed = Descriptor.pack(rw, struct, list(islice(given, len(field_types(struct)))))
            arguments.append(_stack_slot(rw, struct))
            rw.op(llvm.Store, packed.value, arguments[-1])
        else:
            arguments.append(next(given))
    results = call(rw, interface, arguments).results
    rw.op(llvm.Return, rw.value(llvm.Load, arguments[0], res=result) if in_memory else results)
