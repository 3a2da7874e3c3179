"""One fusion: made, checked, and then either kept or taken back."""

from __future__ import annotations

from pyopt.analysis.dependences import Obstacle
from pyopt.dialects import affine
from pyopt.ir import Dominance, Operation
from pyopt.ir.reports import place_of, remark_passed
from pyopt.passes.affine.affine_loop_fusion.legality import Proof
from pyopt.passes.affine.affine_loop_fusion.motion import Motion
from pyopt.passes.affine.affine_loop_fusion.rewrites import insert_slice, merge_loops
from pyopt.passes.affine.affine_loop_fusion.slices import Slice, for_loop
from pyopt.transforms.affine_unroll import promote_if_single_iteration


class Step:
    """Puts a slice of `source` into `target`, and that before `point`, where both may run."""

    def __init__(
        self, source: Operation, target: Operation, piece: Slice, point: Operation, motion: Motion
    ) -> None:
        self.source = source
        self.target = target
        self.piece = piece
        self.point = point
        self.motion = motion
        self.source_is_first = source.is_before(target)

    def run(self, removes_source: bool) -> Obstacle | None:
        """Changes nothing if it returns an obstacle."""
        block, old_place = self.target.block, self.target.next_op
        assert block is not None
        self.target.move_before(self.point)
        last = for_loop(list(self.piece.bounds)[-1])
        if last.results and self.piece.single_value(last.induction_var) and last.trip_count != 1:
            obstacle = self._merge_reduction(last, removes_source)
        else:
            body = for_loop(self.piece.hosts[-1]).body_block
            before = body.first_op if self.source_is_first else body.last_op
            assert before is not None
            obstacle = self._insert(self.piece, before, removes_source)
        if obstacle is not None:
            block.insert(self.target, old_place)
            return obstacle
        kept = "" if removes_source else "; it also stays, as its results are needed"
        where = f"the nest at {place_of(self.target)}, at depth {len(self.piece.hosts)}"
        remark_passed(self.source, f"fused into {where}{kept}")
        if removes_source:
            self.source.erase()
        return None

    def _insert(self, piece: Slice, before: Operation, removes_source: bool) -> Obstacle | None:
        if self.source.results:
            return Obstacle("the nest has results")
        loops = insert_slice(self.source, piece, before)
        copy = before.previous_op
        assert copy is not None
        dominance = Dominance()
        if all(dominance.is_available(value, loop) for loop in loops for value in loop.operands):
            cut: list[Operation] = [for_loop(counter) for counter in piece.bounds]
            proof = Proof(self.source, self.target, copy, cut, self.motion.memory)
            obstacle = proof.obstacle(keeps_source=not removes_source)
        else:
            obstacle = Obstacle("a bound of the slice is not defined where it would go")
        if obstacle is not None:
            copy.erase()
            return obstacle
        for loop in loops:
            promote_if_single_iteration(loop)
        return None

    def _merge_reduction(self, reduction: affine.For, removes_source: bool) -> Obstacle | None:
        """A loop with iter_args cannot be cut up, but it can share a loop with the same range."""
        piece, host = self.piece, for_loop(self.piece.hosts[-1])
        follows = piece.single_value(reduction.induction_var) is piece.space.variable(
            piece.hosts[-1]
        )
        is_same = (
            host.constant_range is not None and host.constant_range == reduction.constant_range
        )
        if not (follows and is_same and piece.is_one_iteration and removes_source):
            return Obstacle("the slice cuts a loop that has iter_args")
        nests = (self.source, self.target) if self.source_is_first else (self.target, self.source)
        obstacle = self.motion.order_obstacle(*nests)
        if obstacle is not None:
            return obstacle
        if reduction is self.source and host is self.target:
            self.target = merge_loops(reduction, host, self.source_is_first)
            return None
        return self._merge_inner_reduction(reduction, host)

    def _merge_inner_reduction(self, reduction: affine.For, host: affine.For) -> Obstacle | None:
        """The ops before the reduction go before the host, and those after it go after."""
        piece = self.piece
        bounds = {c: sides for c, sides in piece.bounds.items() if c is not reduction.induction_var}
        outer = Slice(piece.space, piece.outer, piece.hosts[:-1], bounds)
        is_direct = {for_loop(c) for c in bounds} >= set(_between(reduction, self.source))
        if not (bounds and outer.hosts and is_direct and reduction.block is not None):
            return Obstacle("the slice cuts a loop that has iter_args")
        following = 0
        for op in [reduction, *_between(reduction, self.source)[:-1]]:
            assert op.block is not None
            following += len(op.block.body_ops) - 1 - op.block.ops.index(op)
        obstacle = self._insert(outer, host, True)
        if obstacle is not None:
            return obstacle
        guest = host.previous_op
        for _ in range(following):
            assert guest is not None
            moved, guest = guest, guest.previous_op
            moved.move_after(host)
        assert isinstance(guest, affine.For)
        merge_loops(guest, host, self.source_is_first)
        return None


def _between(inner: Operation, outer: Operation) -> list[Operation]:
    """The ops around `inner`, up to and including `outer`."""
    return [op for op in inner.ancestors() if outer.contains(op)]
