"""Moves reshapes out from between structured ops, by running the ops at the higher rank.

generic ins(collapse_shape(%a), %b)  =>  collapse_shape(generic ins(%a, expand_shape(%b)))
expand_shape(generic ins(%a))        =>  generic ins(expand_shape(%a))
"""

from collections.abc import Sequence
from functools import cmp_to_key

from pyopt.dialects import linalg, tensor
from pyopt.dialects._reshapes import collapsed_shape, consecutive_groups
from pyopt.dialects._slice_lists import static_part
from pyopt.dialects.affine.builders import folded_apply
from pyopt.dialects.arith.builders import as_value
from pyopt.dialects.linalg import builders
from pyopt.dialects.tensor import builders as tensor_builders
from pyopt.ir import (
    AffineMap,
    Dominance,
    Operation,
    TensorType,
    Value,
    affine_dim,
    affine_symbol,
    clone_region,
)
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.effects import is_pure
from pyopt.spec.mixed import Mixed
from pyopt.transforms.linalg.fusion import has_one_use

Groups = Sequence[Sequence[int]]


def _is_expandable(op: linalg.Structured, position: int) -> bool:
    maps = op.maps
    is_plain = all(map.is_projected_permutation() for map in maps)
    has_encoding = any(isinstance(t, TensorType) and t.encoding for t in op.operand_types)
    return op.is_on_tensors and is_plain and not has_encoding and bool(maps[position].results)


class _Expansion:
    """Each loop of `op` becomes one loop for each of its `sizes`."""

    def __init__(
        self,
        rw: Rewriter,
        op: linalg.Structured,
        position: int,
        groups: Groups,
        shape: Sequence[Mixed],
    ) -> None:
        """The operand at `position` is to have `shape`, with its dimensions split as in `groups`."""
        self.rw = rw
        self.op = op
        rw.before(op)
        rw.locate(op)
        self.sizes = [[size] for size in builders.loop_ranges(rw, op)]
        for loop, group in zip(op.maps[position].results, groups, strict=True):
            self.sizes[loop.value] = [shape[dim] for dim in group]
        self.loops = consecutive_groups([len(sizes) for sizes in self.sizes])

    def groups(self, map: AffineMap) -> Groups:
        return consecutive_groups([len(self.sizes[loop.value]) for loop in map.results])

    def shape(self, map: AffineMap) -> list[Mixed]:
        return [size for loop in map.results for size in self.sizes[loop.value]]

    def fits(self, value: Value, map: AffineMap) -> bool:
        """Whether an expand_shape can say it: static sizes must stay static, and dynamic ones dynamic."""
        if not isinstance(value.type, TensorType):
            return True
        return (
            tuple(collapsed_shape(static_part(self.shape(map)), self.groups(map)))
            == value.type.shape
        )

    def expanded(self, value: Value, map: AffineMap) -> Value:
        shape = self.shape(map)
        if not isinstance(value.type, TensorType) or len(shape) == value.type.rank:
            return value
        type = value.type.with_shape(static_part(shape))
        return tensor_builders.expand_shape(self.rw, value, self.groups(map), shape, type)

    def build(self, given: dict[int, Value]) -> list[Value] | None:
        """Returns values for the results of `op`. `given` has operands that are expanded already."""
        op, rw = self.op, self.rw
        operands = list(enumerate(zip(op.operands, op.maps, strict=True)))
        if not all(n in given or self.fits(*operand) for n, operand in operands):
            return None
        new = self._create([given.get(n) or self.expanded(*operand) for n, operand in operands])
        return [
            value
            if value.type is old.type
            else rw.value(
                tensor.CollapseShape, value, reassociation=self.groups(map), result=old.type
            )
            for value, old, map in zip(new.results, op.results, op.maps[len(op.ins) :], strict=True)
        ]

    def _create(self, operands: list[Value]) -> Operation:
        op, rw = self.op, self.rw
        if isinstance(op, linalg.Fill | linalg.Copy):
            return builders.with_operands(rw, op, operands)
        iterators = [
            kind for kind, loops in zip(op.iterators, self.loops, strict=True) for _ in loops
        ]
        dims = [[new for loop in map.results for new in self.loops[loop.value]] for map in op.maps]
        if isinstance(op, linalg.Transpose):
            order = [dims[0].index(loop) for loop in dims[1]]
            return builders.transpose(rw, operands[0], operands[1], order)
        maps = [AffineMap.selecting(len(iterators), loops) for loops in dims]
        inputs = len(op.ins)
        new = builders.generic(rw, operands[:inputs], operands[inputs:], maps, iterators)
        clone_region(op.regions[0], new.body, {})
        for scalar in new.body.walk():
            rw.inserted(scalar)
        for scalar in new.payload.ops:
            if isinstance(scalar, linalg.Index) and self.loops[scalar.dim] != [scalar.dim]:
                self._linearize(scalar)
        rw.before(op)
        return new

    def _linearize(self, index: linalg.Index) -> None:
        rw = self.rw
        rw.after(index)
        outermost, *inner = self.loops[index.dim]
        digits = [rw.value(linalg.Index, dim=loop) for loop in inner]
        total = rw.value(linalg.Index, dim=outermost)
        formula = affine_dim(0) + affine_dim(1) * affine_symbol(0)
        for digit, size in zip(digits, self.sizes[index.dim][1:], strict=True):
            total = as_value(rw, folded_apply(rw, formula, [digit, total, size]))
        rw.replace(index, total)


