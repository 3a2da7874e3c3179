"""A linalg.generic moves from the dimensions of its sparse operands to their levels."""

from collections.abc import Sequence

from pyopt.dialects import linalg
from pyopt.dialects.sparse_tensor import SparseType
from pyopt.ir import DYNAMIC, AffineExpr, AffineMap, affine_dim, affine_dims
from pyopt.ir.affine_expr import DIM, FLOORDIV, MOD
from pyopt.passes.sparse.sparse_reinterpret_map.other_ops import (
    demap_results,
    demap_uses,
    is_mapped,
)
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import Pattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.sparse.scalars import subscript
from pyopt.transforms.sparse.tensors import convert_input, route_output

PATTERNS: OpTable[Pattern] = OpTable()


def renumber_loops(op: linalg.Generic, old_loops: Sequence[AffineExpr], rw: Rewriter) -> None:
    """Make each linalg.index compute its loop from the new ones."""
    count = op.loop_count
    for inner in op.find_all(linalg.Index):
        if next(a for a in inner.ancestors() if isinstance(a, linalg.Structured)) is op:
            rw.before(inner)
            if old_loops[inner.dim].kind == DIM:
                rw.update(inner, dim=old_loops[inner.dim].value)
            else:
                loops = [rw.value(linalg.Index, dim=loop) for loop in range(count)]
                rw.replace(inner, subscript(rw, old_loops[inner.dim], loops))


def _cuts(op: linalg.Generic, position: int) -> list[tuple[AffineExpr, int, int]]:
    """For each level of an operand that is part of a block: the subscript, its kind and the size."""
    if not is_mapped(op.operands[position]):
        return []
    subscripts = op.maps[position].results
    levels = SparseType(op.operands[position]).dim_to_lvl.results
    return [(subscripts[e.lhs.value], e.kind, e.rhs.value) for e in levels if e.kind != DIM]


def _misfit(op: linalg.Generic) -> int | None:
    """An operand whose blocks the loops cannot follow. The output has the first say."""
    sizes: dict[AffineExpr, int] = {}
    ranges = op.static_loop_ranges()
    for position in reversed(range(len(op.operands))):
        for loop, _, size in _cuts(op, position):
            if loop.kind != DIM or sizes.setdefault(loop, size) != size:
                return position
            if ranges[loop.value] != DYNAMIC and ranges[loop.value] % size:
                return position
    return None


@PATTERNS.on(linalg.Generic)
def index_levels(op: linalg.Generic, rw: Rewriter) -> bool:
    """A loop `i` over blocks of 2 becomes two: A[i floordiv 2, i mod 2] * x[i]  =>  A[a, b] * x[2a + b]"""
    if len(op.outs) != 1 or not op.is_on_tensors or not any(map(is_mapped, op.operands)):
        return False
    misfit = _misfit(op)
    if misfit is not None:
        type = SparseType(op.operands[misfit])
        if misfit < len(op.ins):
            convert_input(rw, op, misfit, type.with_encoding(type.plain_encoding()))
        else:
            route_output(rw, op, 0)
        return True
    cuts = list(dict.fromkeys([cut for n in range(len(op.operands)) for cut in _cuts(op, n)]))
    parts = {(loop, kind): affine_dim(number) for number, (loop, kind, _) in enumerate(cuts)}
    sizes = {loop: size for loop, _, size in cuts}
    whole = [loop for loop in affine_dims(op.loop_count) if loop not in sizes]
    old_loops = [
        parts[loop, FLOORDIV] * sizes[loop] + parts[loop, MOD]
        if loop in sizes
        else affine_dim(len(cuts) + whole.index(loop))
        for loop in affine_dims(op.loop_count)
    ]
    maps = []
    for operand, map_ in zip(op.operands, op.maps, strict=True):
        results = [result.substitute(old_loops, ()) for result in map_.results]
        if is_mapped(operand):
            results = [
                results[e.value] if e.kind == DIM else parts[map_.results[e.lhs.value], e.kind]
                for e in SparseType(operand).dim_to_lvl.results
            ]
        maps.append(AffineMap.get(len(cuts) + len(whole), 0, results))
    kinds = [op.iterators[loop.value] for loop in [*(cut[0] for cut in cuts), *whole]]
    demap_uses(op.operand_uses, rw)
    rw.update(op, indexing_maps=maps, iterator_types=kinds)
    renumber_loops(op, old_loops, rw)
    demap_results(op, rw)
    return True
