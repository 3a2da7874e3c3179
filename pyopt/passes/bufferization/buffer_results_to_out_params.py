from typing import Annotated

from pyopt.analysis.buffer_uses import BufferUses, escape_reason
from pyopt.analysis.copies import Copies
from pyopt.dialects import func, memref
from pyopt.dialects.memref.allocation import AllocLike
from pyopt.dialects.memref.builders import cast_if_needed
from pyopt.ir import UNIT_ATTR, FunctionType, MemRefType, Operation, Type, Value, types_of
from pyopt.ir.dominance import post_order
from pyopt.ir.reports import remark_missed
from pyopt.ir.strides import strided_layout, with_dynamic_layout
from pyopt.ir.symbols import symbol_uses
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter

Sizes = dict[int, list[int]]
"""For each result that is moved, the arguments that give its dynamic sizes, where that is known."""


@define_pass(
    on="builtin.module", title="BufferResultsToOutParamsPass", separable=True, follows_calls=True
)
def buffer_results_to_out_params(
    module: Operation,
    *,
    add_result_attr: Annotated[bool, "Mark the new arguments `bufferize.result`"] = False,
    hoist_static_allocs: Annotated[
        bool, "Write straight into the argument, in place of a returned buffer of static shape"
    ] = False,
    hoist_dynamic_allocs: Annotated[
        bool,
        "Likewise for a dynamic shape. If the function has callers, the sizes must be arguments",
    ] = False,
    modify_public_functions: Annotated[bool, "Change public functions too"] = False,
) -> None:
    """Have private functions write each memref result to a buffer that the caller allocates.

    A function stays as it is if it is used as a value, or if a caller relies on a result sharing
    memory with another buffer.

        func.func private @f() -> memref<2xf32>   =>   func.func private @f(%out: memref<2xf32>)
          return %a                                      memref.copy %a, %out
    """
    users: dict[str, list[Operation]] = {}
    for user, reference in symbol_uses(module):
        users.setdefault(reference.root, []).append(user)
    sharing = set(Copies().sharing_functions(module, each_result=True))
    changed: list[tuple[list[Operation], Sizes]] = []
    for function in module.regions[0].entry.ops:
        if not isinstance(function, func.Func) or function.is_declaration:
            continue
        calls = users.get(function.sym_name, [])
        if function.is_public and not modify_public_functions:
            continue
        if not all(isinstance(call, func.Call) for call in calls):
            remark_missed(function, "not changed: it is used as a value")
        elif function in sharing:
            remark_missed(function, "not changed: a caller would notice a copy of a result")
        else:
            outs = _add_arguments(function, add_result_attr)
            sizes = _return_through(function, outs, hoist_static_allocs, hoist_dynamic_allocs)
            changed.append((calls, sizes))
    for calls, sizes in changed:
        for call in calls:
            assert isinstance(call, func.Call)
            _pass_buffers(call, sizes)


def _is_moved(type: Type) -> bool:
    return isinstance(type, MemRefType) and type.ranked


def _add_arguments(function: func.Func, marked: bool) -> dict[int, Value]:
    """The new argument for each result that goes."""
    outs: dict[int, Value] = {}
    input_attrs, output_attrs = function.input_attrs, function.output_attrs
    for position, type in enumerate(function.output_types):
        if isinstance(type, MemRefType) and type.ranked:
            is_plain = strided_layout(type) is strided_layout(type.with_layout(None))
            if not is_plain and type is not with_dynamic_layout(type):
                problem = "cannot create out param for result with unsupported layout"
                raise function.plain_error(problem)
            outs[position] = function.body.entry.add_arg(type, function.loc)
            mark = {"bufferize.result": UNIT_ATTR} if marked else {}
            input_attrs.append(output_attrs[position] | mark)
    results = [type for type in function.output_types if not _is_moved(type)]
    function.update(function_type=FunctionType.get(function.body.entry.arg_types, results))
    function.set_input_attrs(input_attrs)
    function.set_output_attrs([attrs for n, attrs in enumerate(output_attrs) if n not in outs])
    return outs


def _return_through(
    function: func.Func, outs: dict[int, Value], static: bool, dynamic: bool
) -> Sizes:
    returns = function.find_all(func.Return)
    returns = [op for op in returns if op.parent is function]
    sizes: Sizes = {}
    for position, out in outs.items():
        buffers = list(dict.fromkeys([op.operands[position] for op in returns]))
        found = {_size_arguments(buffer, function) for buffer in buffers}
        if dynamic and len(found) == 1 and (arguments := found.pop()) is not None:
            sizes[position] = list(arguments)
        for buffer in buffers:
            alloc = buffer.producer
            if isinstance(alloc, AllocLike):
                wanted = dynamic if alloc.dynamic_sizes else static
                if wanted and _may_become(alloc, position, returns):
                    Rewriter().replace(alloc, out)
    for op in returns:
        rw = Rewriter(op)
        for position, out in outs.items():
            if op.operands[position] is not out:
                rw.op(memref.Copy, op.operands[position], out)
        rw.replace_with(op, func.Return, [v for v in op.operands if not _is_moved(v.type)])
    return sizes


def _size_arguments(buffer: Value, function: func.Func) -> tuple[int, ...] | None:
    alloc = buffer.producer
    if isinstance(alloc, memref.Alloc) and all(n in function.body.args for n in alloc.operands):
        return tuple([size.index for size in alloc.dynamic_sizes])
    return None


def _may_become(alloc: AllocLike, position: int, returns: list[func.Return]) -> bool:
    """Whether the argument for one result can stand for `alloc`, which is returned there."""
    uses, block = BufferUses(alloc.memref), alloc.memref.block
    later = post_order(list(block.successors))
    reached = [op for op in returns if op.block is block or op.block in later]
    if uses.frees:
        obstacle = "it is freed"
    elif any(not isinstance(use.op, func.Call) for use in uses.escapes):
        obstacle = escape_reason(uses.escapes)
    elif block in later:
        obstacle = "it is allocated in a loop"
    elif any(op.operands[position] is not alloc.memref for op in reached):
        obstacle = "another buffer may be returned in its place"
    else:
        return True
    remark_missed(alloc, f"not hoisted: {obstacle}")
    return False


def _pass_buffers(call: func.Call, sizes: Sizes) -> None:
    rw = Rewriter(call)
    buffers: dict[Value, Value] = {}
    for result in call.results:
        type = result.type
        if isinstance(type, MemRefType) and type.ranked:
            if not type.is_static and result.index not in sizes:
                raise call.plain_error("cannot create out param for dynamically shaped result")
            dynamic = [call.operands[number] for number in sizes.get(result.index, [])]
            buffer = rw.value(memref.Alloc, dynamic, memref=type.with_layout(None))
            buffers[result] = cast_if_needed(rw, buffer, type)
    kept = [result for result in call.results if result not in buffers]
    arguments = [*call.operands, *buffers.values()]
    new = rw.op(func.Call, arguments, callee=call.callee, outputs=types_of(kept))
    buffers.update(zip(kept, new.results, strict=True))
    rw.replace(call, [buffers[result] for result in call.results])
