"""Every memory access of a loop nest: when it runs, and what it touches."""

from __future__ import annotations

from collections.abc import Sequence
from math import gcd
from typing import Final

from pyopt.analysis.aliasing import ALLOCATION, GLOBAL, is_allocation
from pyopt.analysis.by_buffer import ByBuffer
from pyopt.analysis.conditions import (
    ALWAYS,
    Condition,
    all_of,
    at_least,
    constant_spans,
    equal,
    in_range,
    linear_form,
)
from pyopt.analysis.elements import own_elements, touched_elements
from pyopt.analysis.nest_variables import NestVariables, known_range
from pyopt.analysis.solver import Image
from pyopt.analysis.touches import Memory, Touch
from pyopt.analysis.value_flow import underlying_buffer, viewed_buffer
from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied, condition_of
from pyopt.ir import AffineExpr, Block, Dominance, Operation, Value, affine_dim
from pyopt.ir.limits import MAX_ANALYSED_DEPTH
from pyopt.ir.traits import NO_EFFECTS
from pyopt.rewrite.boxes import Box, are_apart
from pyopt.spec.mixed import constant_int

_RUN_AT_MOST_ONCE: Final = ("scf.if", "scf.index_switch", "vector.mask")
_RUN_ONCE: Final = ("scf.execute_region", "memref.alloca_scope")


class Place:
    """The loops around a block, outermost first, and the iterations of them in which it runs.

    Unless `is_exact`, it may not run in all of `domain`. An op with several counters is in `loops`
    once for each, and so is any other op that may repeat its region.
    """

    def __init__(self, loops: tuple[Operation, ...], domain: Condition, is_exact: bool) -> None:
        self.loops = loops
        self.domain = domain
        self.is_exact = is_exact

    def where(self, condition: Condition, is_exact: bool) -> Place:
        return Place(self.loops, all_of([self.domain, condition]), self.is_exact and is_exact)

    def inside(self, loop: Operation, counts: Condition, is_exact: bool) -> Place:
        return Place((*self.loops, loop), self.domain, self.is_exact).where(counts, is_exact)


class Pattern:
    """The shape of an access, apart from any op or buffer. Interned, so answers are cached by it."""

    def __init__(
        self,
        depth: int,
        domain: Condition,
        subscripts: tuple[AffineExpr | None, ...],
        extents: tuple[int, ...],
    ) -> None:
        self.depth = depth
        self.domain = domain
        self.subscripts = subscripts
        self.extents = extents
        self.residues = [_residue(start, extents[k]) for k, start in enumerate(subscripts)]
        spans = constant_spans(domain, subscripts)
        self.box: Box = [
            None if span is None else (span[0], span[1] + extents[k])
            for k, span in enumerate(spans)
        ]

    def is_apart_from(self, other: Pattern) -> bool:
        """A quick test: a[2 * i] never meets a[2 * j + 1], nor a[i] a[j + 8] if 0 <= i, j < 8."""
        for k, (modulus, offset) in enumerate(self.residues):
            common, gap = gcd(modulus, other.residues[k][0]), offset - other.residues[k][1]
            if gap % common if common else gap:
                return True
        return are_apart(self.box, other.box)

    def image(self) -> Image:
        """The elements that it touches. Dimensions past `depth` range over vectors and unknowns."""
        parts, exprs = [self.domain], []
        for k, start in enumerate(self.subscripts):
            if start is None or self.extents[k] > 1:
                free = affine_dim(self.depth + k)
                if start is not None:
                    parts.append(in_range(free, [start], [start + self.extents[k]], 1))
                start = free
            exprs.append(start)
        return all_of(parts), tuple(exprs)


def _residue(start: AffineExpr | None, extent: int) -> tuple[int, int]:
    """(m, r), where each element's subscript is r plus a multiple of m."""
    if start is None or extent > 1:
        return 1, 0
    form = linear_form(start)
    return gcd(*form.terms.values()), form.constant


