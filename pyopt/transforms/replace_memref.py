"""Replacing a memref by one of another shape, with the subscripts of its accesses remapped."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from pyopt.dialects import affine, memref
from pyopt.dialects.affine.applied import Applied
from pyopt.dialects.affine.builders import apply
from pyopt.dialects.affine.composition import canonical, composed
from pyopt.dialects.affine.memory_ops import Subscripted
from pyopt.ir import AffineMap, Operation, Value
from pyopt.spec.builder import Builder


class Remapping:
    """New subscripts: `leading`, then `map(operands, old subscripts)[symbols]`.

    Without a map, the old subscripts follow `leading` as they are.
    """

    def __init__(
        self,
        map: AffineMap | None = None,
        operands: Sequence[Value] = (),
        symbols: Sequence[Value] = (),
        leading: Sequence[Value] = (),
    ) -> None:
        self.map = map
        self.operands = operands
        self.symbols = symbols
        self.leading = leading


def is_dereferencing(op: Operation, buffer: Value) -> bool:
    """Whether `op` uses `buffer` only with subscripts that can be remapped."""
    if isinstance(op, (affine.Write, memref.Store)):
        return op.operands[0] is not buffer
    return isinstance(op, (Subscripted, memref.Load))


def has_affine_subscripts(op: Operation, buffer: Value) -> bool:
    """The uses that mlir-opt's loop passes can redirect."""
    return isinstance(op, Subscripted) and is_dereferencing(op, buffer)


def replace_memref(
    old: Value,
    new: Value,
    remapping: Remapping,
    users: Iterable[Operation] | None = None,
    *,
    in_deallocs: bool = False,
    in_other_ops: bool = False,
) -> bool:
    """Makes `users`, by default all, use `new`. Returns False, changing nothing, if one cannot.

    A dealloc keeps `old` unless `in_deallocs`. Any other use without subscripts is a failure, unless
    `in_other_ops` lets it take `new` as it is.

    load %old[%i + 1]  =>  load %new[%i - %first + 1], with (d0, d1) -> (d1 - d0) and %first
    """
    ops = list(dict.fromkeys(old.users if users is None else users))
    if not in_deallocs:
        ops = [op for op in ops if not isinstance(op, memref.Dealloc)]
    if not in_other_ops:
        if not all(is_dereferencing(op, old) or isinstance(op, memref.Dealloc) for op in ops):
            return False
    for op in ops:
        if isinstance(op, Subscripted):
            _remap_affine(op, old, new, remapping)
        elif isinstance(op, (memref.Load, memref.Store)) and op.memref is old:
            b = Builder(op)
            subscripts = Applied(AffineMap.identity(len(op.indices)), op.indices)
            op.update(memref=new, indices=_each_result(b, _remapped(b, subscripts, remapping)))
        for use in op.operand_uses:
            if use.value is old:
                use.set(new)
    return True


def _remap_affine(op: Subscripted, old: Value, new: Value, remapping: Remapping) -> None:
    for number in range(len(op.map_keys)):
        buffer, subscripts = op.element(number)
        if buffer is old:
            op.set_element(new, _remapped(Builder(op), subscripts, remapping), number)


def _each_result(b: Builder, applied: Applied) -> list[Value]:
    return [apply(b, applied.with_results([result])) for result in applied.map.results]


def _as_values(b: Builder, applied: Applied, made: list[Value]) -> list[Value]:
    if applied.map.is_identity and not applied.map.symbol_count:
        return applied.operands
    values = _each_result(b, applied)
    made += values
    return values


def _remapped(b: Builder, subscripts: Applied, remapping: Remapping) -> Applied:
    """Like mlir-opt, leaves an unused affine.apply for each old subscript that a map remaps."""
    made: list[Value] = []
    values = _as_values(b, subscripts, made)
    if remapping.map is not None:
        inputs = [*remapping.operands, *values, *remapping.symbols]
        values = _as_values(b, Applied(remapping.map, inputs), made)
    values = [*remapping.leading, *values]
    result = canonical(composed(Applied(AffineMap.identity(len(values)), values)))
    for value in made:
        if not (value.is_used or value in result.operands) and value.producer is not None:
            value.producer.erase()
    return result
