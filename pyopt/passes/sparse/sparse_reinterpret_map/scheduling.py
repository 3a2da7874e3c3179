"""Orders the loops of a linalg.generic so that each operand is read level by level.

Each operand asks that the loops of one level come before those of the next. These wishes form the
iteration graph, and a topological order of it is a schedule. If it has a cycle, the wishes of dense
operands are dropped, and then an input is transposed.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise, product

from pyopt.dialects import linalg
from pyopt.dialects.linalg.attributes import REDUCTION
from pyopt.dialects.sparse_tensor import SparseType, encoding_of
from pyopt.dialects.sparse_tensor.levels import COMPRESSED, DENSE, SINGLETON
from pyopt.ir import TRUE, AffineExpr, AffineMap, affine_dim
from pyopt.ir.affine_expr import DIM
from pyopt.ir.reports import remark_missed
from pyopt.passes.sparse.sparse_reinterpret_map.kernels import renumber_loops
from pyopt.passes.sparse.sparse_reinterpret_map.other_ops import is_mapped
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.tensors import SORTED, convert_input, has_sparse_values

_BY_DENSITY = (DENSE, COMPRESSED, SINGLETON)


def _loops_in(expr: AffineExpr) -> list[int]:
    if expr.is_binary:
        return _loops_in(expr.lhs) + _loops_in(expr.rhs)
    return [expr.value] if expr.kind == DIM else []


class _Graph:
    def __init__(self, op: linalg.Generic, strategy: str) -> None:
        self.op = op
        self.reductions = {loop for loop, kind in enumerate(op.iterators) if kind == REDUCTION}
        self.sparse = [n for n, value in enumerate(op.operands) if encoding_of(value)]
        self.strategy = strategy

    def _edges(self, operand: int) -> Iterator[tuple[int, int]]:
        for upper, lower in pairwise(self.op.maps[operand].results):
            before, after = _loops_in(upper), _loops_in(lower)
            if DIM in (upper.kind, lower.kind) or not (before and after):
                yield from product(before, after)
                continue
            # A[i + k, j + l]: the windows i and j are placed first, then k and l run through them.
            first, second = self._window_loop(before), self._window_loop(after)
            yield first, second
            yield from [(loop, first) for loop in before] + [(loop, second) for loop in after]
            yield from product(set(before) - {first}, set(after) - {second})

    def _window_loop(self, loops: list[int]) -> int:
        return next((loop for loop in reversed(loops) if loop in self.reductions), loops[0])

    def _sparsity(self, loop: int) -> tuple[int, int]:
        """How sparse the densest level that it indexes is. Of two alike, the earlier loop wins."""
        ranks = [len(_BY_DENSITY)]
        for value, map_ in zip(self.op.operands, self.op.maps, strict=True):
            for level, expr in enumerate(map_.results):
                format = SparseType(value).levels[level].format
                if expr is affine_dim(loop) and format in _BY_DENSITY:
                    ranks.append(_BY_DENSITY.index(format))
        return min(ranks), loop

    def order(self, operands: Iterable[int]) -> list[int] | None:
        """Parallel loops go as far out as the wishes of these operands allow."""
        edges = {edge for n in operands for edge in self._edges(n) if edge[0] != edge[1]}
        order: list[int] = []
        ready: list[int] = []
        while len(order) < self.op.loop_count:
            blocked = {after for before, after in edges if before not in order}
            ready += sorted(set(range(self.op.loop_count)) - blocked - {*order, *ready})
            choices = [loop for loop in ready if loop not in self.reductions] or ready
            if not choices:
                return None
            is_eager = self.strategy == "default"
            order.append(choices[-1] if is_eager else min(choices, key=self._sparsity))
            ready.remove(order[-1])
        return order

    def suits_output(self, order: list[int]) -> bool:
        """A sparse output is built row by row, so reductions must wait for its last level."""
        output = SparseType(self.op.outs[0])
        return not output.is_sparse or self.reductions.isdisjoint(order[: output.dim_rank - 1])

    def orders(self) -> Iterator[list[int]]:
        """From the one that pleases every operand to the one that pleases only the sparse ones."""
        everything = range(len(self.op.operands))
        for extra in everything, everything[:-1], everything[-1:], ():
            order = self.order({*self.sparse, *extra})
            if order is not None:
                yield order


def _transpose_input(op: linalg.Generic, position: int, order: list[int], rw: Rewriter) -> bool:
    type = SparseType(op.operands[position])
    ranks = [order.index(result.value) for result in op.maps[position].results]
    dims = sorted(range(len(ranks)), key=ranks.__getitem__)
    if dims == sorted(dims):
        return False
    limits_entries = any(
        lower.m or (upper.unique and lower.format == SINGLETON)
        for upper, lower in pairwise(type.levels)
    )
    encoding = type.plain_encoding() if limits_entries else type.encoding
    encoding = encoding.replace(dim_to_lvl=AffineMap.selecting(len(dims), dims), slices=())
    convert_input(rw, op, position, type.rearranged(encoding))
    return True


def _break_cycle(graph: _Graph, rw: Rewriter) -> list[int] | None:
    """Transposes an input and returns None, or else returns the best order that there is."""
    op = graph.op
    inputs = [n for n in graph.sparse if n < len(op.ins)]
    movable = [n for n in inputs if all(e.kind == DIM for e in op.maps[n].results)]
    for dropped in [*([n] for n in movable), movable]:
        order = graph.order(set(graph.sparse) - set(dropped))
        if order is None or not graph.suits_output(order):
            continue
        if any(_transpose_input(op, position, order, rw) for position in dropped):
            return None
    remark_missed(op, "no loop order reads every sparse operand in the order in which it is stored")
    return graph.order(graph.sparse) or graph.order([len(op.ins)]) or list(range(op.loop_count))


def patterns(strategy: str) -> OpTable[Pattern]:
    def schedule(op: linalg.Generic, rw: Rewriter) -> bool:
        if len(op.outs) != 1 or not op.is_on_tensors or not has_sparse_values(op):
            return False
        if SORTED in op.attrs or any(map(is_mapped, op.operands)):
            return False
        graph = _Graph(op, strategy)
        order = next(filter(graph.suits_output, graph.orders()), None) or _break_cycle(graph, rw)
        if order is not None:
            old_loops = [affine_dim(order.index(loop)) for loop in range(len(order))]
            maps = [map_.substitute(old_loops, (), len(order), 0) for map_ in op.maps]
            op.set_attr(SORTED, TRUE)
            rw.update(op, indexing_maps=maps, iterator_types=[op.iterators[n] for n in order])
            renumber_loops(op, old_loops, rw)
        return True

    table: OpTable[Pattern] = OpTable()
    table.add(schedule, linalg.Generic)
    return table