_PATTERNS: Final[dict[object, Pattern]] = {}


def _pattern(
    place: Place, subscripts: Sequence[AffineExpr | None], extents: Sequence[int]
) -> Pattern:
    key = (len(place.loops), place.domain, tuple(subscripts), tuple(extents))
    return _PATTERNS.get(key) or _PATTERNS.setdefault(key, Pattern(key[0], key[1], key[2], key[3]))


class Access:
    """One read or write by `op`. `number` gives the order within an iteration.

    Accesses with the same `buffer` have comparable subscripts; it is None when there are none.
    One that `is_exact` touches just the elements of its pattern, in every iteration of its domain.
    Each iteration of the first `private_depth` loops has its own `allocation`.
    """

    def __init__(self, op: Operation, touch: Touch, place: Place, number: int) -> None:
        self.op = op
        self.touch = touch
        self.is_write = touch.is_write
        self.loops = place.loops
        self.number = number
        self.buffer: Value | None = None
        self.pattern = _pattern(place, (), ())
        self.is_exact = False
        self.allocation: Value | None = None
        self.private_depth = 0


def grouped_by_touch(accesses: Sequence[Access], memory: Memory) -> ByBuffer[list[Access]]:
    """Those of a group touch the same memref in the same way."""
    groups: dict[object, list[Access]] = {}
    for access in accesses:
        groups.setdefault(access.touch.key, []).append(access)
    return ByBuffer(memory.aliases, [(group[0].touch.memref, group) for group in groups.values()])


