"""The changes that fusion makes to loops. Their legality is the caller's concern."""

from __future__ import annotations

from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import build_for
from pyopt.dialects.affine.composition import canonical
from pyopt.ir import AffineExpr, AffineMap, Operation, ValueMap, affine_dim, affine_dims
from pyopt.passes.affine.affine_loop_fusion.slices import Slice, for_loop
from pyopt.spec.builder import Builder


def insert_slice(source: Operation, piece: Slice, before: Operation) -> list[affine.For]:
    """Copies the source with the bounds of the slice. Returns the copies of the loops that have them."""
    mapping: ValueMap = {}
    Builder(before).clone(source, mapping)
    loops = []
    for counter, (lower, upper) in piece.bounds.items():
        loops.append(for_loop(mapping[counter]))
        loops[-1].set_range(_bound(piece, lower), _bound(piece, upper))
    return loops


def _bound(piece: Slice, exprs: tuple[AffineExpr, ...]) -> Applied:
    operands = piece.formulas(exprs).values
    renamed = affine_dims(len(piece.space.values))
    for position, value in enumerate(operands):
        renamed[piece.space.variable(value).value] = affine_dim(position)
    results = [expr.substitute(renamed, ()) for expr in exprs]
    return canonical(Applied(AffineMap.get(len(operands), 0, results), operands))


def permute(band: list[affine.For], order: list[int]) -> None:
    """Nests the loops of a perfect band so that `band[order[k]]` is at depth k."""
    body = band[-1].body_block.body_ops
    b = Builder(band[0])
    b.after(band[0])
    for position in order:
        band[position].detach()
    for position in order:
        b.insert(band[position])
        b.before(band[position].body_block.terminator)
    for op in body:
        b.insert(op)


def merge_loops(guest: affine.For, host: affine.For, guest_is_first: bool) -> affine.For:
    """One loop, in the place of `host`, for two that have one range.

    a = for i iter(x) { f }; b = for i iter(y) { g }  =>  b, a = for i iter(y, x) { f; g }
    """
    b = Builder(host)
    inits = host.inits + guest.inits
    merged = build_for(b, host.lower_bound, host.upper_bound, host.step, inits, lambda *_: [])
    end, own = merged.body_block.terminator, len(host.results)
    for loop, part in (host, slice(own)), (guest, slice(own, None)):
        values = [merged.induction_var, *merged.iter_args[part]]
        for arg, value in zip(loop.body_block.args, values, strict=True):
            arg.replace_uses(value)
        loop.replace_uses(merged.results[part])
    for loop in (guest, host) if guest_is_first else (host, guest):
        for op in loop.body_block.body_ops:
            op.move_before(end)
    end.set_operands(host.body_block.terminator.operands + guest.body_block.terminator.operands)
    guest.erase()
    host.erase()
    return merged
