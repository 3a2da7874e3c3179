"""A kernel as a function that runs all its threads: block by block, and in a block in turns."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

from pyopt.dialects import arith, func, gpu, memref
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.scf.builders import build_while
from pyopt.ir import DYNAMIC, FunctionType, MemRefType, SymbolTables, Value, i32, index, types_of
from pyopt.passes.gpu.convert_gpu_to_cpu.code import Code
from pyopt.passes.gpu.convert_gpu_to_cpu.collectives import expand_collectives
from pyopt.passes.gpu.convert_gpu_to_cpu.resuming import FINISHED, make_resumable
from pyopt.passes.gpu.convert_gpu_to_cpu.thread import LANES, SHARED_BYTES, Thread
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.affine_lowering import lower_affine_ops

_ALIGNMENT = 128
"""Enough for any vector that a kernel may view its shared bytes as."""


def build_grid_function(kernel: gpu.Func, tables: SymbolTables) -> str:
    """Replace `kernel`, and return the new function's name.

    It takes the grid, block and cluster sizes, the bytes of shared memory, and the kernel's arguments.
    """
    module = kernel.parent
    assert module is not None
    shared_types = types_of(kernel.workgroup_attributions)
    for buffer in kernel.workgroup_attributions + kernel.private_attributions:
        if isinstance(buffer.type, MemRefType) and not buffer.type.is_static:
            raise kernel.plain_error(f"cannot run on the CPU: '{buffer.type}' has no known size")
    thread = Thread(kernel)
    lower_affine_ops(thread.function)
    expand_collectives(thread)
    takes_turns = bool(thread.function.find_all(gpu.Barrier))
    last_near = make_resumable(thread) if takes_turns else 0
    for end in thread.function.find_all(gpu.Return):
        Rewriter(end).replace_with(end, func.Return)
    results = [i32] if takes_turns else []
    thread.function.update(function_type=FunctionType.get(thread.entry.arg_types, results))
    tables.insert(module, thread.function)

    c = Code(kernel)
    type = FunctionType.get([index] * 10 + list(kernel.input_types), [])
    grid = c.op(func.Func, sym_name=kernel.sym_name, sym_visibility="private", function_type=type)
    tables.erase(kernel)
    args = c.new_block(grid.body, type.inputs).args
    sizes = [c.value(arith.MaxSI, size, c.index(0)) for size in args[3:6]]
    count = c.mul(c.mul(sizes[0], sizes[1]), sizes[2])
    shared = [c.value(memref.Alloc, memref=t, alignment=_ALIGNMENT) for t in shared_types]
    shared.append(c.value(memref.Alloc, [args[9]], memref=SHARED_BYTES, alignment=_ALIGNMENT))
    arrays = {array: c.value(memref.Alloc, [count], memref=array.type) for array in thread.arrays}
    temporaries = [*shared, *arrays.values()]
    for _, is_set in thread.owned:
        with c.loop(0, count) as number:
            c.store(c.flag(False), arrays[is_set], number)
    if takes_turns:
        temporaries.append(c.value(memref.Alloc, [count], memref=MemRefType.get([DYNAMIC], i32)))

    with ExitStack() as loops:
        z, y, x = [loops.enter_context(c.loop(0, size)) for size in args[2::-1]]
        common = [*args[10:], *shared, *args[:9], x, y, z]

        def run(number: Value, *state: Value) -> list[Value]:
            given = [*common, number, *arrays.values(), *state]
            return c.op(func.Call, given, callee=thread.function.sym_name, outputs=results).results

        if takes_turns:
            _Scheduler(c, run, temporaries[-1], arrays[thread.active], last_near).run_block(count)
        else:
            with c.loop(0, count) as number:
                run(number)

    for buffers, is_set in thread.owned:
        with c.loop(0, count) as number, c.when(c.load(arrays[is_set], number)):
            c.op(memref.Dealloc, c.load(arrays[buffers], number))
    for buffer in temporaries:
        c.op(memref.Dealloc, buffer)
    c.op(func.Return)
    return tables.insert(module, grid)


class _Scheduler:
    """`states` says where each thread waits. States up to `last_near` wait within a subgroup."""

    def __init__(
        self,
        c: Code,
        run: Callable[[Value, Value], list[Value]],
        states: Value,
        active: Value,
        last_near: int,
    ) -> None:
        self.c = c
        self.run = run
        self.states = states
        self.active = active
        self.last_near = last_near

    def run_block(self, count: Value) -> None:
        """Each round takes every thread to the block's next barrier, or to its end."""
        c = self.c
        with c.loop(0, count) as number:
            c.store(constant(c, 0, i32), self.states, number)

        def run_round(_: Value) -> None:
            with c.loop(0, count, LANES) as first:
                end = c.min(c.add(first, LANES), count)
                self._run_lanes(first, end, c.index(FINISHED - 1))
                self._while_at_most(
                    self.last_near, first, end, partial(self._run_lanes, first, end)
                )

        self._while_at_most(FINISHED - 1, c.index(0), count, run_round)

    def _while_at_most(
        self, limit: int, first: Value, end: Value, body: Callable[[Value], None]
    ) -> None:
        """while min(states[first:end]) <= limit: body(that minimum)"""
        c = self.c

        def test(*_: object) -> tuple[Value, list[Value]]:
            lowest = c.fold(
                first, end, c.index(FINISHED), lambda low, n: c.min(low, c.load(self.states, n))
            )
            return c.compare("ule", lowest, limit), [lowest]

        build_while(c, [], [index], test, lambda _, lowest: body(lowest[0]))

    def _run_lanes(self, first: Value, end: Value, highest: Value) -> None:
        c = self.c
        with c.loop(first, end) as number:
            c.store(c.compare("ule", c.load(self.states, number), highest), self.active, number)
        with c.loop(first, end) as number, c.when(c.load(self.active, number)):
            c.store(self.run(number, c.load(self.states, number))[0], self.states, number)