class Nest:
    """One run of `ops`, which are in one block and in order. A snapshot: changes make it stale."""

    def __init__(self, ops: Sequence[Operation], memory: Memory) -> None:
        self.memory = memory
        self.variables = NestVariables()
        self.accesses: list[Access] = []
        self.places: dict[Block, Place] = {}
        self.is_too_deep = False
        self.question_count = 0
        top = Place((), ALWAYS, True)
        for op in ops:
            self._visit(op, top)
        self.facts = all_of(self.variables.facts)
        self._by_buffer: ByBuffer[list[Access]] | None = None

    def accesses_near(self, memref: Value) -> list[Access]:
        """In order, without those that plainly touch another buffer."""
        if self._by_buffer is None:
            self._by_buffer = grouped_by_touch(self.accesses, self.memory)
        found = [access for group in self._by_buffer.near(memref) for access in group]
        return sorted(found, key=lambda access: access.number)

    def may_overlap(self, first: Touch, second: Touch) -> bool:
        """Sharper than `Memory`: a memref that exists before an allocation is not that one."""
        if not self.memory.may_overlap(first, second):
            return False
        if first.memref is None or second.memref is None or first.memref is second.memref:
            return True
        one, other = underlying_buffer(first.memref), underlying_buffer(second.memref)
        return not (self._predates(one, other) or self._predates(other, one))

    def _predates(self, old: Value, new: Value) -> bool:
        if new.producer is None or old.block in self.places or not is_allocation(new):
            return False
        return old not in new.producer.operands and Dominance().is_available(old, new.producer)

    def own_image(self, access: Access) -> Image:
        """Of one that has a `buffer`: its elements as the op's memref numbers them, not a view's source."""
        memref = access.touch.memref
        assert memref is not None
        elements = (
            None if access.buffer is memref else own_elements(access.op, memref, self.variables)
        )
        if elements is None:
            return access.pattern.image()
        place = Place(access.loops, access.pattern.domain, True)
        return _pattern(place, elements.subscripts, elements.extents).image()

    def _visit(self, op: Operation, place: Place) -> None:
        if not op.info.traits & NO_EFFECTS:
            for touch in self.memory.touches(op):
                self._add(op, touch, place)
        for position, region in enumerate(op.regions):
            if not region.blocks:
                continue
            self.variables.inner_blocks.update(region.blocks)
            inner = self._place_inside(op, position, place)
            for block in region.blocks:
                self.places[block] = inner
            for block in region.blocks:
                child = block.first_op
                while child is not None:
                    self._visit(child, inner)
                    child = child.next_op

    def _place_inside(self, op: Operation, position: int, place: Place) -> Place:
        name = op.info.name
        if len(place.loops) >= MAX_ANALYSED_DEPTH:
            self.is_too_deep = True
            return place.where(ALWAYS, False)
        if name == "affine.for":
            counter = self._counter(op, 0, place)
            counts, is_exact = self.variables.counter_range(counter, op)
            return place.inside(op, counts, is_exact)
        if name == "affine.if":
            return self._place_in_if(op, position == 0, place)
        if name == "scf.for" and "unsignedCmp" not in op.attrs:
            lower, upper = [Applied.of(bound) for bound in op.operands[:2]]
            return self._counted(op, 0, lower, upper, constant_int(op.operands[2]) or 0, place)
        if isinstance(op, affine.Parallel):
            for k, step in enumerate(op.steps):
                place = self._counted(op, k, op.lower_bounds[k], op.upper_bounds[k], step, place)
            return place
        if len(op.regions[position].blocks) == 1 and name in _RUN_ONCE + _RUN_AT_MOST_ONCE:
            return place.where(ALWAYS, name in _RUN_ONCE)
        return place.inside(op, ALWAYS, False)

    def _counter(self, loop: Operation, number: int, place: Place) -> AffineExpr:
        counter = affine_dim(len(place.loops))
        self.variables.exprs[loop.regions[0].args[number]] = counter
        return counter

    def _counted(
        self, loop: Operation, number: int, lower: Applied, upper: Applied, step: int, place: Place
    ) -> Place:
        """`step` is 0 if it is unknown."""
        starts, ends = self.variables.results(lower), self.variables.results(upper)
        counts, is_exact = known_range(self._counter(loop, number, place), starts, ends, step)
        return place.inside(loop, counts, is_exact and step > 0)

    def _place_in_if(self, op: Operation, holds: bool, place: Place) -> Place:
        tested = condition_of(op)
        exprs = self.variables.results(Applied(tested.map, op.operands))
        known = [
            equal(expr, 0) if tested.equalities[k] else at_least(expr, 0)
            for k, expr in enumerate(exprs)
            if expr is not None
        ]
        is_exact = len(known) == len(exprs)
        if holds:
            return place.where(all_of(known), is_exact)
        return place.where(all_of(known).negated() if is_exact else ALWAYS, is_exact)

    def _add(self, op: Operation, touch: Touch, place: Place) -> None:
        access = Access(op, touch, place, len(self.accesses))
        self.accesses.append(access)
        if touch.memref is None:
            return
        base = underlying_buffer(touch.memref)
        origin = self.memory.aliases.origins(base)[:1]
        if base.block in self.places and origin and origin[0].kind == ALLOCATION:
            if origin[0].value is base:
                access.allocation = base
                access.private_depth = len(self.places[base.block].loops)
        elements = touched_elements(op, touch.memref, self.variables)
        if elements is None or not self._is_one_buffer(elements.buffer, access):
            return
        access.buffer = elements.buffer
        producer = access.buffer.producer
        if origin and origin[0].kind == GLOBAL and producer is not None and not producer.operands:
            access.buffer = origin[0].value
        access.pattern = _pattern(place, elements.subscripts, elements.extents)
        access.is_exact = place.is_exact and elements.is_exact and None not in elements.subscripts

    def _is_one_buffer(self, buffer: Value, access: Access) -> bool:
        """Whether equal subscripts mean the same element in all iterations that share its storage."""
        if buffer is access.allocation or self.variables.is_fixed(buffer):
            return True
        view, source = buffer.producer, viewed_buffer(buffer)
        if view is None or source is None or not self._is_one_buffer(source, access):
            return False
        return all(value is source or self.variables.is_fixed(value) for value in view.operands)
