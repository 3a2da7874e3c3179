from pyopt.dialects.ub.ops import POISON, Poison
from pyopt.ir import Attribute, Type, Value
from pyopt.rewrite.rules import materializes
from pyopt.spec.builder import Builder


@materializes("ub")
def materialize_poison(b: Builder, attr: Attribute, type: Type) -> Value | None:
    return b.value(Poison, result=type) if attr is POISON else None
