"""Reading and writing the parts of structs, arrays and vectors."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pyopt.dialects.llvm.constraints import AGGREGATE, LLVM_TYPE, LLVM_VECTOR, PRIMITIVE
from pyopt.dialects.llvm.types import is_vector, member_type
from pyopt.ir import Type, VectorType, element_type
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import SIGNLESS_INTEGER, derived_type, same_type
from pyopt.spec.declaration import Invalid
from pyopt.spec.fields import Operand, Prop, Result
from pyopt.spec.kinds import I32_ARRAY, I64_ARRAY
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser


def _print_nothing(*_: object) -> None:
    pass


class MemberAccess(Op, traits=PURE):
    container = Operand(AGGREGATE)
    position = Prop(I64_ARRAY)
    member = Directive(lambda p, type, position: (member_type(type, position),), _print_nothing)

    def check_member(self, given: Type, action: str) -> None:
        try:
            member = member_type(self.container.type, self.position)
        except Invalid as invalid:
            raise self.error(str(invalid)) from None
        if member is not given:
            raise self.error("Type mismatch: " + action.format(given, self.container.type, member))


class ExtractValue(MemberAccess, name="llvm.extractvalue"):
    """A member of a struct or array."""

    res = Result(LLVM_TYPE)
    syntax = """container nospace position attr_dict ":" type{container}
        member{type{res}, ref{type{container}}, ref{position}}"""

    def verify_types(self) -> None:
        action = "extracting from '{1}' should produce '{2}' but this op returns '{0}'"
        self.check_member(self.res.type, action)


class InsertValue(MemberAccess, name="llvm.insertvalue"):
    """A struct or array with one member replaced."""

    value = Operand(PRIMITIVE)
    res = Result(AGGREGATE)
    type_rules = (same_type("container", "res"),)
    syntax = """value "," container nospace position attr_dict ":" type{container}
        member{type{value}, ref{type{container}}, ref{position}}"""

    def verify_types(self) -> None:
        self.check_member(self.value.type, "cannot insert '{0}' into '{1}'")


class ExtractElement(Op, name="llvm.extractelement", traits=PURE):
    """One lane of a vector."""

    vector = Operand(LLVM_VECTOR)
    position = Operand(SIGNLESS_INTEGER)
    res = Result(LLVM_TYPE)
    type_rules = (
        derived_type("res", "vector", element_type, "result type matches vector element type"),
    )
    syntax = 'vector "[" position ":" type{position} "]" attr_dict ":" type{vector}'


class InsertElement(Op, name="llvm.insertelement", traits=PURE):
    """A vector with one lane replaced."""

    vector = Operand(LLVM_VECTOR)
    value = Operand(PRIMITIVE)
    position = Operand(SIGNLESS_INTEGER)
    res = Result(LLVM_VECTOR)
    type_rules = (
        derived_type("value", "vector", element_type, "argument type matches vector element type"),
        same_type("res", "vector"),
    )
    syntax = 'value "," vector "[" position ":" type{position} "]" attr_dict ":" type{vector}'


def _shuffled_type(p: Parser, source: VectorType, mask: tuple[int, ...]) -> tuple[Type]:
    if not is_vector(source):
        raise p.op_error("expected an LLVM compatible vector type")
    return (source.with_shape([len(mask)]),)


class ShuffleVector(Op, name="llvm.shufflevector", traits=PURE):
    """Picks lanes from two vectors. Lane -1 is poison."""

    v1 = Operand(LLVM_VECTOR)
    v2 = Operand(LLVM_VECTOR)
    mask = Prop(I32_ARRAY)
    res = Result(LLVM_VECTOR)
    type_rules = (same_type("v1", "v2"),)
    shuffled = Directive(_shuffled_type, _print_nothing)
    syntax = """v1 "," v2 mask attr_dict ":" type{v1}
        shuffled{type{res}, ref{type{v1}}, ref{mask}}"""

    def verify_types(self) -> None:
        source = self.v1.type
        if isinstance(source, VectorType) and source.is_scalable and any(self.mask):
            raise self.error("expected a splat operation for scalable vectors")
