"""Slices: the iterations of one nest that an iteration of another's outer loops needs."""

from __future__ import annotations

from functools import lru_cache
from typing import cast

from pyopt.analysis.boxes import Box, union
from pyopt.analysis.conditions import Condition, all_of, equal
from pyopt.analysis.footprints import accessed_memref
from pyopt.analysis.loop_constraints import Constraints, Formulas, Space, enclosing_counters
from pyopt.analysis.polyhedron import Polyhedron
from pyopt.analysis.solver import CACHED_ANSWERS, implies
from pyopt.dialects import affine
from pyopt.dialects.affine.validity import loop_of
from pyopt.ir import AffineExpr, Operation, Value, affine_constant, affine_dims, affine_symbols
from pyopt.ir.affine_expr import CONSTANT, DIM
from pyopt.ir.affine_simplify import simplify_expr
from pyopt.passes.affine.affine_loop_fusion.loop_kinds import LoopKinds
from pyopt.spec.interfaces import Loop

Bounds = tuple[tuple[AffineExpr, ...], tuple[AffineExpr, ...]]
"""The lower and the upper bounds of a loop, in the variables of a Space."""
Variables = tuple[AffineExpr, ...]


def for_loop(counter: Value) -> affine.For:
    loop = loop_of(counter)
    assert isinstance(loop, affine.For)
    return loop


class Slice:
    """New `bounds` for some loops of the source nest. A copy with them goes in the last of `hosts`.

    `outer` counts the loops around both nests, and `hosts` the target's own, outermost first.
    """

    def __init__(
        self, space: Space, outer: list[Value], hosts: list[Value], bounds: dict[Value, Bounds]
    ) -> None:
        self.space = space
        self.outer = outer
        self.hosts = hosts
        self.bounds = bounds

    def formulas(self, exprs: tuple[AffineExpr, ...]) -> Formulas:
        used = 0
        for expr in exprs:
            used |= expr.dims
        values = [value for k, value in enumerate(self.space.values) if used >> k & 1]
        hosts = [value for value in self.outer + self.hosts if value in values]
        return Formulas(exprs, hosts + [value for value in values if value not in hosts])

    def single_value(self, counter: Value) -> AffineExpr | None:
        lower, upper = self.bounds[counter]
        return lower[0] if len(lower) == len(upper) == 1 and lower[0] + 1 is upper[0] else None

    def trip_counts(self) -> dict[Operation, int] | None:
        """None unless each is a constant. As in mlir-opt's cost model, steps are left out."""
        counts: dict[Operation, int] = {}
        for counter, (lower, upper) in self.bounds.items():
            length = simplify_expr(upper[0] - lower[0]) if len(lower) == len(upper) == 1 else None
            if length is None or length.kind != CONSTANT:
                return None
            counts[for_loop(counter)] = max(length.value, 0)
        return counts

    @property
    def is_one_iteration(self) -> bool:
        """As in mlir-opt, the loops around both nests count too."""
        counts = self.trip_counts()
        if counts is None or any(count != 1 for count in counts.values()):
            return False
        return all(cast(Loop, loop_of(counter)).trip_count == 1 for counter in self.outer)

    def constrain(self, constraints: Constraints, counters: list[Value]) -> None:
        """Adds the hosts' ranges and the bounds of `counters`; one that has none keeps its own."""
        constraints.declare(counters)
        constraints.include(self.outer + self.hosts)
        for counter in counters:
            if counter not in self.bounds:
                constraints.add_range(counter)
                continue
            lower, upper = [self.formulas(side) for side in self.bounds[counter]]
            value = self.single_value(counter)
            if value is None:
                constraints.add_bounds(counter, lower, upper)
            else:
                constraints.include(lower.values)
                constraints.add(equal(self.space.variable(counter), value))

    def _mirrors_hosts(self) -> bool | None:
        """Whether each loop follows a host with the same constant range; None if that says nothing."""
        if self.outer:
            return None
        for counter in self.bounds:
            value = self.single_value(counter)
            host = loop_of(self.space.values[value.value]) if value and value.kind == DIM else None
            own = loop_of(counter)
            if not (isinstance(host, affine.For) and isinstance(own, affine.For)):
                return None
            one, other = own.constant_range, host.constant_range
            if one is None or other is None:
                return None
            if (one.start, one.stop, one.step) != (other.start, other.stop, other.step):
                return False
        return True

    def _source_domain(self) -> Constraints:
        return Constraints(self.space, self.outer + list(self.bounds))

    def seems_valid(self) -> bool:
        """Whether it has only iterations of the source. Like mlir-opt, gives up on symbols and steps."""
        if self._mirrors_hosts():
            return True
        source = self._source_domain()
        if source.symbols or any(comparison.is_equality for comparison in source.comparisons):
            return False
        own = Constraints(self.space, [])
        self.constrain(own, list(self.bounds))
        return _has_only(own.comparisons, source.comparisons)

    def seems_whole(self) -> bool:
        """mlir-opt's guess at whether it has every iteration, which pairs loops by their depth."""
        mirrors = self._mirrors_hosts()
        counters, hosts = self.outer + list(self.bounds), self.hosts + self.outer
        if mirrors is not None or len(hosts) > len(counters):
            return bool(mirrors)
        slots = hosts + counters[len(hosts) :]
        source = self._source_domain().comparisons
        covered = Constraints(self.space, [])
        covered.declare(slots)
        for slot, counter in zip(slots, counters, strict=True):
            value = None if counter in self.outer else self.single_value(counter)
            if value is None or value.kind == CONSTANT:
                sides = self.bounds.get(counter) or _extremes(source, self.space.variable(counter))
                own = self.space.variable(slot).dims
                lower, upper = [tuple([e for e in side if not e.dims & own]) for side in sides]
                covered.add_bounds(slot, Formulas(lower, []), Formulas(upper, []))
            elif value.kind == DIM and self.space.values[value.value] in hosts:
                covered.add_range(self.space.values[value.value])
            else:
                return False
        renamed = affine_dims(len(self.space.values))
        for slot, counter in zip(slots, counters, strict=True):
            renamed[self.space.variable(slot).value] = self.space.variable(counter)
        return implies(all_of(source), all_of(covered.comparisons).substitute(renamed))


