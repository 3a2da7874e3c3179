from __future__ import annotations

from typing import TYPE_CHECKING, Self

from pyopt.ir import Formatter, Type, quote
from pyopt.spec.parametric import DialectType

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser


class HandleType(DialectType):
    """Stands for an object of the device's runtime."""


class TokenType(HandleType, name="gpu.async.token"):
    """Stands for the completion of work on the device."""


class DenseHandleType(HandleType, name="gpu.sparse.dntensor_handle"):
    """A dense vector or matrix of the device's sparse library."""


class SparseHandleType(HandleType, name="gpu.sparse.spmat_handle"):
    """A sparse matrix of the device's sparse library."""


class ProductHandleType(HandleType, name="gpu.sparse.spgemmop_handle"):
    """The state of a product of two sparse matrices."""


TOKEN = TokenType()


class MatrixType(DialectType, name="gpu.mma_matrix"):
    """`!gpu.mma_matrix<16x16xf16, "AOp">`: a matrix that the threads of a subgroup hold together."""

    shape: tuple[int, ...]
    element: Type
    role: str

    @classmethod
    def parse(cls, p: Parser) -> Self:
        start = p.position
        p.expect("<")
        shape = _parse_shape(p)
        element = p.type()
        p.expect(",")
        role = p.string()
        p.expect(">")
        if role not in ("AOp", "BOp", "COp"):
            raise p.error("operand expected to be one of AOp, BOp or COp", start)
        if len(shape) != 2:
            raise p.error("MMAMatrixType must have exactly two dimensions", start)
        if str(element) not in ("si8", "ui8", "i32", "f16", "f32", "f64"):
            raise p.error("MMAMatrixType elements must be SI8, UI8, I32, F16, F32, or F64", start)
        return cls(shape, element, role)

    def format_body(self, f: Formatter) -> str:
        sizes = "".join([f"{size}x" for size in self.shape])
        return f"<{sizes}{f.text(self.element)}, {quote(self.role)}>"


def _parse_shape(p: Parser) -> tuple[int, ...]:
    sizes = []
    while 48 <= p.char <= 57:
        sizes.append(p.integer())
        if p.char != ord("x"):
            raise p.expected("expected 'x' in dimension list")
        p.advance(p.position + 1)
    return tuple(sizes)
