"""Frees the buffers of tensors, and leaves alone the memrefs that the program had already."""

from __future__ import annotations

from pyopt.analysis.aliasing import Aliases
from pyopt.analysis.buffer_uses import buffers_among, has_effect_on
from pyopt.dialects import bufferization, memref
from pyopt.dialects._shaped import memref_type
from pyopt.ir import IRError, Operation, TensorType, Value, clone_op
from pyopt.ir.core import defined_values
from pyopt.ir.reports import place_of, remark_missed
from pyopt.passes.bufferization.bufferize_program.handover import taking_use
from pyopt.passes.manager import run_passes
from pyopt.spec.builder import Builder
from pyopt.spec.effects import FREE
from pyopt.spec.functions import FunctionLike
from pyopt.transforms.bufferize.functions import returns_of
from pyopt.transforms.bufferize.model import runs_later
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
        self.late_op: Operation | None = None
        for op in function.walk():
            self.memrefs.update(buffers_among(defined_values(op)))
            if isinstance(op, bufferization.DeallocTensor):
                op.erase()
            elif isinstance(op, bufferization.ToBuffer):
                self._give_copy(op, aliases)
            elif runs_later(op):
                self.late_op = op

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

    def is_manual(self, op: Operation, buffer: Value) -> bool:
        return buffer in self.memrefs

    def caller_owns(self, position: int) -> bool:
        return self.tensor_results[position]

    def free_buffers(self) -> None:
        function = self.function
        self._settle_gifts()
        if self.late_op is not None:
            self._leak(f"'{self.late_op.name}' may use them after it has started")
            return
        untouched = clone_op(function, {})
        try:
            free_buffers(function, self)
        except IRError as error:
            function.body.blocks = []
            function.body.take_blocks(untouched.regions[0])
            self._leak(error.diagnostics[0].message)
        else:
            run_passes(function, "canonicalize,buffer-deallocation-simplification", False)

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

    def _leak(self, reason: str) -> None:
        """Its callers still free what it returns, so that has to be a copy."""
        remark_missed(self.function, f"its buffers are not freed: {reason}")
        for end in returns_of(self.function):
            for use, was_tensor in zip(end.operand_uses, self.tensor_results, strict=True):
                if was_tensor:
                    use.set(
                        Builder(end).value(bufferization.Clone, use.value, output=use.value.type)
                    )
