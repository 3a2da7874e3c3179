from __future__ import annotations

from typing import Final

from pyopt.dialects import arith, memref, scf, sparse_tensor
from pyopt.dialects._shaped import memref_type
from pyopt.dialects.memref import builders as memref_builders
from pyopt.dialects.scf.builders import add_iter_args
from pyopt.ir import DYNAMIC, Operation, Value, ValueMap, index
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.mixed import constant_int
from pyopt.transforms.sparse.loops import is_kernel_loop
from pyopt.transforms.sparse.storage.emitter import Emitter

_ARITHMETIC: Final = (arith.Constant, arith.AddI, arith.MulI, arith.IndexCast, arith.ExtUI)
_GATHER_DISTANCE: Final = 24
_STREAM_DISTANCE: Final = 256
"""Both count entries."""
_LINE_ELEMENTS: Final = 8
_MOST_LINES: Final = 4
"""Of one row. The processor follows a longer one by itself."""


@define_pass()
def sparse_look_ahead(op: Operation) -> None:
    """Make the loops of --sparsification ask early for what they will need.

    The bounds of a row are loaded while the row before it runs, so its end is known sooner. Rows
    that a coordinate selects, such as B[k] in A[i, k] * B[k, j], are prefetched. No result changes.
    mlir-opt has no such pass.

        for i { for p = pos[i] to pos[i + 1] { ... } }
          =>  for i iter_args(low, high) { load the next bounds; for p = low to high { ... } }
    """
    for loop in op.find_all(scf.For):
        inner = [child for child in loop.body.body_ops if isinstance(child, scf.For)]
        if is_kernel_loop(loop) and inner and constant_int(loop.step) == 1:
            _prefetch_selected_rows(loop, inner)
            _load_bounds_early(loop, inner)


class _Recipe:
    """How a loop computes some values from its counter, to compute them for another iteration.

    It takes only arithmetic, and loads of positions and coordinates, which no kernel overwrites. The
    counter of an inner loop stands for its first value.
    """

    def __init__(self, loop: scf.For, values: list[Value]) -> None:
        self.loop = loop
        self.values = values
        self.steps: dict[Value, list[Value]] = {}  # each with what it is made from
        self.is_known = all(map(self._follow, values))
        producers = [value.producer for value in self.steps]
        self.loads = [op for op in producers if isinstance(op, memref.Load)]

    def _follow(self, value: Value) -> bool:
        if value in self.steps or value is self.loop.induction_var or not self.loop.defines(value):
            return True
        op, owner = value.producer, value.block.parent
        if isinstance(owner, scf.For) and value is owner.induction_var:
            sources = [owner.lower_bound]
        elif op is not None and (isinstance(op, _ARITHMETIC) or _reads_structure(op)):
            sources = op.operands
        else:
            return False
        is_known = all(map(self._follow, sources))
        self.steps[value] = sources
        return is_known

    def emit(self, e: Emitter, counter: Value, clamp: bool = False) -> list[Value]:
        """`clamp` keeps the loads inside their arrays, for a counter that the loop may not reach."""
        copies: ValueMap = {self.loop.induction_var: counter}
        for value, sources in self.steps.items():
            op = value.producer
            if op is None:
                copies[value] = copies.get(sources[0], sources[0])
            elif clamp and isinstance(op, memref.Load):
                indices = [copies.get(index, index) for index in op.indices]
                copies[value] = e.load(op.memref, *_inside(e, op.memref, indices))
            else:
                e.b.clone(op, copies)
        return [copies.get(value, value) for value in self.values]


def _reads_structure(op: Operation) -> bool:
    arrays = sparse_tensor.Positions, sparse_tensor.Coordinates
    return isinstance(op, memref.Load) and isinstance(op.memref.producer, arrays)


def _inside(e: Emitter, buffer: Value, indices: list[Value]) -> list[Value]:
    lasts = [e.subtract(memref_builders.dim(e.b, buffer, dim), 1) for dim in range(len(indices))]
    return [e.b.value(arith.MinUI, *pair) for pair in zip(indices, lasts, strict=True)]


def _prefetch(e: Emitter, buffer: Value, indices: list[Value], lines: int) -> None:
    for line in range(lines):
        place = _inside(e, buffer, [*indices[:-1], e.add(indices[-1], line * _LINE_ELEMENTS)])
        e.b.op(memref.Prefetch, buffer, place, is_write=False, locality_hint=3, is_data_cache=True)


def _row_loads(loop: scf.For, inner: scf.For) -> list[memref.Load]:
    """Those of `inner` that walk along the last dimension of a buffer from outside `loop`."""
    return [
        op
        for op in inner.body.body_ops
        if isinstance(op, memref.Load)
        and op.indices[-1:] == [inner.induction_var]
        and not loop.defines(op.memref)
    ]


def _prefetch_selected_rows(loop: scf.For, inner_loops: list[scf.For]) -> None:
    """for p { k = crd[p]; for j { B[k, j] } }  =>  for p { prefetch B[crd[p + 24], 0]; ... }"""
    e = Emitter(Rewriter(loop.body.first_op))
    for load in [load for inner in inner_loops for load in _row_loads(loop, inner)]:
        recipe = _Recipe(loop, load.indices)
        if recipe.is_known and _is_gather(recipe):
            ahead = recipe.emit(e, e.add(loop.induction_var, _GATHER_DISTANCE), clamp=True)
            length = memref_type(load.memref).shape[-1]
            lines = 2 if length == DYNAMIC else min(-(-length // _LINE_ELEMENTS), _MOST_LINES)
            _prefetch(e, load.memref, ahead, lines)


def _is_gather(recipe: _Recipe) -> bool:
    """Whether it goes through the loop's coordinate. Loaded arrays must not be empty, to clamp to."""
    loop = recipe.loop
    coordinates = [
        load for load in recipe.loads if isinstance(load.memref.producer, sparse_tensor.Coordinates)
    ]
    is_own = all(load.indices[-1] is loop.induction_var for load in coordinates)
    return bool(coordinates) and is_own and all(load.block is loop.body for load in recipe.loads)


def _load_bounds_early(loop: scf.For, inner_loops: list[scf.For]) -> None:
    """Of the first inner loop, if they are the next segment of some positions."""
    inner = inner_loops[0]
    recipe = _Recipe(loop, [inner.lower_bound, inner.upper_bound])
    arrays = [load.memref.producer for load in recipe.loads]
    if not (recipe.is_known and arrays):
        return
    if not all(isinstance(array, sparse_tensor.Positions) for array in arrays):
        return
    rw = Rewriter(loop)
    e = Emitter(rw)
    first = e.branch(
        e.compare("slt", loop.lower_bound, loop.upper_bound),
        lambda: recipe.emit(e, loop.lower_bound),
        lambda: [e.zero(index)] * 2,
    )
    last = e.subtract(loop.upper_bound, 1)
    rw.at_start(loop.body)
    following = recipe.emit(e, rw.value(arith.MinSI, e.add(loop.induction_var, 1), last))
    streams = _row_loads(loop, inner)
    low, high = add_iter_args(rw, loop, first, lambda b, args: following).body.args[-2:]
    inner.update(lower_bound=low, upper_bound=high)
    rw.before(inner)
    for load in streams:
        if len(load.indices) == 1:
            _prefetch(e, load.memref, [e.add(low, _STREAM_DISTANCE)], 1)
