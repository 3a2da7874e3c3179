"""Appending to a buffer that grows."""

from __future__ import annotations

from pyopt.analysis.buffer_uses import buffers_among
from pyopt.analysis.value_flow import flow_sources
from pyopt.dialects import arith, bufferization, func, memref, sparse_tensor
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.scf.builders import build_while
from pyopt.ir import DYNAMIC, Operation, SymbolTables, Value, element_type, index
from pyopt.ir.batching import copied_helpers, require_whole_module
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.mixed import constant_int
from pyopt.transforms.sparse.storage.emitter import Emitter


class _Origins:
    """Follows buffers back to where they are made, through appends and calls too."""

    def __init__(self, module: Operation) -> None:
        self.tables = SymbolTables()
        self.calls: dict[Operation | None, list[func.Call]] = {}
        for call in module.find_all(func.Call):
            self.calls.setdefault(self.tables.lookup(call, call.callee), []).append(call)

    def sources(self, buffer: Value) -> list[Value]:
        op, function = buffer.producer, buffer.block.parent
        if isinstance(op, sparse_tensor.PushBack):
            return [op.in_buffer]
        if isinstance(op, func.Call):
            callee = self.tables.lookup(op, op.callee)
            exits = [block.last_op for block in callee.regions[0].blocks] if callee else []
            return [end.operands[buffer.index] for end in exits if isinstance(end, func.Return)]
        if op is None and isinstance(function, func.Func) and buffer.block.is_entry:
            return [call.operands[buffer.index] for call in self.calls.get(function, [])]
        return flow_sources(buffer)

    def without_room(self, buffers: list[Value]) -> set[Value]:
        """Among `buffers` and their sources, those that this module may give no capacity."""
        targets: dict[Value, list[Value]] = {buffer: [] for buffer in buffers}
        pending = list(targets)
        for buffer in pending:
            for source in self.sources(buffer):
                if source not in targets:
                    pending.append(source)
                targets.setdefault(source, []).append(buffer)
        reached = [buffer for buffer in targets if _may_start_empty(buffer)]
        found = set(reached)
        for buffer in reached:
            reached += [target for target in targets[buffer] if target not in found]
            found.update(targets[buffer])
        return found


def _may_start_empty(buffer: Value) -> bool:
    op, shape = buffer.producer, memref_type(buffer).shape
    if DYNAMIC not in shape:
        return 0 in shape
    if isinstance(op, memref.Alloc | memref.Alloca | memref.Realloc):
        return not all(constant_int(size) for size in op.operands if size.type is index)
    return isinstance(op, bufferization.ToBuffer | memref.SubView)


class Appender:
    def __init__(self, module: Operation, zeroes: bool) -> None:
        self.zeroes = zeroes
        pushes = module.find_all(sparse_tensor.PushBack)
        given = [arg for helper in copied_helpers() for arg in helper.regions[0].args]
        shared = buffers_among(given)
        empty = _Origins(module).without_room([push.in_buffer for push in pushes] + shared)
        if not empty.isdisjoint(shared):
            require_whole_module()  # it would reach the helper's callers in other batches
        # Doubling gets a buffer with no capacity nowhere.
        self.from_nothing = {push for push in pushes if push.in_buffer in empty}

    def lower(self, op: sparse_tensor.PushBack, rw: Rewriter) -> bool:
        """if size + n > capacity { realloc }; buffer[size : size + n] = value"""
        e, buffer = Emitter(rw), op.in_buffer
        start = e.constant(0)
        capacity = rw.value(memref.Dim, buffer, start)
        count = op.n or e.constant(1)
        size = e.add(op.cur_size, count)
        is_one = constant_int(count) == 1
        if not op.inbounds:
            buffer = e.branch(
                e.compare("ugt", size, capacity),
                lambda: [self._grown(e, op, capacity, size, is_one)],
                lambda: [op.in_buffer],
            )[0]
        if is_one:
            e.store(op.value, buffer, op.cur_size)
        else:
            e.fill(op.value, e.part(buffer, op.cur_size, count, e.constant(1)))
        rw.replace(op, [buffer, size])
        return True

    def _grown(
        self, e: Emitter, op: sparse_tensor.PushBack, capacity: Value, size: Value, is_one: bool
    ) -> Value:
        if op in self.from_nothing:
            capacity = e.b.value(arith.MaxUI, capacity, e.constant(1))
        two = e.constant(2)

        def double(b: object, carried: list[Value]) -> tuple[Value, list[Value]]:
            doubled = e.multiply(carried[0], two)
            return e.compare("ugt", size, doubled), [doubled]

        if is_one:
            capacity = e.multiply(capacity, two)
        else:
            capacity = build_while(e.b, [capacity], [index], double, lambda b, v: v).results[0]
        type = op.in_buffer.type
        if memref_type(op.in_buffer).is_static:
            raise op.error("cannot make a buffer of static size grow; mark it 'inbounds'")
        buffer = e.b.value(memref.Realloc, op.in_buffer, capacity, result=type)
        if self.zeroes:
            spare = e.subtract(capacity, size)
            e.fill(e.zero(element_type(type)), e.part(buffer, size, spare, e.constant(1)))
        return buffer