@lru_cache(CACHED_ANSWERS)
def _extremes(comparisons: tuple[Condition, ...], variable: AffineExpr) -> Bounds:
    system = Polyhedron.of(comparisons)
    least, greatest = (None, None) if system is None else system.constant_range(variable)
    lower = () if least is None else (affine_constant(least),)
    return lower, () if greatest is None else (affine_constant(greatest + 1),)


@lru_cache(CACHED_ANSWERS)
def _has_only(premises: tuple[Condition, ...], conclusions: tuple[Condition, ...]) -> bool:
    for conclusion in conclusions:
        if conclusion not in premises:
            system = Polyhedron.of([*premises, conclusion.negated()])
            if system is None or not system.is_empty():
                return False
    return True


class Slicer:
    """Finds the slices that tie some accesses of a source nest to the accesses of a target nest."""

    def __init__(
        self,
        sources: list[Operation],
        targets: list[Operation],
        outer: list[Value],
        kinds: LoopKinds,
    ) -> None:
        self.space = Space()
        self.outer = outer
        self.kinds = kinds
        self._counters: list[Value] = []  # of the source's loops that the pieces are in
        memrefs = {accessed_memref(source) for source in sources}
        self.sources = sources
        self.targets = [target for target in targets if accessed_memref(target) in memrefs]

    def at_depth(self, depth: int) -> Slice | None:
        """The box around what each pair of accesses needs, given `depth` loops of the target."""
        pieces: list[Slice] = []
        self._counters = []
        for source in self.sources:
            for target in self.targets:
                if accessed_memref(source) is accessed_memref(target):
                    if not self._add_piece(pieces, source, target, depth):
                        return None
        if not pieces or any(piece.hosts != pieces[0].hosts for piece in pieces):
            return None
        whole = self._joined(pieces)
        return whole if whole is not None and whole.seems_valid() else None

    def _own_counters(self, access: Operation) -> list[Value] | None:
        counters = enclosing_counters(access)[len(self.outer) :]
        return counters if all(isinstance(loop_of(c), affine.For) for c in counters) else None

    def _add_piece(
        self, pieces: list[Slice], source: Operation, target: Operation, depth: int
    ) -> bool:
        """Returns whether it could tell what the pair needs, which may be nothing."""
        counters, hosts = self._own_counters(source), self._own_counters(target)
        if counters is None or hosts is None or len(hosts) < depth:
            return False
        found = self._needed(source, target, counters, hosts, depth)
        if found:
            bounds = dict(zip(counters, found, strict=True))
            piece = Slice(self.space, self.outer, hosts[:depth], bounds)
            self._keep_ordered_loops_whole(piece, bool(source.results and target.results))
            piece.bounds = {c: sides for c, sides in piece.bounds.items() if all(sides)}
            pieces.append(piece)
            self._counters += [counter for counter in counters if counter not in self._counters]
        return found is not None

    def _needed(
        self,
        source: Operation,
        target: Operation,
        counters: list[Value],
        hosts: list[Value],
        depth: int,
    ) -> list[Bounds] | None:
        """The source has its own variables for the outer loops, as that is how mlir-opt solves this."""
        written, read = self.space.subscripts(source), self.space.subscripts(target)
        theirs = Constraints(self.space, self.outer + hosts + read.values)
        own = Constraints(self.space, self.outer + counters + written.values)
        outer, twins = own.variables(self.outer), affine_symbols(len(self.outer))
        renamed = affine_dims(len(self.space.values))
        for variable, twin in zip(outer, twins, strict=True):
            renamed[variable.value] = twin
        pairs = zip(written.exprs, read.exprs, strict=True)
        comparisons = [*[each.substitute(renamed) for each in own.comparisons], *theirs.comparisons]
        comparisons += [equal(one.substitute(renamed, ()), other) for one, other in pairs]
        comparisons += [equal(twin, outer[k]) for k, twin in enumerate(twins)]
        symbols = list(dict.fromkeys(own.symbols + theirs.symbols))
        parameters = own.variables(self.outer + hosts[:depth] + symbols)
        axes = (*twins, *own.variables(counters))
        found = _solved_bounds(tuple(comparisons), axes, parameters, own.variables(hosts[depth:]))
        return found and found[len(twins) :]

    def _keep_ordered_loops_whole(self, piece: Slice, are_loads: bool) -> None:
        """Two loads say nothing of order, so no slice cuts a sequential loop, or any loop inside it."""
        counters = list(piece.bounds)
        for position, counter in enumerate(self.outer + counters):
            loop = loop_of(counter)
            if not isinstance(loop, affine.For):
                continue
            if "slice_fusion_barrier" in loop.attrs or (
                are_loads and not self.kinds.is_parallel(loop)
            ):
                is_innermost = len(piece.hosts) >= len(counters) and piece.is_one_iteration
                if not (is_innermost and self.kinds.is_reduction(loop) and piece.seems_whole()):
                    for inner in counters[max(0, position - len(self.outer)) :]:
                        piece.bounds[inner] = (), ()
                    return

    def _joined(self, pieces: list[Slice]) -> Slice | None:
        systems = []
        symbols: list[Value] = []
        for piece in pieces:
            constraints = Constraints(self.space, [])
            piece.constrain(constraints, self._counters)
            systems.append(constraints.comparisons)
            symbols += constraints.symbols
        parameters = constraints.variables(list(dict.fromkeys(pieces[0].hosts + symbols)))
        axes = constraints.variables(self.outer + self._counters)
        found = _union_bounds(tuple(systems), axes, parameters)
        found = found and found[len(self.outer) :]
        if found is None or not all(lower and upper for lower, upper in found):
            return None
        bounds = dict(zip(self._counters, found, strict=True))
        return Slice(self.space, self.outer, pieces[0].hosts, bounds)


