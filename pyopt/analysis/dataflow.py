"""Which write gives each read its value. Two programs that agree on that compute the same.

Unlike dependences, this sees that a value is overwritten, so it can justify running a store twice,
or not at all, or into another buffer.
"""

from __future__ import annotations

from functools import lru_cache, reduce
from itertools import chain
from typing import Any

from pyopt.analysis import solver
from pyopt.analysis.accesses import Access, Nest
from pyopt.analysis.compaction import compacted
from pyopt.analysis.conditions import ALWAYS, Condition, all_of, variables_in
from pyopt.analysis.dependences import dependence
from pyopt.analysis.events import Event, Program, accesses_to, events, is_traceable
from pyopt.analysis.traces import traces
from pyopt.ir import AffineExpr, Value, affine_constant, affine_dims


class _Instances:
    """The points (event, its dimensions) of one question's programs, and images of them.

    isl reads text slowly, so no condition or image is read twice. Nothing is kept between questions, as
    an answer would then depend on how much of its budget the earlier ones had spared.
    """

    def __init__(self, *programs: Program) -> None:
        dims = symbols = 0
        for event in chain(*programs):
            used = variables_in(event.condition, event.element + event.time)
            dims, symbols = dims | used[0], symbols | used[1]
        self.dims = [f"d{k}" for k in range(dims.bit_length())]
        self.parameters = solver.parameters_text(symbols)
        self._read: dict[str, Any] = {}

    def _parse(self, kind: str, dims: list[str], rest: str) -> Any:
        text = f"{self.parameters}{{ [{','.join(['event', *dims])}] {rest} }}"
        if text not in self._read:
            self._read[text] = solver.parse(kind, text)
        return self._read[text]

    def of(self, number: int, event: Event) -> Any:
        used = variables_in(event.condition, event.element + event.time)[0]
        dims = [name if used >> k & 1 else "0" for k, name in enumerate(self.dims)]
        points = self._parse("Set", dims, f": {solver.condition_text(event.condition)}")
        return solver.fixed(points, 0, number)

    def image(self, exprs: tuple[AffineExpr, ...], width: int) -> Any:
        image = [solver.expr_text(expr) for expr in exprs] + ["0"] * (width - len(exprs))
        return self._parse("MultiAff", self.dims, f"-> [{','.join(image)}]").as_map()


class _Flow:
    """Of one program."""

    def __init__(self, program: Program, instances: _Instances, iteration_width: int) -> None:
        self.program = program
        self.instances = instances
        self.iteration_width = iteration_width
        self.writes = self.elements(True)
        self.write_times = self.times(True)

    def _relation(self, of_writes: bool, images: list[tuple[AffineExpr, ...]], width: int) -> Any:
        """From the instances of the reads or the writes to their images, padded to `width`."""
        pieces = [
            self.instances.image(images[n], width).intersect_domain(self.instances.of(n, event))
            for n, event in enumerate(self.program)
            if event.is_write == of_writes
        ]
        if not pieces:
            any_image = self.instances.image(images[0], width)
            return any_image.empty(any_image.get_space())
        return reduce(lambda one, other: one.union(other), pieces)

    def elements(self, of_writes: bool) -> Any:
        return self._relation(of_writes, [event.element for event in self.program], 0)

    def times(self, of_writes: bool) -> Any:
        times = [event.time for event in self.program]
        return self._relation(of_writes, times, max(map(len, times)))

    def origins(self, of_writes: bool) -> Any:
        """From instances to the statement and the iteration that they stand for."""
        images = [(affine_constant(event.statement), *event.iteration) for event in self.program]
        return self._relation(of_writes, images, self.iteration_width + 1)

    def sources(self) -> Any:
        """From each read that has a source in the program to that write."""
        reads = self.elements(False)
        stamped = self.writes.reverse().apply_range(self.write_times)
        earlier = self.times(False).lex_gt_map(self.write_times.range().identity())
        latest = reads.apply_range(stamped).intersect(earlier).lexmax()
        same_element = reads.apply_range(self.writes.reverse())
        return latest.apply_range(self.write_times.reverse()).intersect(same_element)

    def last_writes(self) -> Any:
        """From each element to the original of the write that it ends with."""
        latest = self.writes.reverse().apply_range(self.write_times).lexmax()
        writers = latest.apply_range(self.write_times.reverse()).intersect(self.writes.reverse())
        return writers.apply_range(self.origins(True))


