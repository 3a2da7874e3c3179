from pyopt.dialects.func.ops import Constant
from pyopt.ir import Attribute, FunctionType, SymbolRefAttr, Type, Value
from pyopt.rewrite.rules import materializes
from pyopt.spec.builder import Builder


@materializes("func")
def materialize_function(b: Builder, attr: Attribute, type: Type) -> Value | None:
    if isinstance(attr, SymbolRefAttr) and isinstance(type, FunctionType):
        return b.value(Constant, value=attr, result=type)
    return None
