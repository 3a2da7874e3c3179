"""linalg.generic, and the ops that go in a body."""

from collections.abc import Sequence
from functools import cache
from typing import cast

from pyopt.dialects.linalg import payload, syntax
from pyopt.dialects.linalg.attributes import ITERATOR_LIST
from pyopt.dialects.linalg.structured import InsOuts, Structured
from pyopt.ir import AffineMap, ArrayAttr, Attribute
from pyopt.ir.traits import PURE, READS_PARENT, RETURN_LIKE, TERMINATOR
from pyopt.spec.constraints import INDEX
from pyopt.spec.fields import Operands, OptionalProp, Prop, Result
from pyopt.spec.kinds import I64_ATTR, MAP_LIST, STRING_ATTR
from pyopt.spec.op import Op


@cache
def _iterators_in(attr: Attribute) -> tuple[str, ...]:
    return tuple(ITERATOR_LIST.unwrap(attr))


class Generic(InsOuts, name="linalg.generic"):
    """A structured op that spells out its indexing maps, its loops and its body."""

    indexing_maps = Prop(MAP_LIST)
    iterator_types = Prop(ITERATOR_LIST)
    doc = OptionalProp(STRING_ATTR)
    library_call = OptionalProp(STRING_ATTR)
    parse = staticmethod(syntax.parse_generic_op)
    print = syntax.print_generic_op
    arg_names = payload.name_arguments

    @property
    def maps(self) -> Sequence[AffineMap]:
        return cast("Sequence[AffineMap]", cast("ArrayAttr", self.attrs["indexing_maps"]).items)

    @property
    def iterators(self) -> Sequence[str]:
        return _iterators_in(self.attrs["iterator_types"])


class Yield(Op, name="linalg.yield", traits=PURE | TERMINATOR | RETURN_LIKE):
    """Ends the body of a structured op with an element for each output."""

    values = Operands()
    syntax = '[values] attr_dict [":" type{values}]'
    verify = payload.verify_yield


class Index(Op, name="linalg.index", traits=PURE | READS_PARENT):
    """The current index of one loop of the structured op around it."""

    dim = Prop(I64_ATTR.where(lambda dim: dim >= 0, "whose minimum value is 0"))
    result = Result(INDEX)
    syntax = 'dim attr_dict ":" type{result}'

    def verify(self) -> None:
        loops = cast("Structured", payload.enclosing_structured(self)).loop_count
        if self.dim >= loops:
            lower = f"to be lower than the number of loops ({loops}) of the enclosing LinalgOp"
            raise self.error(f"expected dim ({self.dim}) {lower}")
