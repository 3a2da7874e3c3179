"""Everything that is done with one buffer, under any of its names."""

from __future__ import annotations

from collections.abc import Collection

from pyopt.analysis.aliasing import is_allocation, is_escaping_use
from pyopt.analysis.asynchrony import late_user
from pyopt.analysis.value_flow import flow_targets
from pyopt.ir.attributes import SymbolRefAttr
from pyopt.ir.core import Operation, Use, Value
from pyopt.ir.reports import place_of
from pyopt.ir.shaped import MemRefType
from pyopt.ir.traits import RETURN_LIKE, TERMINATOR, UNREGISTERED
from pyopt.spec.effects import FREE, own_effects
from pyopt.spec.interfaces import Branch, Call, RegionBranch


def is_buffer(value: Value) -> bool:
    return isinstance(value.type, MemRefType)


def buffers_among(values: list[Value]) -> list[Value]:
    return [value for value in values if isinstance(value.type, MemRefType)]


def has_effect_on(op: Operation, value: Value, kind: int) -> bool:
    for effect in own_effects(op) or ():
        if effect.kind == kind and effect.value is value:
            return True
    return False


def is_heap_allocation(value: Value) -> bool:
    op = value.producer
    return op is not None and op.info.name != "memref.alloca" and is_allocation(value)


def is_stored(use: Use) -> bool:
    """Whether the buffer is itself put in memory, as an element of another."""
    if isinstance(use.op, (Call, Branch, RegionBranch)) or use.op.info.traits & TERMINATOR:
        return False
    for value in use.op.operands:
        type = value.type
        if isinstance(type, MemRefType) and type.element is use.value.type:
            return True
    return False


def is_printing(op: Operation) -> bool:
    """A call to one of the runner library's functions, which only read."""
    target = op.call_target if isinstance(op, Call) else None
    return isinstance(target, SymbolRefAttr) and target.root.startswith("printMemref")


def later_names(use: Use) -> list[Value]:
    """`flow_targets`; or the buffers that an op of another kind, such as a call, may derive."""
    op = use.op
    targets = flow_targets(use)
    if targets or op.regions:
        return targets
    source = use.value.type
    element = source.element if isinstance(source, MemRefType) else None
    results = [result for result in buffers_among(op.results) if result.type is not element]
    return [result for result in results if not is_allocation(result)]


class Step:
    """What one use does with a buffer."""

    def __init__(self, use: Use) -> None:
        self.later = later_names(use)
        self.frees = has_effect_on(use.op, use.value, FREE)
        self.is_kept = not self.frees and _may_keep(use, bool(self.later))
        self.escapes = self.is_kept or late_user(use) is not None


class BufferUses:
    """The values that may be `buffer` or a view of it, and their uses, other than those in `cut`."""

    def __init__(self, buffer: Value, cut: Collection[Use] = ()) -> None:
        self.names = [buffer]
        self.uses: list[Use] = []
        self.frees: list[Operation] = []
        self.escapes: list[Use] = []
        """Uses after which it may be reached under a name that is not in `names`, or in the background."""
        seen = {buffer}
        for name in self.names:
            for use in name.uses:
                if use in cut:
                    continue
                self.uses.append(use)
                step = Step(use)
                if step.frees:
                    self.frees.append(use.op)
                if step.escapes:
                    self.escapes.append(use)
                for value in step.later:
                    if value not in seen:
                        seen.add(value)
                        self.names.append(value)


def escape_reason(escapes: list[Use]) -> str:
    """For a remark. Empty if there are none."""
    if not escapes:
        return ""
    op = escapes[0].op
    return f"it escapes through '{op.name}' at {place_of(op)}"


def _may_keep(use: Use, is_followed: bool) -> bool:
    op = use.op
    if isinstance(op, Call) or is_stored(use):
        return True
    if is_followed or op.info.traits & (UNREGISTERED | RETURN_LIKE):
        return False
    if op.info.dialect == "linalg" or op.info.short_name in ("dma_wait", "prefetch"):
        return False  # though they may state no effect on it
    return is_escaping_use(use)
