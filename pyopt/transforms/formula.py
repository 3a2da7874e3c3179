"""Writing a floating-point formula as ops, one call for each."""

from typing import Self

from pyopt.dialects import arith, math
from pyopt.dialects.arith.attributes import NO_FAST_MATH, FastMath
from pyopt.dialects.arith.builders import constant
from pyopt.ir import Operation, Type, Value
from pyopt.spec.builder import Builder


class Formula:
    """`f.add(f.mul(x, x), y)`, in arith and math. Every float op gets the flags `fastmath`."""

    def __init__(self, b: Builder, type: Type, fastmath: FastMath = NO_FAST_MATH) -> None:
        self.b = b
        self.type = type
        self.fastmath = fastmath

    @property
    def strict(self) -> Self:
        """The same, with no flags."""
        return type(self)(self.b, self.type)

    @property
    def allowing_specials(self) -> Self:
        """For steps where a NaN or an infinity arises even from finite inputs."""
        return type(self)(self.b, self.type, FastMath.of(self.fastmath.flags - {"nnan", "ninf"}))

    @property
    def assumes_finite(self) -> bool:
        return {"nnan", "ninf"} <= self.fastmath.flags

    def number(self, value: float) -> Value:
        return constant(self.b, value, self.type)

    def apply(self, cls: type[Operation], *operands: Value) -> Value:
        """A float op of arith or math."""
        return self.b.value(cls, *operands, fastmath=self.fastmath)

    def apply_logic(self, cls: type[Operation], *operands: Value) -> Value:
        """An op that takes no flags."""
        return self.b.value(cls, *operands)

    def compare(self, predicate: str, x: Value, y: Value) -> Value:
        return self.b.value(arith.CmpF, x, y, predicate=predicate, fastmath=self.fastmath)

    def add(self, x: Value, y: Value) -> Value:
        return self.apply(arith.AddF, x, y)

    def sub(self, x: Value, y: Value) -> Value:
        return self.apply(arith.SubF, x, y)

    def mul(self, x: Value, y: Value) -> Value:
        return self.apply(arith.MulF, x, y)

    def div(self, x: Value, y: Value) -> Value:
        return self.apply(arith.DivF, x, y)

    def abs(self, x: Value) -> Value:
        return self.apply(math.AbsF, x)

    def copysign(self, magnitude: Value, sign: Value) -> Value:
        return self.apply(math.CopySign, magnitude, sign)

    def equal(self, x: Value, y: Value) -> Value:
        return self.compare("oeq", x, y)

    def is_nan(self, x: Value) -> Value:
        return self.compare("uno", x, x)

    def both(self, first: Value, second: Value) -> Value:
        return self.apply_logic(arith.AndI, first, second)

    def either(self, first: Value, second: Value) -> Value:
        return self.apply_logic(arith.OrI, first, second)

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.apply_logic(arith.Select, condition, if_true, if_false)

    def select_pair(
        self, condition: Value, if_true: tuple[Value, Value], if_false: tuple[Value, Value]
    ) -> tuple[Value, Value]:
        first = self.select(condition, if_true[0], if_false[0])
        return first, self.select(condition, if_true[1], if_false[1])
