from pyopt.ir import traits
from pyopt.ir.diagnostics import emit
from pyopt.spec.fields import BlockBody, Operands, OptionalProp, Results
from pyopt.spec.kinds import STRING_ATTR, SYMBOL_NAME
from pyopt.spec.op import Op
from pyopt.spec.registry import SYMBOLS


class Module(
    Op,
    name="builtin.module",
    traits=traits.ISOLATED
    | traits.SYMBOL
    | traits.SYMBOL_TABLE
    | traits.AFFINE_SCOPE
    | traits.GRAPH_REGIONS
    | traits.SINGLE_BLOCK
    | traits.NO_TERMINATOR
    | traits.NO_REGION_ARGUMENTS,
):
    """The top-level container."""

    sym_name = OptionalProp(SYMBOL_NAME)
    sym_visibility = OptionalProp(STRING_ATTR)
    body_region = BlockBody()
    default_dialect = "builtin"
    syntax = "[sym_name] attr_dict_with_keyword body_region"

    def verify(self) -> None:
        if not self.attrs:
            return
        for name in self.discardable_attrs:
            if "." not in name:
                allowed = "can only contain attributes with dialect-prefixed names"
                raise self.error(f"{allowed}, found: '{name}'")
        layout = SYMBOLS.get("#dlti.dl_spec")  # not loaded unless the text has one
        layouts = sorted([name for name, attr in self.attrs.items() if type(attr) is layout])
        if len(layouts) > 1:
            error = self.error("expects at most one data layout attribute")
            for name in layouts[:2]:
                error.note(self.loc, f"'{name}' is a data layout attribute")
            emit(error.diagnostics[0])  # mlir-opt goes on, and the first one applies


class UnrealizedConversionCast(Op, name="builtin.unrealized_conversion_cast", traits=traits.PURE):
    """Stands between values of two type systems until both sides have been converted."""

    inputs = Operands()
    outputs = Results()
    syntax = '[inputs ":" type{inputs}] "to" type{outputs} attr_dict'

    def verify_types(self) -> None:
        if not self.results:
            raise self.error("expected at least one result for cast operation")
