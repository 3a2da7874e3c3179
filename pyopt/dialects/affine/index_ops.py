from __future__ import annotations

from typing import TYPE_CHECKING, Any

from pyopt.dialects.affine import hooks
from pyopt.dialects.affine.applied import Applied
from pyopt.ir import DYNAMIC, FALSE, TRUE, UNIT_ATTR, Attribute, Operation, Value
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import INDEX
from pyopt.spec.fields import Operand, Operands, Prop, Result, Results
from pyopt.spec.kinds import I64_ARRAY, MAP_ATTR, UnitKind
from pyopt.spec.mixed import Mixed, format_mixed, merge_mixed, parse_mixed_item, split_mixed
from pyopt.spec.op import Op
from pyopt.spec.syntax import Directive

if TYPE_CHECKING:
    from pyopt.parser.parser import Parser
    from pyopt.printer.printer import Printer


class MapOp(Op, traits=PURE):
    """Computes an index from the results of a map."""

    map = Prop(MAP_ATTR)
    map_operands = Operands(INDEX)
    result = Result(INDEX)
    print = hooks.print_map_op

    @property
    def applied(self) -> Applied:
        return Applied(self.map, list(self.operands))

    def verify_types(self) -> None:
        if len(self.operands) != self.map.input_count:
            raise self.error("operand count and affine map dimension and symbol count must match")


class Apply(MapOp, name="affine.apply"):
    """The one result of a map."""

    parse = staticmethod(hooks.parse_apply)
    verify = hooks.verify_apply

    def verify_types(self) -> None:
        if len(self.map.results) != 1:
            raise self.error("mapping must produce one value")


class Extremum(MapOp):
    parse = staticmethod(hooks.parse_extremum)

    def verify_types(self) -> None:
        if not self.map.results:
            raise self.error("affine map expect at least one result")


class Min(Extremum, name="affine.min"):
    """The least result of a map."""


class Max(Extremum, name="affine.max"):
    """The greatest result of a map."""


def _parse_basis(p: Parser) -> tuple[Any, ...]:
    return split_mixed(p.delimited("(", lambda: parse_mixed_item(p), ")"))


def _print_basis(p: Printer, op: Operation, dynamic: list[Value], static: Any) -> None:
    p.write(f"({format_mixed(p, merge_mixed(static, dynamic))})")


class MixedRadix(Op, traits=PURE):
    """Converts between an index and its digits in a basis. The outermost size may be left out."""

    static_basis = Prop(I64_ARRAY)
    basis_list = Directive(_parse_basis, _print_basis)

    if TYPE_CHECKING:
        dynamic_basis: Operands

    @property
    def digits(self) -> list[Value]:
        raise NotImplementedError

    @property
    def basis(self) -> list[Mixed]:
        return merge_mixed(self.static_basis, self.dynamic_basis)

    @property
    def has_outer_bound(self) -> bool:
        return len(self.static_basis) == len(self.digits)

    @property
    def inner_basis(self) -> list[Mixed]:
        """The sizes of all digits but the first."""
        return self.basis[self.has_outer_bound :]

    @property
    def padded_basis(self) -> list[Mixed | None]:
        """A size for each digit."""
        return [*self.basis] if self.has_outer_bound else [None, *self.basis]

    def _check_basis(self, mismatch: str) -> None:
        if len(self.digits) - len(self.static_basis) not in (0, 1):
            raise self.error(mismatch)
        if self.static_basis.count(DYNAMIC) != len(self.dynamic_basis):
            raise self.error(
                "mismatch between dynamic and static basis (kDynamic marker but no corresponding"
                " dynamic basis entry) -- this can only happen due to an incorrect fold/rewrite"
            )


class DelinearizeIndex(MixedRadix, name="affine.delinearize_index"):
    """Splits an index into its digits in a basis, outermost first."""

    linear_index = Operand(INDEX)
    dynamic_basis = Operands(INDEX)
    multi_index = Results(INDEX)
    syntax = """linear_index "into" basis_list{dynamic_basis, static_basis} attr_dict
        ":" type{multi_index}"""

    @property
    def digits(self) -> list[Value]:
        return self.results

    def verify_types(self) -> None:
        self._check_basis("should return an index for each basis element and up to one extra index")
        if any(size <= 0 and size != DYNAMIC for size in self.static_basis):
            raise self.error("no basis element may be statically non-positive")


class _StoredFlag(UnitKind):
    """A unit attribute that the generic form shows as `false` when it is absent."""

    def accepts(self, attr: Attribute) -> bool:
        return attr in (UNIT_ATTR, TRUE, FALSE)

    def unwrap(self, attr: Attribute) -> bool:
        return attr is not FALSE

    def wrap(self, value: Any) -> Attribute:
        return UNIT_ATTR if value else FALSE


class LinearizeIndex(MixedRadix, name="affine.linearize_index"):
    """Joins digits in a basis into one index. `disjoint` promises that each is within its size."""

    multi_index = Operands(INDEX)
    dynamic_basis = Operands(INDEX)
    disjoint = Prop(_StoredFlag("unit property"), default=FALSE)
    linear_index = Result(INDEX)
    syntax = """["disjoint" nospace disjoint] space "[" multi_index "]" "by"
        basis_list{dynamic_basis, static_basis} attr_dict ":" type{linear_index}"""

    @property
    def digits(self) -> list[Value]:
        return self.multi_index

    def verify_types(self) -> None:
        each = "a basis element for each index except possibly the first"
        self._check_basis(f"should be passed {each}")
