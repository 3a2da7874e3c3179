"""Gives each operand that is not in place a tensor of its own, so that all can be in place.

%1 = tensor.insert %x into %0[%i]   ->   %c = bufferization.alloc_tensor() copy(%0)
                                         %1 = tensor.insert %x into %c[%i]
"""

from __future__ import annotations

from pyopt.analysis.asynchrony import Waits, runs_later
from pyopt.analysis.liveness import captured_by
from pyopt.dialects import bufferization
from pyopt.dialects._result_shapes import result_shapes
from pyopt.dialects._shaped import shaped_type
from pyopt.dialects._shaped_builders import dim
from pyopt.dialects.arith.builders import as_value
from pyopt.ir.core import Operation, Use, Value
from pyopt.ir.reports import remark_passed, wants_remarks
from pyopt.ir.shaped import DYNAMIC
from pyopt.spec.builder import Builder
from pyopt.transforms.bufferize.analysis import Analysis
from pyopt.transforms.bufferize.buffer_types import BufferTypes
from pyopt.transforms.bufferize.model import Access, is_tensor, owner_of
from pyopt.transforms.bufferize.sites import Site


def dynamic_sizes(b: Builder, value: Value) -> list[Value]:
    """A `dim` op for each `?` of a tensor or a memref."""
    shape = shaped_type(value).shape
    return [dim(b, value, position) for position, size in enumerate(shape) if size == DYNAMIC]


def _require_rank(value: Value, op: Operation) -> None:
    if not shaped_type(value).ranked:
        raise op.plain_error("copying of unranked tensors is not implemented")


def copy_of(b: Builder, value: Value) -> Value:
    _require_rank(value, owner_of(value))
    return b.value(bufferization.AllocTensor, [], value, result=value.type)


def allocate_like(b: Builder, value: Value, types: BufferTypes) -> Value:
    """A tensor with the shape and memory space of `value`, and no particular contents."""
    shapes = None if value.producer is None else result_shapes(b, value.producer)
    if shapes is None:
        sizes = dynamic_sizes(b, value)
    else:
        pairs = zip(shaped_type(value).shape, shapes[value.index], strict=True)
        sizes = [as_value(b, size) for stated, size in pairs if stated == DYNAMIC]
    space = types.of(value).space
    return b.value(bufferization.AllocTensor, sizes, memory_space=space, result=value.type)


class Copier:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self.flow = analysis.flow
        self.types = BufferTypes(self.flow.context)
        self._originals: dict[Use, Value] = {}
        self._without_contents: set[Use] = set()

    def run(self) -> None:
        flow = self.flow
        for use, access in flow.accesses.items():
            if not access.in_place:
                is_undefined = self.analysis.is_searched and not flow.definitions(use.value)
                if is_undefined or not flow.needs_contents(access):
                    self._without_contents.add(use)
        for site in flow.tensor_sites:
            has_work = any(access.urgent or not access.in_place for access in site.accesses)
            if site.model is not None and (has_work or site.op.regions):
                site.model.insert_copies(site.op, self)
        waits = Waits()
        for site in flow.sites.values():
            if site.op.regions and runs_later(site.op):
                self._isolate(site, waits.after(site.op, site.block))

    def _isolate(self, site: Site, wait: Operation | None) -> None:
        """A region that runs in the background gets a copy of what may be overwritten meanwhile."""
        op = site.op

        def is_meanwhile(write: Site) -> bool:
            if wait is None:
                return not site.covers(write)
            peer = site.block.ancestor_of(write.op)
            return peer is not None and site.end < write.start and peer.is_before(wait)

        for value in filter(is_tensor, captured_by(op)):
            group = self.analysis.sets.sets.get(value)  # None for a copy
            if group is not None and any(is_meanwhile(write.site) for write in group.writes.all):
                remark_passed(op, "copied a tensor that may be overwritten while it runs")
                value.replace_uses(copy_of(Builder(op), value), lambda use: op.contains(use.op))

    def copy_operands(self, op: Operation) -> None:
        """Those that are not in place. Of a view, the result is copied instead: it may be smaller."""
        views: list[Access] = []
        for access in self.flow.sites[op].accesses:
            if access.in_place:
                continue
            _require_rank(access.use.value, op)
            self._remark(access)
            if self._is_view(access):
                views.append(access)
            else:
                access.use.set(self._replacement(Builder(op), access, access.use.value))
        b = Builder(op)
        b.after(op)
        for access in views:
            uses = access.aliases[0].uses
            copy = self._replacement(b, access, access.aliases[0])
            for use in uses:
                if use.op.info.name != "tensor.dim":
                    self._originals.setdefault(use, use.value)
                    use.set(copy)

    def original(self, use: Use) -> Value:
        """What the analysis saw there. The copy of a view takes the place of that view."""
        return self._originals.get(use, use.value)

    def copy_yielded(self, use: Use, reason: str, before: Operation | None = None) -> None:
        """Copy an operand that the analysis had to take in place."""
        remark_passed(use.op, f"copied operand #{use.index}: {reason}")
        use.set(copy_of(Builder(before or use.op), use.value))

    def _is_view(self, access: Access) -> bool:
        if access.writes or len(access.aliases) != 1:
            return False
        alias = access.aliases[0]
        is_result = alias.producer is access.use.op and shaped_type(alias).ranked
        return is_result and len(self.flow.sources(alias)) == 1

    def _replacement(self, b: Builder, access: Access, value: Value) -> Value:
        if access.use in self._without_contents:
            return allocate_like(b, value, self.types)
        return copy_of(b, value)

    def _remark(self, access: Access) -> None:
        if wants_remarks():
            use = access.use
            conflict = self.analysis.conflicts.get(use)
            reason = "it is written, and not analysed" if conflict is None else conflict.describe()
            done = "allocated a new buffer for" if use in self._without_contents else "copied"
            remark_passed(use.op, f"{done} operand #{use.index}: {reason}")
