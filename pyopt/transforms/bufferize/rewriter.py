"""Replaces ops on tensors with ops on buffers, taking every operand in place.

Ops are rewritten one at a time. `to_tensor` and `to_buffer` join those that are done to those that
are not, and cancel out at the end.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Final

from pyopt.dialects import bufferization, memref
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.bufferization.builders import cast_or_copy
from pyopt.ir.attribute import Type
from pyopt.ir.core import NO_ATTRS, NO_VALUES, Operation, OpInfo, Value, create_op, erase_op
from pyopt.ir.diagnostics import IRError
from pyopt.ir.reports import count_statistic
from pyopt.ir.shaped import MemRefType
from pyopt.ir.traits import ELEMENTWISE
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.effects import is_effect_free
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.context import Context, check_blocks
from pyopt.transforms.bufferize.model import has_tensors, is_tensor, owner_of

_TO_TENSOR: Final[OpInfo] = bufferization.ToTensor.op_info
_TO_BUFFER: Final[OpInfo] = bufferization.ToBuffer.op_info
_ALLOC: Final[OpInfo] = memref.Alloc.op_info


def _convert(info: OpInfo, value: Value, type: Type, place: Value) -> Operation:
    """A conversion of `value`, right after the definition of `place`."""
    owner = owner_of(value)
    op = create_op(info, [value], [type], NO_ATTRS, (), (), owner.origin, owner.offset)
    block, previous = place.block, place.producer
    block.insert(op, block.first_op if previous is None else previous.next_op)
    return op


def cancel_conversions(op: Operation, rw: Rewriter, alignment: int) -> bool:
    """to_buffer(to_tensor(m)) = m, cast or copied to the type that is wanted."""
    view = op.operands[0].producer
    if view is None or view.info is not _TO_TENSOR:
        return False
    rw.before(op)
    rw.locate(op)
    buffer = cast_or_copy(rw, view.operands[0], memref_type(op.results[0]), alignment)
    if buffer is not None:
        rw.replace(op, buffer)
    return buffer is not None


class Bufferizer(Rewriter):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.options = context.options
        self.types = BufferTypes(context)
        self._worklist: list[Operation] = []
        self._to_buffers: list[Operation] = []
        self._to_tensors: list[Operation] = []
        self._allocations = 0

    def inserted(self, op: Operation) -> None:
        if op.info is _ALLOC:
            self._allocations += 1
        else:
            self.enqueue(op)

    def enqueue(self, op: Operation) -> None:
        if op.info is _TO_TENSOR:
            self._to_tensors.append(op)
        elif op.info is _TO_BUFFER:
            self._to_buffers.append(op)
        elif has_tensors(op) and self.options.allows(op):
            self._worklist.append(op)

    def run(self, roots: list[Operation]) -> None:
        for op in [op for root in roots for op in root.walk_post()]:
            if op.info is _TO_BUFFER and self.options.allows(op):
                self._worklist.append(op)
            self.enqueue(op)
        position = 0
        while position < len(self._worklist):
            self._rewrite(self._worklist[position])
            position += 1
        for op in self._to_buffers:
            if not op.erased:
                cancel_conversions(op, self, self.options.alignment)
        for op in self._to_tensors:
            if op.results[0].first_use is None:
                erase_op(op)
        count_statistic("num-buffer-alloc", self._allocations)
        if not self.options.allow_unknown_ops:
            self._refuse_leftovers()

    def _rewrite(self, op: Operation) -> None:
        model = None if op.erased or not has_tensors(op) else self.context.model(op)
        if model is None:
            return
        check_blocks(op, model)
        self.before(op)
        self.locate(op)
        try:
            model.bufferize(op, self)
        except IRError as error:
            raise error.then(op.plain_error("failed to bufferize op")) from None
        self.types.rewritten(op)

    def _refuse_leftovers(self) -> None:
        for op in self._worklist:
            if op.erased or op.info is _TO_BUFFER or not has_tensors(op):
                continue
            if op.is_used or not is_effect_free(op):
                raise op.plain_error("op was not bufferized").hint(self._advice(op))

    def _advice(self, op: Operation) -> str:
        name = f"'{op.info.name}'"
        leave = "allow-unknown-ops leaves it on tensors"
        if op.info.traits & ELEMENTWISE:
            return f"run --convert-elementwise-to-linalg first to bufferize {name}; or {leave}"
        if op.successors and not self.options.function_boundaries:
            return f"{name} passes tensors between blocks: add bufferize-function-boundaries"
        return f"{name} has no counterpart on buffers; {leave}"

    def buffer(self, value: Value) -> Value:
        """The buffer of a tensor. Any other value is returned as it is."""
        if not is_tensor(value):
            return value
        producer = value.producer
        if producer is not None and producer.info is _TO_TENSOR:
            return producer.operands[0]
        return self.new_buffer_view(value, self.types.of(value))

    def new_buffer_view(self, value: Value, type: MemRefType) -> Value:
        op = _convert(_TO_BUFFER, value, type, value)
        self._to_buffers.append(op)
        return op.results[0]

    def _as_tensor(self, buffer: Value, type: Type, place: Value) -> Value:
        op = _convert(_TO_TENSOR, buffer, type, place)
        self._to_tensors.append(op)
        return op.results[0]

    def allocate(self, type: MemRefType, sizes: list[Value]) -> Value:
        return self.value(
            memref.Alloc, sizes, memref=type, alignment=self.options.alignment or None
        )

    def cast(self, buffer: Value, type: Type) -> Value:
        return buffer if buffer.type is type else self.value(memref.Cast, buffer, dest=type)

    def use_buffers(self, op: Operation) -> None:
        """Give `op` the buffers of its tensor operands."""
        use = op.first_operand
        while use is not None:
            if is_tensor(use.value):
                use.set(self.buffer(use.value))
            use = use.next_operand

    def redirect(self, old: Value, new: Value) -> None:
        """Send the users of `old` to `new`, which is a buffer if `old` is a tensor."""
        if old.first_use is not None:
            old.replace_uses(self._as_tensor(new, old.type, old) if is_tensor(old) else new)

    def finish(self, op: Operation, buffers: Sequence[Value]) -> None:
        """Replace `op`, whose results live in `buffers`."""
        for result in op.results:
            self.redirect(result, buffers[result.index])
        self.erase(op)

    def drop_results(self, op: Operation, buffers: Sequence[Value]) -> None:
        """As `finish`, but `op` stays, to write into the buffers."""
        for result in op.results:
            self.redirect(result, buffers[result.index])
        op.results = NO_VALUES

    def retype(self, value: Value, type: Type) -> None:
        """Make a result or a block argument a buffer. Its users go on seeing a tensor."""
        uses, tensor_type = value.uses, value.type
        value.type = type
        if uses and tensor_type is not type:
            tensor = self._as_tensor(value, tensor_type, value)
            for use in uses:
                use.set(tensor)

    def retype_all(self, values: Sequence[Value]) -> None:
        """`retype` each tensor to the type that is predicted for it."""
        tensors = [value for value in values if is_tensor(value)]
        for value, type in zip(tensors, [self.types.of(value) for value in tensors], strict=True):
            self.retype(value, type)