def expand_consumer(op: linalg.Structured, rw: Rewriter) -> bool:
    """op(collapse_shape(x)) = collapse_shape(op(x))"""
    for position, value in enumerate(op.ins):
        reshape = value.producer
        if (
            isinstance(reshape, tensor.CollapseShape)
            and value.has_one_use
            and _is_expandable(op, position)
        ):
            shape = tensor_builders.mixed_sizes(rw, reshape.src)
            expansion = _Expansion(rw, op, position, reshape.reassociation, shape)
            results = expansion.build({position: reshape.src})
            if results is not None:
                rw.replace(op, results)
            return results is not None
    return False


def _block_order(first: Operation, second: Operation) -> int:
    return -1 if first.is_before(second) else 1


def _hoist_definitions(rw: Rewriter, values: Sequence[Value], anchor: Operation) -> bool:
    """Make `values` available at `anchor` by moving pure ops up, if they do not depend on it."""
    moved: dict[Operation, None] = {}
    pending = list(values)
    dominance = Dominance()
    while pending:
        value = pending.pop()
        op = value.producer
        if op in moved or dominance.is_available(value, anchor):
            continue
        if (
            op is None
            or op is anchor
            or op.block is not anchor.block
            or op.regions
            or not is_pure(op)
        ):
            return False
        moved[op] = None
        pending += op.operands
    for op in sorted(moved, key=cmp_to_key(_block_order)):
        rw.move_before(op, anchor)
    return True


def expand_producer(reshape: tensor.ExpandShape, rw: Rewriter) -> bool:
    """expand_shape(op(x)) = op(expand_shape(x))"""
    op, number = reshape.src.producer, reshape.src.index
    if not (isinstance(op, linalg.Structured) and has_one_use(op)):
        return False
    position = len(op.ins) + number
    if not (_is_expandable(op, position) and _hoist_definitions(rw, reshape.operands[1:], op)):
        return False
    shape = reshape.mixed_output_shape
    results = _Expansion(rw, op, position, reshape.reassociation, shape).build({})
    if results is None:
        return False
    collapse = results[number].producer
    whole = collapse.src if isinstance(collapse, tensor.CollapseShape) else results[number]
    rw.replace(reshape, tensor_builders.cast_if_needed(rw, whole, reshape.result.type))
    rw.replace(op, results)
    return True