def _loop_bounds(box: Box) -> list[Bounds]:
    def restated(exprs: list[AffineExpr]) -> tuple[AffineExpr, ...]:
        return tuple([expr.substitute(box.parameters, ()) for expr in exprs])

    return [(restated(lower), restated(upper)) for lower, upper in box.loop_ranges()]


@lru_cache(CACHED_ANSWERS)
def _solved_bounds(
    comparisons: tuple[Condition, ...], axes: Variables, parameters: Variables, deeper: Variables
) -> list[Bounds] | None:
    """Nothing if the accesses never meet, and None if a subscript or a bound is not linear."""
    system = Polyhedron.of(comparisons)
    if system is None or system.is_empty():
        return None if system is None else []
    return _loop_bounds(Box(system.without_all(deeper), axes, parameters))


@lru_cache(CACHED_ANSWERS)
def _union_bounds(
    systems: tuple[tuple[Condition, ...], ...], axes: Variables, parameters: Variables
) -> list[Bounds] | None:
    whole: Box | None = None
    for comparisons in systems:
        system = Polyhedron.of(comparisons)
        if system is None or (system.quotients and len(systems) > 1):
            return None
        box = Box(system, axes, parameters)
        whole = box if whole is None else union(whole, box)
        if whole is None:
            return None
    return None if whole is None else _loop_bounds(whole)
