from __future__ import annotations

from pyopt.dialects.vector.attributes import PUNCTUATION
from pyopt.spec.constraints import FLOAT, INDEX, INTEGER, VECTOR
from pyopt.spec.effects import WRITE
from pyopt.spec.fields import OptionalOperand, OptionalProp, Prop
from pyopt.spec.kinds import StringKind
from pyopt.spec.op import Op


class Print(Op, name="vector.print"):
    """Prints a scalar, a vector, a string or punctuation on standard output."""

    source = OptionalOperand((VECTOR | INTEGER | INDEX | FLOAT).described(""))
    punctuation = Prop(PUNCTUATION, default="newline")
    string_literal = OptionalProp(StringKind("An Attribute containing a string"), "stringLiteral")
    global_effects = WRITE
    syntax = """[source ":" type{source}]
        ("str" string_literal | "punctuation" punctuation)* attr_dict"""

    def verify_types(self) -> None:
        if self.string_literal is not None and (self.operands or self.punctuation != "newline"):
            unset = "`source` or `punctuation` are not set when printing strings"
            raise self.error(f"failed to verify that {unset}")
