"""Unrolling an affine.for, and fusing the copies of the loops inside it."""

from __future__ import annotations

from pyopt.analysis.accesses import Nest
from pyopt.analysis.dependences import Obstacle
from pyopt.analysis.reductions import Reduction, find_reduction
from pyopt.analysis.reordering import jam_obstacle
from pyopt.analysis.touches import IGNORE_UNREGISTERED, Memory
from pyopt.analysis.trip_counts import TripCount
from pyopt.dialects import affine
from pyopt.dialects.arith.builders import REDUCTION_OPS, identity_attr, identity_value
from pyopt.ir import (
    Block,
    Operation,
    Value,
    ValueMap,
    affine_dim,
    clone_op,
)
from pyopt.ir.reports import place_of
from pyopt.spec.builder import Builder
from pyopt.spec.mixed import constant_of
from pyopt.transforms.affine_unroll import (
    check_growth,
    promote_if_single_iteration,
    shifted,
    split_off_cleanup,
    widening_obstacle,
)

Piece = list[Operation]
"""One inner affine.for, or a run of other ops."""


def _pieces(block: Block) -> list[Piece]:
    pieces: list[Piece] = []
    for op in block.body_ops:
        if not pieces or isinstance(op, affine.For) or isinstance(pieces[-1][0], affine.For):
            pieces.append([])
        pieces[-1].append(op)
    return pieces


def unroll_and_jam(loop: affine.For, factor: int) -> Obstacle | None:
    """for i { a(i); for j { b(i, j) } }
    =>  for i step 2 { a(i); a(i + 1); for j { b(i, j); b(i + 1, j) } }
    """
    if factor == 1:
        promote_if_single_iteration(loop)
    if factor == 1 or not loop.body_block.body_ops:
        return None
    count = TripCount(loop)
    reductions = _divisible_reductions(loop)
    reason = widening_obstacle(loop, count, factor) or _structural_obstacle(loop, reductions)
    obstacle = Obstacle(reason) if reason else _memory_obstacle(loop, factor)
    if obstacle is not None:
        return obstacle
    check_growth(loop, factor)
    is_read = [result.is_used for result in loop.results]
    if count.divisor % factor:
        split_off_cleanup(loop, count, factor)
    _Jam(loop, factor, reductions).run(is_read)
    promote_if_single_iteration(loop)
    return None


def _divisible_reductions(loop: affine.For) -> dict[int, Reduction]:
    """The iter_args that each copy may accumulate by itself, by position."""
    found = {}
    for result in loop.results:
        reduction = find_reduction(loop, result.index, through_loops=True)
        if reduction is not None and (_is_associative(reduction) or not result.is_used):
            found[result.index] = reduction
    return found


def _is_associative(reduction: Reduction) -> bool:
    if reduction.kind in ("addf", "mulf"):
        return "reassoc" in getattr(reduction.combiner.attrs["fastmath"], "flags", ())
    # A partial sum may overflow where the whole does not.
    return not getattr(reduction.combiner.attrs.get("overflowFlags"), "flags", ())


def _structural_obstacle(loop: affine.For, reductions: dict[int, Reduction]) -> str:
    for inner in loop.find_all(affine.For)[:-1]:
        if any(map(loop.defines, inner.lower_bound_operands + inner.upper_bound_operands)):
            return f"the bounds of the loop at {place_of(inner)} vary with it"
    # Any other carried value must be ready before the next copy first needs it.
    body = loop.body_block
    places = {op: n for n, piece in enumerate(_pieces(body)) for op in piece}
    ready, needed = 0, len(places)
    for position, arg in enumerate(loop.iter_args):
        if position not in reductions:
            source = body.terminator.operands[position].producer
            ready = max(
                ready, places[source] + isinstance(source, affine.For) if source in places else 0
            )
            users = [body.ancestor_of(user) for user in arg.users]
            needed = min([needed, *[places[user] for user in users if user in places]])
    return "an iteration needs what the one before it yields" if ready > needed else ""


def _memory_obstacle(loop: affine.For, factor: int) -> Obstacle | None:
    if len(loop.find_all(affine.For)) == 1:
        return None
    numbers: dict[Operation, int] = {}
    _number_runs(loop.body_block, numbers)
    nest = Nest([loop], Memory(IGNORE_UNREGISTERED))
    start = nest.variables.results(loop.lower_bound)[0]
    group = None if start is None else (affine_dim(0) - start) // (loop.step * factor)
    return jam_obstacle(nest, group, numbers.__getitem__)


