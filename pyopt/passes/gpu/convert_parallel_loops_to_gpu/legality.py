"""Whether a nest of mapped loops computes the same as one launch."""

from typing import NamedTuple

from pyopt.analysis.aliasing import Aliases
from pyopt.dialects import gpu, scf
from pyopt.dialects.scf.trip_counts import constant_trip_count
from pyopt.ir import ArrayAttr, Block, MemRefType, Operation, Value
from pyopt.ir.reports import place_of
from pyopt.passes.gpu._declined import Declined
from pyopt.passes.gpu.convert_parallel_loops_to_gpu.bounds import is_invariant, upper_limit
from pyopt.spec.effects import ALLOCATE, FREE, READ, WRITE, is_effect_free, own_effects

SEQUENTIAL = "sequential"


class _Access(NamedTuple):
    """`processors` are those of the loops around it. It is repeated along all the others."""

    op: Operation
    buffer: Value | None
    kind: int
    processors: frozenset[str]
    block: Block


def mappings_of(loop: scf.Parallel) -> list[gpu.LoopMapping]:
    given = loop.attrs.get("mapping")
    if given is None:
        raise Declined(f"the loop at {place_of(loop)} has no mapping")
    items = given.items if isinstance(given, ArrayAttr) else ()
    mappings = [item for item in items if isinstance(item, gpu.LoopMapping)]
    maps = [map for mapping in mappings for map in (mapping.map, mapping.bound)]
    is_simple = all((m.dim_count, m.symbol_count, len(m.results)) == (1, 0, 1) for m in maps)
    if not (is_simple and len(mappings) == len(items) == len(loop.step)):
        needs = "a #gpu.loop_dim_map for each dimension, with maps from one index to one"
        raise Declined(f"the mapping of the loop at {place_of(loop)} needs {needs}")
    return mappings


def check_nest(nest: scf.Parallel, aliases: Aliases) -> None:
    if nest.enclosing(gpu.Launch) or nest.enclosing(gpu.Func):
        raise Declined("it is in a kernel already")
    survey = _Survey(nest)
    survey.visit(nest, frozenset())
    for loop, processors in survey.reductions:
        _check_reduction(loop, processors, survey)
    for access in survey.accesses:
        if len(access.processors) < len(survey.is_populated):
            _check_repeated(access, survey, aliases)


class _Survey:
    def __init__(self, nest: scf.Parallel) -> None:
        self.nest = nest
        self.is_populated: dict[str, bool] = {}  # by processor: whether it surely has an iteration
        self.accesses: list[_Access] = []
        self.reductions: list[tuple[scf.Parallel, list[str]]] = []
        self.has_left_a_scope = False

    def visit(self, loop: scf.Parallel, outer: frozenset[str]) -> None:
        processors = [mapping.processor for mapping in mappings_of(loop)]
        is_scoped = SEQUENTIAL in processors
        for dim, processor in enumerate(processors):
            if processor != SEQUENTIAL:
                self._add_dimension(loop, dim, processor)
                is_scoped |= not is_invariant(loop.upper_bound[dim], self.nest)
        if loop.results:
            if is_scoped or loop is self.nest:
                raise Declined(
                    f"the reduction at {place_of(loop)} is not just over a block's threads"
                )
            self.reductions.append((loop, processors))
        inner = outer.union(processors) - {SEQUENTIAL}
        for op in loop.body.body_ops:
            if isinstance(op, scf.Parallel):
                self.visit(op, inner)
            else:
                self._add_accesses(op, inner, loop.body)
        self.has_left_a_scope |= is_scoped

    def _add_dimension(self, loop: scf.Parallel, dim: int, processor: str) -> None:
        lower, upper, step = loop.lower_bound[dim], loop.upper_bound[dim], loop.step[dim]
        if processor in self.is_populated:
            raise Declined(f"two dimensions are mapped to {processor}")
        if not (is_invariant(lower, self.nest) and is_invariant(step, self.nest)):
            raise Declined(f"the start or step of the loop at {place_of(loop)} varies in the nest")
        if not is_invariant(upper, self.nest) and upper_limit(upper) is None:
            raise Declined(f"the end of the loop at {place_of(loop)} varies, with no known limit")
        limit = upper if is_invariant(upper, self.nest) else upper_limit(upper) or 0
        self.is_populated[processor] = bool(constant_trip_count(lower, limit, step))

    def _add_accesses(self, op: Operation, processors: frozenset[str], block: Block) -> None:
        if self.has_left_a_scope and (op.regions or not is_effect_free(op)):
            raise Declined(f"the {op.name} at {place_of(op)} follows an inner loop")
        if any(e.kind == WRITE and e.value is None for e in own_effects(op) or ()):  # as mlir-opt
            raise Declined(f"the {op.name} at {place_of(op)} writes to no buffer")
        for inner in op.walk():
            effects = own_effects(inner)
            if effects is None:
                self.accesses.append(_Access(inner, None, FREE, processors, block))
            for effect in effects or ():
                if effect.kind != ALLOCATE:
                    value = effect.value
                    buffer = value if value and isinstance(value.type, MemRefType) else None
                    self.accesses.append(_Access(inner, buffer, effect.kind, processors, block))


def _check_reduction(loop: scf.Parallel, processors: list[str], survey: _Survey) -> None:
    which = f"the reduction at {place_of(loop)}"
    if set(processors) != {name for name in survey.is_populated if name.startswith("thread")}:
        raise Declined(f"{which} is not just over a block's threads")
    if len(loop.results) > 1 or not gpu.SCALAR.accepts(loop.results[0].type):
        raise Declined(f"{which} is not of one integer or float")
    if loop.reduce_op.regions[0].captured_values():
        raise Declined(f"{which} uses a value from outside its region")


def _check_repeated(access: _Access, survey: _Survey, aliases: Aliases) -> None:
    """Threads that are not in step may all read what none writes, or write what none reads."""
    repeated = f"every thread would repeat the {access.op.name} at {place_of(access.op)}"
    if access.buffer is None or access.kind == FREE:
        raise Declined(repeated)
    others = survey.is_populated.keys() - access.processors
    if access.kind != READ and not all(survey.is_populated[name] for name in others):
        raise Declined(
            f"an empty inner loop would skip the {access.op.name} at {place_of(access.op)}"
        )
    for other in survey.accesses:
        if other.kind == access.kind and (other.kind == READ or other.block is access.block):
            continue
        if other.buffer is None or aliases.may_alias(access.buffer, other.buffer):
            raise Declined(f"{repeated}, racing with the {other.op.name} at {place_of(other.op)}")
