from pyopt.ir import FunctionType, SymbolRefAttr, SymbolTables, Value, traits
from pyopt.spec import interfaces
from pyopt.spec.constraints import derived_type, instance_of
from pyopt.spec.fields import Flag, Operand, Operands, OptionalProp, Prop, Result, Results
from pyopt.spec.function_syntax import (
    parse_function,
    print_function,
    verify_not_public,
    verify_return,
)
from pyopt.spec.functions import FunctionLike
from pyopt.spec.kinds import DICT_LIST, FLAT_SYMBOL_REF, STRING_ATTR, AttrOf
from pyopt.spec.op import Op


class Func(FunctionLike, name="func.func"):
    """A function: a definition, or, without a body, a declaration."""

    function_type = Prop(AttrOf(FunctionType, "type attribute of function type"))
    sym_visibility = OptionalProp(STRING_ATTR)
    no_inline = Flag()
    default_dialect = "func"
    parse = staticmethod(parse_function)
    print = print_function
    verify = verify_not_public


class Return(
    Op,
    name="func.return",
    traits=traits.PURE | traits.TERMINATOR | traits.RETURN_LIKE | traits.NORMALIZABLE,
):
    """Leaves the function with these results."""

    values = Operands()
    parents = ("func.func",)
    syntax = 'attr_dict [values ":" type{values}]'
    verify = verify_return


class Call(interfaces.Call, name="func.call", traits=traits.NORMALIZABLE):
    """Calls a function by name."""

    callee = Prop(FLAT_SYMBOL_REF)
    arguments = Operands()
    outputs = Results()
    arg_attrs = OptionalProp(DICT_LIST)
    res_attrs = OptionalProp(DICT_LIST)
    no_inline = Flag()
    syntax = 'callee "(" arguments ")" attr_dict ":" function_type{arguments, outputs}'

    @property
    def call_target(self) -> SymbolRefAttr:
        return SymbolRefAttr.get(self.callee)

    def verify_symbols(self, tables: SymbolTables) -> None:
        function = tables.lookup(self, self.callee)
        if not isinstance(function, Func):
            raise self.error(f"'{self.callee}' does not reference a valid function")
        verify_call(self, function)


def verify_call(call: Op, function: FunctionLike) -> None:
    inputs, outputs = function.input_types, function.output_types
    if call.operand_types == list(inputs) and call.result_types == list(outputs):
        return
    if len(inputs) != len(call.operands):
        raise call.error("incorrect number of operands for callee")
    for position, (wanted, given) in enumerate(zip(inputs, call.operand_types, strict=True)):
        if wanted is not given:
            types = f"expected operand type '{wanted}', but provided '{given}'"
            raise call.error(f"operand type mismatch: {types} for operand number {position}")
    if len(outputs) != len(call.results):
        raise call.error("incorrect number of results for callee")
    for position, (wanted, given) in enumerate(zip(outputs, call.result_types, strict=True)):
        if wanted is not given:
            error = call.error(f"result type mismatch at index {position}")
            for label, listed in ("      op", call.result_types), ("function", outputs):
                error.note(call.loc, f"{label} result types: {', '.join(map(_quoted, listed))}")
            raise error


def _quoted(type: object) -> str:
    return f"'{type}'"


class CallIndirect(interfaces.Call, name="func.call_indirect"):
    """Calls a function value."""

    callee = Operand(instance_of(FunctionType, "function type").as_family("builtin.function"))
    arguments = Operands()
    outputs = Results()
    arg_attrs = OptionalProp(DICT_LIST)
    res_attrs = OptionalProp(DICT_LIST)
    type_rules = (
        derived_type(
            "arguments",
            "callee",
            lambda t: list(t.inputs),
            "callee input types match argument types",
        ),
        derived_type(
            "outputs", "callee", lambda t: list(t.results), "callee result types match result types"
        ),
    )
    syntax = 'callee "(" arguments ")" attr_dict ":" type{callee}'

    @property
    def call_target(self) -> Value:
        return self.callee

    @property
    def call_operands(self) -> list[Value]:
        return self.arguments


class Constant(Op, name="func.constant", traits=traits.PURE | traits.CONSTANT_LIKE):
    """A function as a value."""

    value = Prop(FLAT_SYMBOL_REF)
    result = Result()
    result_name = "f"
    syntax = 'attr_dict value ":" type{result}'

    def verify_symbols(self, tables: SymbolTables) -> None:
        function = tables.lookup(self, self.value)
        if not isinstance(function, Func):
            raise self.error(f"reference to undefined function '{self.value}'")
        if function.function_type is not self.result.type:
            raise self.error("reference to function with mismatched type")
