"""Named ops that compute each element of the output from the same element of each input."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pyopt.dialects.linalg import scalars, syntax
from pyopt.dialects.linalg.attributes import (
    ELEMENTWISE_KIND,
    PARALLEL,
    TYPE_FN,
    ElementwiseKind,
    function_arity,
)
from pyopt.dialects.linalg.named import Fixed, Named, maps_in
from pyopt.dialects.linalg.payload import operand_shape, scalar_type
from pyopt.ir import AffineMap, ArrayAttr, Attribute, IRError, MemRefType, TensorType, Value
from pyopt.spec.fields import Prop
from pyopt.spec.kinds import MAP_LIST

if TYPE_CHECKING:
    from pyopt.parser.parser import OpState, Parser
    from pyopt.printer.printer import Printer


class Pointwise(Named):
    """Works at any rank. An operand of rank 0 is broadcast."""

    @property
    def iterators(self) -> Sequence[str]:
        return [PARALLEL] * len(operand_shape(self.operands[-1].type))

    @property
    def maps(self) -> Sequence[AffineMap]:
        rank = self.loop_count
        whole, scalar = AffineMap.identity(rank), AffineMap.get(rank, 0, [])
        return [whole if operand_shape(value.type) else scalar for value in self.operands]


class Copy(Pointwise, name="linalg.copy"):
    """Copies the input, converting it to the output's element type."""

    cast = Prop(TYPE_FN, default="cast_signed", stored=False)
    recipe = scalars.converted


class Fill(Pointwise, name="linalg.fill"):
    """Sets every element to one value."""

    recipe = scalars.converted

    def verify_types(self) -> None:
        given, element = self.operands[0].type, scalar_type(self.operands[1].type)
        if isinstance(given, TensorType | MemRefType):
            raise self.plain_error("expected op with scalar input")
        if given is not element:
            match = f"to match output element type ('{element}')"
            raise self.error(f"expected fill value type ('{given}') {match}")


class FillRng2D(Fixed, name="linalg.fill_rng_2d"):
    """Fills a matrix with pseudo-random numbers, given a minimum, a maximum and a seed."""

    equation = ", , -> m n"
    recipe = scalars.random_number


class Function(Pointwise):
    """Applies one scalar function, with no conversion."""

    recipe = scalars.applied

    @classmethod
    def operand_count(cls, attrs: dict[str, Attribute]) -> int:
        return function_arity(cls.function_of(attrs)) + 1


def _identity_maps(operands: list[Value]) -> ArrayAttr:
    rank = len(operand_shape(operands[-1].type))
    return ArrayAttr.get([AffineMap.identity(rank)] * len(operands))


class Elementwise(Function, name="linalg.elementwise"):
    """Applies the function `kind`. Indexing maps may transpose or broadcast the operands."""

    kind = Prop(ELEMENTWISE_KIND)
    indexing_maps = Prop(MAP_LIST, default=[], stored=False)

    @classmethod
    def function_of(cls, attrs: dict[str, Attribute]) -> str:
        return ELEMENTWISE_KIND.unwrap(attrs["kind"])

    @property
    def maps(self) -> Sequence[AffineMap]:
        return maps_in(self.attrs.get("indexing_maps", ArrayAttr.get([])))

    @staticmethod
    def parse(p: Parser, state: OpState) -> None:
        p.expect("kind")
        p.expect("=")
        try:
            kind = p.attribute()
        except IRError as error:
            to_be = "which is to be a `::mlir::linalg::ElementwiseKind`"
            error.then(p.error(f"failed to parse ElementwiseKindAttr parameter 'value' {to_be}"))
            p.op_name = state.declared.info.name
            raise error.then(p.op_error("expected operation 'kind' attribute")) from None
        if not isinstance(kind, ElementwiseKind):
            raise p.op_error("expected ElementwiseKind attribute")
        state.set_attr("kind", kind)
        maps = syntax.parse_indexing_maps(p, state)
        try:
            syntax.parse_named(p, state)
        except IRError as error:
            raise error.then(p.op_error("unable to parse elemwise op")) from None
        if state.attrs["kind"] is not kind:
            raise p.op_error("expected one 'kind' attribute", state.position)
        if maps or "indexing_maps" not in state.attrs:
            state.set_attr("indexing_maps", maps or _identity_maps(state.operands))

    def print(self, p: Printer) -> None:
        p.write(f" kind={p.text(self.attrs['kind'])}")
        if self.attrs["indexing_maps"] is not _identity_maps(self.operands):
            p.write(f" indexing_maps = {p.text(self.attrs['indexing_maps'])}")
        syntax.print_named(self, p)


class Exp(Function, name="linalg.exp"):
    """e to the power of each element."""

    function = "exp"


class Log(Function, name="linalg.log"):
    """The natural logarithm of each element."""

    function = "log"


class Abs(Function, name="linalg.abs"):
    """The absolute value of each element."""

    function = "abs"


class Ceil(Function, name="linalg.ceil"):
    """Rounds each element up."""

    function = "ceil"


class Floor(Function, name="linalg.floor"):
    """Rounds each element down."""

    function = "floor"


class NegF(Function, name="linalg.negf"):
    """Negates each element."""

    function = "negf"


class Reciprocal(Function, name="linalg.reciprocal"):
    """One over each element."""

    function = "reciprocal"


class Round(Function, name="linalg.round"):
    """Rounds each element to the nearest integer, halves away from zero."""

    function = "round"


class Sqrt(Function, name="linalg.sqrt"):
    """The square root of each element."""

    function = "sqrt"


class Rsqrt(Function, name="linalg.rsqrt"):
    """One over the square root of each element."""

    function = "rsqrt"


class Square(Function, name="linalg.square"):
    """The square of each element."""

    function = "square"


class Tanh(Function, name="linalg.tanh"):
    """The hyperbolic tangent of each element."""

    function = "tanh"


class Erf(Function, name="linalg.erf"):
    """The error function of each element."""

    function = "erf"


class Add(Function, name="linalg.add"):
    """Adds element by element."""

    function = "add"


class Sub(Function, name="linalg.sub"):
    """Subtracts element by element."""

    function = "sub"


class Mul(Function, name="linalg.mul"):
    """Multiplies element by element."""

    function = "mul"


class Div(Function, name="linalg.div"):
    """Divides element by element; integers are signed."""

    function = "div"


class DivUnsigned(Function, name="linalg.div_unsigned"):
    """Divides unsigned integers element by element."""

    function = "div_unsigned"


class Max(Function, name="linalg.max"):
    """The larger of each pair of elements; integers are signed."""

    function = "max_signed"


class Min(Function, name="linalg.min"):
    """The smaller of each pair of elements; integers are signed."""

    function = "min_signed"


class PowF(Function, name="linalg.powf"):
    """Raises each element to a power."""

    function = "powf"


class Select(Function, name="linalg.select"):
    """Chooses each element from the second or third input, by the first."""

    function = "select"
