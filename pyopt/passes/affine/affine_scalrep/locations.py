"""Telling when two affine accesses name the same elements."""

from pyopt.dialects import affine
from pyopt.dialects.affine.composition import composed
from pyopt.ir import AffineExpr, Value, affine_symbol
from pyopt.ir.affine_simplify import simplify_expr


class Locations:
    def __init__(self) -> None:
        self._symbols: dict[Value, AffineExpr] = {}
        self._subscripts: dict[object, tuple[AffineExpr, ...]] = {}

    def key(self, access: affine.Access) -> object:
        """Equal for accesses that move one type at provably equal subscripts of one memref."""
        return access.memref, access.value_type, self.subscripts(access)

    def subscripts(self, access: affine.Access) -> tuple[AffineExpr, ...]:
        """Simplified, with one symbol for each value throughout the function."""
        given = access.subscripts
        spelling = (given.map, *given.operands)
        if spelling not in self._subscripts:
            at = composed(given)
            inputs = [
                self._symbols.setdefault(value, affine_symbol(len(self._symbols)))
                for value in at.operands
            ]
            dims, symbols = inputs[: at.map.dim_count], inputs[at.map.dim_count :]
            results = [simplify_expr(result.substitute(dims, symbols)) for result in at.map.results]
            self._subscripts[spelling] = tuple(results)
        return self._subscripts[spelling]
