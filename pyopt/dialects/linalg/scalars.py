"""The scalar arithmetic that the bodies of named ops are written in. It picks ops by type."""

from collections.abc import Callable

from pyopt.ir import (
    UNKNOWN_LOC,
    ComplexType,
    Diagnostic,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Region,
    Type,
    Value,
    emit,
    f64,
    i1,
    i32,
    i64,
    index,
)
from pyopt.spec.builder import Builder
from pyopt.spec.declaration import Invalid
from pyopt.spec.registry import op_named

_UNARY = {"abs": "math.absf", "negf": "arith.negf"}
# The op for complex numbers, floats, integers and booleans; or, with a space, why there is none.
_BINARY = {
    "add": ("complex.add", "arith.addf", "arith.addi", "arith.ori"),
    "sub": ("complex.sub", "arith.subf", "arith.subi", "sub with bools"),
    "mul": ("complex.mul", "arith.mulf", "arith.muli", "arith.andi"),
    "div": ("complex.div", "arith.divf", "arith.divsi", "div with bools"),
    "div_unsigned": (*["unsigned div not on uint"] * 2, "arith.divui", "unsigned div not on uint"),
    "max_signed": ("max of complex numbers", "arith.maximumf", "arith.maxsi", "arith.maxsi"),
    "min_signed": ("min of complex numbers", "arith.minimumf", "arith.minsi", "arith.minsi"),
    "max_unsigned": (*["unsigned max not on uint"] * 2, "arith.maxui", "unsigned max not on uint"),
    "min_unsigned": (*["unsigned min not on uint"] * 2, "arith.minui", "unsigned min not on uint"),
    "powf": ("powf not on floats", "math.powf", *["powf not on floats"] * 2),
}


class Scalars(Builder):
    """Raises Invalid when a function does not apply to its operands' types."""

    def __init__(self, function: str, unsigned: bool) -> None:
        super().__init__()
        self.function = function  # for an op that applies one function
        self.unsigned = unsigned  # how `cast` reads integers

    def make(self, name: str, type: Type, *operands: Value) -> Value:
        return self.generic(op_named(name), operands, [type], {}).results[0]

    def constant(self, number: float, type: Type) -> Value:
        is_float = isinstance(type, FloatType)
        attr = FloatAttr.get(number, type) if is_float else IntegerAttr.get(int(number), type)
        return self.generic(op_named("arith.constant"), [], [type], {"value": attr}).results[0]

    def loop_index(self, dim: int) -> Value:
        attr = IntegerAttr.get(dim)
        return self.generic(op_named("linalg.index"), [], [index], {"dim": attr}).results[0]

    def apply(self, function: str, *operands: Value) -> Value:
        if function == "select":
            return self.make("arith.select", operands[1].type, *operands)
        if function in _BINARY:
            return self._binary(function, *operands)
        return self._unary(function, *operands)

    def _unary(self, function: str, x: Value) -> Value:
        if not isinstance(x.type, FloatType):
            raise Invalid("unsupported non numeric type")
        if function == "reciprocal":
            return self.make("arith.divf", x.type, self.constant(1, x.type), x)
        if function == "square":
            return self.make("arith.mulf", x.type, x, x)
        return self.make(_UNARY.get(function, "math." + function), x.type, x)

    def _binary(self, function: str, x: Value, y: Value) -> Value:
        for column, cls in enumerate((ComplexType, FloatType, IntegerType)):
            if isinstance(x.type, cls) and isinstance(y.type, cls):
                name = _BINARY[function][3 if x.type is y.type is i1 else column]
                if " " in name:
                    raise Invalid(f"unsupported operation: {name}")
                return self.make(name, x.type, x, y)
        expects = "expects allComplex, allFloatingPoint, or allInteger"
        got = f"got '{x.type}' and '{y.type}'"
        raise Invalid(f"Cannot build binary Linalg operation: {expects}, {got}")

    def cast(self, value: Value, type: Type) -> Value:
        if value.type is type:
            return value
        if isinstance(type, ComplexType):
            converted = self._cast_to_complex(value, type)
        else:
            name = self._cast_name(value.type, type)
            converted = self.make("arith." + name, type, value) if name else None
        if converted is None:
            message = f"could not cast operand of type '{value.type}' to '{type}'"
            emit(Diagnostic("warning", UNKNOWN_LOC, message))
        return converted or value

    def _cast_name(self, source: Type, target: Type) -> str:
        sign = "ui" if self.unsigned else "si"
        match source, target:
            case FloatType(), IntegerType():
                return "fpto" + sign
            case IndexType(), IntegerType():
                return "index_cast"
            case IntegerType(), FloatType():
                return sign + "tofp"
            case IntegerType(width=old), IntegerType(width=new) if old != new:
                return "ext" + sign if old < new else "trunci"
            case FloatType(width=old), FloatType(width=new) if old != new:
                return "extf" if old < new else "truncf"
        return ""

    def _cast_to_complex(self, value: Value, type: ComplexType) -> Value | None:
        source, part = value.type, type.element
        if isinstance(source, ComplexType):
            halves = [
                self.make(name, source.element, value) for name in ("complex.re", "complex.im")
            ]
            return self.make("complex.create", type, *[self.cast(half, part) for half in halves])
        if isinstance(source, FloatType | IntegerType) and isinstance(part, FloatType):
            return self.make("complex.create", type, self.cast(value, part), self.constant(0, part))
        return None


