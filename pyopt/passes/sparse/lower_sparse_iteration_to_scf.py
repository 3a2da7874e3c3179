from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from pyopt.dialects import memref, sparse_tensor
from pyopt.dialects.arith.builders import constant
from pyopt.dialects.sparse_tensor import Coiterate, ExtractIterationSpace, ExtractValue, Iterate
from pyopt.ir import Operation, Region, Value, ValueMap
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.transforms.sparse.iterators import DenseIterator, SparseIterator
from pyopt.transforms.sparse.level_arrays import Level, Place
from pyopt.transforms.sparse.loops import Loops
from pyopt.transforms.sparse.spaces import Space


@define_pass(on="func.func", title="LowerSparseIterationToSCF")
def lower_sparse_iteration_to_scf(function: Operation) -> None:
    """Turn sparse_tensor.iterate and sparse_tensor.coiterate into loops over the tensors' arrays.

    An iteration space or an iterator must be used in the function that makes it.

        %space = extract_iteration_space %v lvls = 0       %first = memref.load %positions[%c0]
        sparse_tensor.iterate %it in %space {         =>   %end = memref.load %positions[%c1]
          %x = sparse_tensor.extract_value %v at %it       scf.for %p = %first to %end step %c1 {
    """
    _Lowering().lower_all([op for block in function.regions[0].blocks for op in block.ops])


class _Lowering:
    def __init__(self) -> None:
        self.rw = Rewriter()
        self.loops = Loops(self.rw, carried_first=True)
        self.spaces: dict[Value, Space] = {}
        self.places: dict[Value, Place] = {}

    def lower_all(self, ops: list[Operation]) -> None:
        with self.rw.saved():
            for op in ops:
                self.rw.before(op)
                self.rw.locate(op)
                self._lower(op)
        for op in ops:
            if isinstance(op, ExtractIterationSpace):
                if op.is_used:
                    raise op.users[0].error("cannot be lowered: it takes an iteration space")
                op.erase()

    def _lower(self, op: Operation) -> None:
        rw = self.rw
        for value in op.operands:
            is_space = isinstance(value.type, sparse_tensor.IterSpaceType)
            if is_space or isinstance(value.type, sparse_tensor.IteratorType):
                known = self.spaces if is_space else self.places
                is_walk = isinstance(op, ExtractIterationSpace | ExtractValue | Iterate | Coiterate)
                if value not in known or not is_walk:
                    raise op.error(
                        "cannot be lowered: iterators and spaces cannot be passed around"
                    )
        if isinstance(op, ExtractIterationSpace):
            top = Place(position=constant(rw, 0))
            levels = [Level(rw, op.tensor, number) for number in range(op.lo_lvl, op.hi_lvl)]
            parent = top if op.parent_iter is None else self.places[op.parent_iter]
            self.spaces[op.extracted] = Space(rw, levels, parent, flattens=True)
        elif isinstance(op, ExtractValue):
            values = rw.value(sparse_tensor.Values, op.tensor)
            rw.replace_with(op, memref.Load, values, self.places[op.iterator].indices)
        elif isinstance(op, Iterate):
            visit = partial(self._visit, op)
            rw.replace(op, self.spaces[op.iter_space].walk(self.loops, op.init_args, visit))
        elif isinstance(op, Coiterate):
            rw.replace(op, self._coiterate(op))
        else:
            self.lower_all([inner for r in op.regions for block in r.blocks for inner in block.ops])

    def _visit(
        self, op: Iterate, place: Place, coordinates: list[Value], carried: list[Value]
    ) -> list[Value]:
        used = [value for n, value in enumerate(coordinates) if op.crd_used_lvls >> n & 1]
        return self._copy(op.regions[0], carried + used, [place])

    def _copy(self, region: Region, values: list[Value], places: Sequence[Place]) -> list[Value]:
        """A lowered copy of a loop's body. Returns what it yields."""
        block = region.entry
        mapping: ValueMap = dict(zip(block.args, values, strict=False))
        self.places.update(zip(block.args[len(values) :], places, strict=True))
        copies = [self.rw.clone(op, mapping) for op in block.ops]
        self.lower_all(copies)
        results = list(copies[-1].operands)
        copies[-1].erase()
        return results

    def _coiterate(self, op: Coiterate) -> list[Value]:
        """As for a merge lattice: a loop for each case, which also handles the lesser cases."""
        spaces = [self.spaces[value] for value in op.iter_spaces]
        if any(len(space.levels) > 1 for space in spaces):
            raise op.error("cannot be lowered: each iteration space must be a single level")
        iterators = [space.restart() for space in spaces]

        def members(case: int) -> list[DenseIterator | SparseIterator]:
            return [iterator for n, iterator in enumerate(iterators) if case >> n & 1]

        def walkers(case: int) -> list[SparseIterator]:
            return [member for member in members(case) if isinstance(member, SparseIterator)]

        sparse = walkers((1 << len(spaces)) - 1)
        merges = len(sparse) > 1 or not all(map(walkers, op.cases))
        if merges and not all(iterator.level.type.ordered for iterator in sparse):
            raise op.error("cannot be lowered: the coordinates of each space must be in order")

        def run(case: int, coordinate: Value, carried: list[Value]) -> list[Value]:
            for member in members(case):
                if isinstance(member, DenseIterator):
                    member.locate(self.rw, coordinate)
            region = op.regions[op.cases.index(case)]
            values = carried + [coordinate] * op.crd_used_lvls
            return self._copy(region, values, [member.place for member in members(case)])

        def choose(cases: list[int], coordinate: Value, carried: list[Value]) -> list[Value]:
            choices = [(walkers(case), partial(run, case, coordinate)) for case in cases]
            return self.loops.choose(coordinate, choices, carried)

        carried = op.init_args
        counter = None if all(map(walkers, op.cases)) else constant(self.rw, 0)
        for case in op.cases:
            lesser = [other for other in op.cases if set(walkers(other)) <= set(walkers(case))]
            if counter is not None and not walkers(case):
                return self.loops.count(
                    counter, spaces[0].levels[0].size, carried, partial(run, case)
                )
            if len(lesser) == len(walkers(case)) == 1:
                carried = self.loops.walk(walkers(case)[0], carried, partial(run, case))
            else:
                body = partial(choose, lesser)
                carried, counter = self.loops.merge(walkers(case), carried, body, counter)
        return carried