@lru_cache(solver.CACHED_ANSWERS)
def keeps_values(old: Program, new: Program, starts_undefined: bool, keeps_end: bool) -> bool:
    """Whether each read in `new` provably gets the value that its original gets in `old`.

    If the buffer `starts_undefined`, a read of what was never written may get anything. With
    `keeps_end` the buffer must also end up the same, element for element.
    """
    short = traces([old, new])
    if short is not None:
        return short[1].agrees_with(short[0], starts_undefined, keeps_end)

    def compare() -> bool:
        width = max([len(event.iteration) for event in old])
        programs = compacted(old), compacted(new)
        instances = _Instances(*programs)
        before, after = [_Flow(program, instances, width) for program in programs]
        if keeps_end and not before.last_writes().is_equal(after.last_writes()):
            return False
        expected = before.sources().apply_range(before.origins(True))
        wanted = after.origins(False).apply_range(expected.apply_domain(before.origins(False)))
        found = after.sources().apply_range(after.origins(True))
        return bool(wanted.is_subset(found) if starts_undefined else wanted.is_equal(found))

    return bool(solver.within_budget(compare))


@lru_cache(solver.CACHED_ANSWERS)
def _has_unsourced_read(program: Program) -> bool:
    short = traces([program])
    if short is not None:
        return any(source is None for _, source in short[0].reads)

    def find() -> bool:
        compact = compacted(program)
        flow = _Flow(compact, _Instances(compact), 0)
        return bool(flow.elements(False).domain().is_subset(flow.sources().domain()))

    return not solver.within_budget(find)


def reads_outside_values(nest: Nest, buffer: Value) -> bool:
    """Whether the nest may read an element of the buffer that it has not written first."""
    return _has_exposed_read(nest, accesses_to(nest, buffer))


def _has_exposed_read(nest: Nest, accesses: list[Access]) -> bool:
    # A write that may not happen hides nothing.
    accesses = [a for a in accesses if not a.is_write or is_traceable([a], nest)]
    if all(access.is_write for access in accesses):
        return False
    if not (any(access.is_write for access in accesses) and is_traceable(accesses, nest)):
        return True
    program = tuple(events(accesses, nest.facts))
    return not is_filled_first(program) and _has_unsourced_read(program)


def is_filled_first(program: Program, depth: int = 0) -> bool:
    """Whether each read gets its value from the same iteration of the `depth` outer loops.

    It looks only at the writes that stand above the read, so it seldom needs isl.
    """
    for number, read in enumerate(program):
        if read.is_write:
            continue
        above: dict[int, list[solver.Image]] = {}  # by how many loops they share with the read
        for write in program[:number]:
            shared = _shared_loops(write, read)
            if write.is_write and shared >= depth:
                above.setdefault(shared, []).append(_image_per_iteration(write, shared))
        if not any(
            solver.is_covered(_image_per_iteration(read, shared), tuple(images))
            for shared, images in above.items()
        ):
            return False
    return True


def is_overwritten_alike(program: Program, depth: int, domain: Condition) -> bool:
    """Whether all iterations of the `depth` outer loops, which `domain` has, write the same elements."""
    writes = [event for event in program if event.is_write]
    count = max([variables_in(w.condition, w.iteration)[0].bit_length() for w in writes])
    other = affine_dims(depth, count)
    images = tuple([_image_per_iteration(write, depth) for write in writes])
    return all(
        solver.is_covered(
            (all_of([write.condition, domain.substitute(other)]), (*other, *write.element)), images
        )
        for write in writes
    )


def _shared_loops(one: Event, other: Event) -> int:
    depth = 0
    while one.time[2 * depth] is other.time[2 * depth]:
        depth += 1
    return depth


def _image_per_iteration(event: Event, depth: int) -> solver.Image:
    return event.condition, event.iteration[:depth] + event.element


def reads_values_of(nest: Nest, buffer: Value, count: int) -> bool:
    """Whether an access after the first `count` may read what one of those wrote to the buffer."""
    accesses = accesses_to(nest, buffer)
    writes = [access for access in accesses if access.number < count and access.is_write]

    def is_reached(read: Access) -> bool:
        return any(dependence(nest, write, read, ALWAYS) for write in writes)

    later = [a for a in accesses if a.number >= count and (a.is_write or is_reached(a))]
    return _has_exposed_read(nest, later)
