"""Brings device code into the host's module, and makes each launch a call."""

from pyopt.dialects import func, gpu, scf
from pyopt.ir import Operation, StringAttr, SymbolRefAttr, SymbolTables, symbol_name
from pyopt.ir.symbols import replace_symbol_uses, symbol_uses
from pyopt.passes.general.inline.splicing import inline_call
from pyopt.passes.gpu.convert_gpu_to_cpu.code import Code
from pyopt.passes.gpu.convert_gpu_to_cpu.grid import build_grid_function
from pyopt.passes.gpu.convert_gpu_to_cpu.host import replace_op
from pyopt.passes.gpu.convert_gpu_to_cpu.thread import THREAD_OPS
from pyopt.spec.functions import FunctionLike
from pyopt.transforms.gpu_outlining import move_to_kernel, replace_with_call


def lower_launches(module: Operation) -> None:
    tables = SymbolTables()
    for launch in module.find_all(gpu.Launch):
        captured = launch.body.captured_values()
        kernel = move_to_kernel(launch, f"gpu.launch.{len(tables.symbols(module))}", captured)
        replace_with_call(launch, SymbolRefAttr.get(tables.insert(module, kernel)), captured)
    calls = module.find_all(gpu.LaunchFunc)
    launched = {call: _kernel_of(call, module, tables) for call in calls}
    kernels = list(dict.fromkeys(launched.values()))
    on_device = {name for m in module.find_all(gpu.Module) for name in tables.symbols(m)}
    _dissolve_modules(module, kernels, tables)
    _inline_thread_ops(module, kernels, on_device, tables)
    names = {kernel: build_grid_function(kernel, tables) for kernel in kernels}
    for call, kernel in launched.items():
        if not call.erased:
            c = Code(call)
            sizes = [*call.grid_sizes, *call.block_sizes, *(call.cluster_sizes or [c.index(1)] * 3)]
            counts = [c.index(size) for size in (*sizes, call.dynamic_shared_memory_size or 0)]
            c.op(func.Call, counts + call.kernel_operands, callee=names[kernel])
            replace_op(c, call, [])
    module.set_attr(gpu.CONTAINER, None)


def _kernel_of(call: gpu.LaunchFunc, module: Operation, tables: SymbolTables) -> gpu.Func:
    kernel = tables.lookup(module, call.kernel)
    if not isinstance(kernel, gpu.Func):
        raise call.error(f"cannot run on the CPU: {call.kernel} is not a gpu.func").hint(
            "run the program as it is before its kernels are lowered for a device"
        )
    if [value.type for value in call.kernel_operands] != list(kernel.input_types):
        raise call.error(f"has operands that do not match the arguments of {call.kernel}")
    return kernel


def _dissolve_modules(module: Operation, kernels: list[gpu.Func], tables: SymbolTables) -> None:
    """What the kernels use moves out as `@module.name`. A declaration keeps its name."""
    reached: dict[Operation, None] = dict.fromkeys(kernels)
    pending: list[Operation] = list(kernels)
    for user in pending:
        for _, reference in symbol_uses(user):
            used = tables.lookup(user, reference)
            if used is not None and used not in reached:
                reached[used] = None
                pending.append(used)
    for container in module.find_all(gpu.Module):
        symbols = [op for op in container.body.ops if op in reached]
        renamed = {}
        for symbol in symbols:
            name = symbol_name(symbol) or ""
            symbol.detach()
            if not _is_external(symbol):
                symbol.set_attr("sym_name", StringAttr.get(f"{container.sym_name}.{name}"))
            elif tables.lookup(module, name) is not None:
                continue
            renamed[name] = tables.insert(module, symbol)
        for symbol in symbols:
            replace_symbol_uses(symbol, renamed)
        tables.erase(container)


def _is_external(symbol: Operation) -> bool:
    return isinstance(symbol, FunctionLike) and symbol.is_declaration


def _inline_thread_ops(
    module: Operation, kernels: list[gpu.Func], on_device: set[str], tables: SymbolTables
) -> None:
    """Only a kernel knows its thread, so it takes in the functions that need to."""
    callers: dict[Operation | None, list[func.Call]] = {}
    for call in module.find_all(func.Call):
        callers.setdefault(tables.lookup(module, call.callee), []).append(call)
    owners = [op.enclosing(func.Func) for op in module.walk() if isinstance(op, THREAD_OPS)]
    helpers = [owner for owner in dict.fromkeys(owners) if owner is not None]
    known = set(helpers)
    for helper in helpers:
        for call in callers.get(helper, ()):
            caller = call.enclosing(func.Func)
            if caller is not None and caller not in known:
                known.add(caller)
                helpers.append(caller)
    inlined = {
        used for kernel in kernels for used in _inline_into(kernel.walk(), known, [], tables)
    }
    # If the host may call one, all stay, and lowering refuses their ops.
    if all(h in inlined or h.sym_name in on_device or not h.is_public for h in helpers):
        for helper in helpers:
            tables.erase(helper)


def _inline_into(
    ops: list[Operation], helpers: set[func.Func], stack: list[func.Func], tables: SymbolTables
) -> list[func.Func]:
    """Returns the functions that it inlined."""
    used = []
    for call in ops:
        callee = tables.lookup(call, call.callee) if isinstance(call, func.Call) else None
        if isinstance(callee, func.Func) and callee in helpers:
            if callee in stack:
                raise call.error("cannot run on the CPU: it is recursive, and uses a thread's ops")
            c = Code(call)
            holder = c.op(scf.ExecuteRegion, outputs=call.result_types)
            call.replace_uses(holder.results)
            c.new_block(holder.regions[0])
            c.insert(call)
            c.op(scf.Yield, call.results)
            inlined = inline_call(call, callee.body, move=False)
            used += [callee, *_inline_into(inlined, helpers, [*stack, callee], tables)]
    return used