Recipe = Callable[..., Value]
"""`recipe(scalars, *arguments)` gives what a body yields."""


def build_body(recipe: Recipe, types: list[Type], function: str, unsigned: bool) -> Region:
    region = Region()
    s = Scalars(function, unsigned)
    result = recipe(s, *s.new_block(region, types).args)
    s.generic(op_named("linalg.yield"), [result], [], {})
    return region


def forward(s: Scalars, x: Value, out: Value) -> Value:
    return x


def converted(s: Scalars, x: Value, out: Value) -> Value:
    return s.cast(x, out.type)


def applied(s: Scalars, *arguments: Value) -> Value:
    return s.apply(s.function, *arguments[:-1])


def pooled(s: Scalars, x: Value, window: Value, out: Value) -> Value:
    return s.apply(s.function, out, s.cast(x, out.type))


def multiply_add(s: Scalars, x: Value, y: Value, out: Value) -> Value:
    return s.apply("add", out, s.apply("mul", s.cast(x, out.type), s.cast(y, out.type)))


def quantized_multiply_add(
    s: Scalars, x: Value, y: Value, x_zero: Value, y_zero: Value, out: Value
) -> Value:
    """out + (x - x_zero) * (y - y_zero)"""
    x = s.apply("sub", s.cast(x, out.type), s.cast(x_zero, out.type))
    y = s.apply("sub", s.cast(y, out.type), s.cast(y_zero, out.type))
    return multiply_add(s, x, y, out)


def random_number(s: Scalars, low: Value, high: Value, seed: Value, out: Value) -> Value:
    """Two steps of a linear congruential generator, one for each index, scaled to [low, high)."""

    def number(value: int, type: Type) -> Value:
        return s.cast(s.constant(value, i64), type)

    def step(index: Value, state: Value) -> Value:
        product = s.apply("mul", s.apply("add", index, state), number(1103515245, i32))
        return s.apply("add", product, number(12345, i32))

    offset = number(2147483647, f64)
    column = s.cast(s.loop_index(1), i32)
    state = step(column, step(s.cast(s.loop_index(0), i32), seed))
    positive = s.apply("add", offset, s.cast(state, f64))
    scale = s.apply("mul", s.apply("sub", high, low), s.constant(2.3283064e-10, f64))
    return s.cast(s.apply("add", s.apply("mul", positive, scale), low), out.type)
