"""Frees the buffers of tensors, and leaves alone the memrefs that the program had already."""

from __future__ import annotations

from pyopt.analysis.aliasing import Aliases
from pyopt.analysis.asynchrony import Waits
from pyopt.analysis.buffer_uses import buffers_among, has_effect_on
from pyopt.analysis.liveness import captured_by
from pyopt.dialects import bufferization, memref, scf
from pyopt.dialects._shaped import memref_type
from pyopt.ir import Operation, TensorType, Value
from pyopt.ir.core import defined_values
from pyopt.ir.reports import place_of, remark_missed
from pyopt.passes.bufferization.bufferize_program.handover import taking_use
from pyopt.passes.manager import run_passes
from pyopt.rewrite.region_inputs import drop_dead_inputs, forward_invariant_inputs
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.builder import Builder
from pyopt.spec.effects import FREE
from pyopt.spec.functions import FunctionLike
from pyopt.transforms.bufferize.buffer_types import strided_buffer
from pyopt.transforms.bufferize.model import is_tensor
from pyopt.transforms.deallocation.boundaries import Boundaries
from pyopt.transforms.deallocation.ownership import free_buffers


class Owner(Boundaries):
    """A function with tensors. It is made before they are buffers, to tell the two apart."""

    is_strict = False

    def __init__(self, function: FunctionLike, aliases: Aliases) -> None:
        super().__init__(function, dynamic=False)
        self.function = function
        self.tensor_results = [isinstance(type, TensorType) for type in function.output_types]
        self.memrefs: set[Value] = set()
        self.gifts: dict[bufferization.Clone, str] = {}
        """Copies for the program to keep, with who keeps each. Empty if it frees the copy."""
        waits = Waits()
        for op in function.walk():
            self.memrefs.update(buffers_among(defined_values(op)))
            if isinstance(op, bufferization.DeallocTensor):
                op.erase()
            elif isinstance(op, bufferization.ToBuffer):
                self._give_copy(op, aliases)
            elif op.name == "async.execute":
                for tensor in filter(is_tensor, captured_by(op)):
                    if waits.after(op, tensor.block) is None:
                        self._copy_into_region(tensor, op)

    def _give_copy(self, op: bufferization.ToBuffer, aliases: Aliases) -> None:
        """%m = to_buffer %t; return %m   =>   %m = to_buffer %t; return clone(%m)"""
        use = taking_use(op.buffer, self.function, aliases)
        if use is None:
            return
        is_freed = has_effect_on(use.op, use.value, FREE)
        b = Builder(op)
        b.after(op)
        uses, copy = op.buffer.uses, b.op(bufferization.Clone, op.buffer, output=op.buffer.type)
        for each in uses:
            each.set(copy.output)
        self.memrefs.add(copy.output)
        self.gifts[copy] = "" if is_freed else f"'{use.op.name}' at {place_of(use.op)}"

    def _copy_into_region(self, tensor: Value, op: Operation) -> None:
        """The region may outlive the tensor, so it gets a copy, and frees that when it ends."""
        b, body, type = Builder(op), op.regions[0].entry, strided_buffer(tensor.type, None)
        buffer = b.value(bufferization.ToBuffer, tensor, read_only=True, buffer=type)
        copy = b.value(bufferization.Clone, buffer, output=type)
        b.at_start(body)
        own = b.value(
            bufferization.ToTensor, copy, restrict=True, writable=True, result=tensor.type
        )
        tensor.replace_uses(own, lambda use: op.contains(use.op))
        Builder(body.terminator).op(memref.Dealloc, copy)
        self.memrefs.add(copy)

    def is_manual(self, op: Operation, buffer: Value) -> bool:
        return buffer in self.memrefs

    def caller_owns(self, position: int) -> bool:
        return self.tensor_results[position]

    def free_buffers(self) -> None:
        self._settle_gifts()
        _stop_carrying_fixed_buffers(self.function)
        free_buffers(self.function, self)
        run_passes(self.function, "canonicalize,buffer-deallocation-simplification", False)

    def _settle_gifts(self) -> None:
        """A tensor that stayed in one of the program's memrefs needs no copy.

        No new buffer has a layout with a fixed offset or gaps, so there the program gets the original.
        """
        for copy, keeper in self.gifts.items():
            origins = {origin.value for origin in Aliases().origins(copy.input)}
            type, is_new = memref_type(copy.output), not origins <= self.memrefs
            if is_new and keeper:
                remark_missed(copy, f"left for the program to free: {keeper} keeps this buffer")
            if not is_new or (
                type.ranked and not memref.Cast.can_cast(type.with_layout(None), type)
            ):
                self.memrefs |= origins
                copy.replace_uses([copy.input])
                copy.erase()


def _stop_carrying_fixed_buffers(function: Operation) -> None:
    """Loops that update in place then need no flags, which would take long to simplify away."""
    for op in function.walk_post():
        if isinstance(op, scf.For) and buffers_among(op.results):
            rw = Rewriter(op)
            if forward_invariant_inputs(op, rw):
                drop_dead_inputs(op, rw)
