"""Telling when two affine accesses name the same elements."""

from pyopt.dialects import affine
from pyopt.dialects.affine.applied import Applied
from pyopt.ir import AffineExpr, Operation, Value, affine_constant, affine_symbol
from pyopt.ir.affine_simplify import simplify_expr
from pyopt.spec.mixed import constant_int


class Locations:
    def __init__(self, function: Operation) -> None:
        self._exprs: dict[Value, AffineExpr] = {}
        self._results: dict[object, tuple[AffineExpr, ...]] = {}
        for op in function.find_all(affine.Apply):
            self._exprs[op.result] = self._simplified(op.applied)[0]

    def key(self, access: affine.Access) -> object:
        """Equal for accesses that move one type at provably equal subscripts of one memref."""
        return access.memref, access.value_type, self.subscripts(access)

    def subscripts(self, access: affine.Access) -> tuple[AffineExpr, ...]:
        """Simplified, with one symbol for each value throughout the function."""
        return self._simplified(access.subscripts)

    def _simplified(self, applied: Applied) -> tuple[AffineExpr, ...]:
        map, inputs = applied.map, [self._expr(value) for value in applied.operands]
        key = (map, *inputs)
        if key not in self._results:
            dims, symbols = inputs[: map.dim_count], inputs[map.dim_count :]
            results = [simplify_expr(result.substitute(dims, symbols)) for result in map.results]
            self._results[key] = tuple(results)
        return self._results[key]

    def _expr(self, value: Value) -> AffineExpr:
        if value not in self._exprs:
            number = constant_int(value)
            symbol = affine_symbol(len(self._exprs))
            self._exprs[value] = symbol if number is None else affine_constant(number)
        return self._exprs[value]
