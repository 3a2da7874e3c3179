"""Finding the ops of a long block that may touch an element, without looking at all of them."""

from bisect import bisect_left
from collections.abc import Callable, Iterator

from pyopt.analysis.conditions import linear_form
from pyopt.dialects import affine
from pyopt.ir import Block, Operation, Value
from pyopt.ir.traits import NO_EFFECTS
from pyopt.passes.affine.affine_scalrep.locations import Locations

Offsets = tuple[int, ...]


class _Family:
    """Accesses to one memref whose subscripts differ only by constants. The lists hold positions."""

    def __init__(self) -> None:
        self.all: list[int] = []
        self.by_offsets: dict[Offsets, list[int]] = {}


class BlockIndex:
    def __init__(self, block: Block, locations: Locations) -> None:
        self.locations = locations
        self.ops = [op for op in block.ops if not op.info.traits & NO_EFFECTS]
        self.positions = {op: position for position, op in enumerate(self.ops)}
        self.others: list[int] = []
        self.families: dict[tuple[Value, bool], dict[object, _Family]] = {}
        for position, op in enumerate(self.ops):
            if isinstance(op, affine.Access):
                stem, offsets = self._split(op)
                families = self.families.setdefault((op.memref, isinstance(op, affine.Write)), {})
                family = families.setdefault(stem, _Family())
                family.all.append(position)
                family.by_offsets.setdefault(offsets, []).append(position)
            else:
                self.others.append(position)

    def _split(self, access: affine.Access) -> tuple[object, Offsets]:
        """Its subscripts without their constants, and those. None where offsets may overlap."""
        if isinstance(access, affine.VectorLoad | affine.VectorStore) or access.memref_type.layout:
            return None, ()
        forms = [linear_form(subscript) for subscript in self.locations.subscripts(access)]
        stem = tuple([frozenset(form.terms.items()) for form in forms])
        return stem, tuple([form.constant for form in forms])

    def suspects(
        self, start: affine.Access, end: affine.Access, may_alias: Callable[[Value, Value], bool]
    ) -> Iterator[Operation]:
        """The ops between the two, but for accesses that plainly do not conflict with `end`."""
        own_stem, own_offsets = self._split(end)
        lists = [self.others]
        for (memref, is_write), families in self.families.items():
            if is_write != isinstance(end, affine.Write) and may_alias(memref, end.memref):
                for stem, family in families.items():
                    is_own = memref is end.memref and stem is not None and stem == own_stem
                    lists.append(family.by_offsets.get(own_offsets, []) if is_own else family.all)
        first, last = self.positions[start] + 1, self.positions[end]
        for positions in lists:
            for n in range(bisect_left(positions, first), bisect_left(positions, last)):
                yield self.ops[positions[n]]