def _number_runs(block: Block, numbers: dict[Operation, int]) -> None:
    for piece in _pieces(block):
        if isinstance(piece[0], affine.For):
            _number_runs(piece[0].body_block, numbers)
        else:
            numbers.update(dict.fromkeys([n for op in piece for n in op.walk()], len(numbers)))


class _Jam:
    """`mappings[k]` gives the values of copy k. Copy 0 is the original ops, and maps nothing."""

    def __init__(self, loop: affine.For, factor: int, reductions: dict[int, Reduction]) -> None:
        self.loop = loop
        self.step = loop.step
        self.reductions = reductions
        self.mappings: list[ValueMap] = [{} for _ in range(factor)]
        self.copies = range(1, factor)
        self.args = loop.iter_args
        self.yielded = list(loop.body_block.terminator.operands)
        self.chained = [n for n in range(len(self.args)) if n not in reductions]

    def run(self, is_read: list[bool]) -> None:
        loop = self.loop
        loop.set_range(step=self.step * len(self.mappings))
        inits = [self._partial_init(position, is_read[position]) for position in self.reductions]
        self._widen(loop, list(self.reductions), inits * len(self.copies))
        terminator = loop.body_block.terminator
        for copy in self.copies:
            self._pass_on(copy)
        uses = terminator.operand_uses
        for position in self.chained:
            uses[position].set(self._value(self.copies[-1], self.yielded[position], terminator))
        self._combine_partials()

    def _partial_init(self, position: int, is_read: bool) -> Value:
        """What the other copies start from, so that the initial value counts once."""
        init, kind = self.loop.inits[position], self.reductions[position].kind
        counts_twice = kind[:3] in ("add", "mul", "xor")
        if not (counts_twice and is_read) or constant_of(init) is identity_attr(kind, init.type):
            return init
        return identity_value(Builder(self.loop), kind, init.type)

    def _combine_partials(self) -> None:
        b = Builder(self.loop)
        b.after(self.loop)
        for position, reduction in self.reductions.items():
            total = first = self.loop.results[position]
            uses = first.uses
            for copy in reversed(self.copies):
                total = b.value(REDUCTION_OPS[reduction.kind], total, self.mappings[copy][first])
            for use in uses:
                use.set(total)

    def _widen(self, loop: affine.For, positions: list[int], inits: list[Value]) -> None:
        """Gives each copy its own iter_args for those at `positions`, and jams the body."""
        body = loop.body_block
        owners = [(copy, position) for copy in self.copies for position in positions]
        for (copy, position), init in zip(owners, inits, strict=True):
            arg = body.args[position + 1]
            self.mappings[copy][arg] = body.add_arg(arg.type, arg.loc)
            loop.results.append(Value(init.type, loop, len(loop.results)))
            self.mappings[copy][loop.results[position]] = loop.results[-1]
        loop.update(inits=loop.inits + inits)
        for piece in _pieces(body):
            self._jam(piece, body)
        end = body.terminator
        yielded = [self._value(copy, end.operands[position], end) for copy, position in owners]
        end.set_operands(end.operands + yielded)

    def _jam(self, piece: Piece, block: Block) -> None:
        inner, anchor = piece[0], piece[-1].next_op
        if isinstance(inner, affine.For):
            for copy in self.copies:
                self._pass_on(copy)
            inits = [self._value(copy, init, inner) for copy in self.copies for init in inner.inits]
            self._widen(inner, list(range(len(inner.results))), inits)
            return
        variable = self.loop.induction_var
        for copy in self.copies:
            mapping = self.mappings[copy]
            self._pass_on(copy)
            if variable.is_used:
                mapping[variable] = shifted(self.loop, copy * self.step, block, anchor)
            for op in piece:
                block.insert(clone_op(op, mapping), anchor)

    def _pass_on(self, copy: int) -> None:
        """Binds the iter_args of a copy to what the one before yields, as far as that exists yet."""
        for position in self.chained:
            value = self.yielded[position]
            if value is self.loop.induction_var and copy > 1:
                if self.args[position] not in self.mappings[copy]:
                    body = self.loop.body_block
                    shift = shifted(self.loop, (copy - 1) * self.step, body, body.first_op)
                    self.mappings[copy][self.args[position]] = shift
            else:
                self.mappings[copy][self.args[position]] = self.mappings[copy - 1].get(value, value)

    def _value(self, copy: int, value: Value, user: Operation) -> Value:
        if value is self.loop.induction_var:
            assert user.block is not None
            return shifted(self.loop, copy * self.step, user.block, user)
        return self.mappings[copy].get(value, value)
