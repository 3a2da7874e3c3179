"""How many times a loop over a range runs."""

from pyopt.ir import Value, bit_width, to_unsigned
from pyopt.spec.mixed import Mixed, constant_int


def _constant(item: Mixed, unsigned: bool) -> int | None:
    number = constant_int(item)
    if number is not None and unsigned and isinstance(item, Value):
        return to_unsigned(number, bit_width(item.type))
    return number


def _distance(lower: Mixed, upper: Mixed, unsigned: bool) -> int | None:
    """`upper - lower`: of constants, or `c` where upper = lower + c cannot wrap."""
    if lower is upper:
        return 0
    low, high = _constant(lower, unsigned), _constant(upper, unsigned)
    if low is not None and high is not None:
        return high - low
    total = upper.producer if isinstance(upper, Value) else None
    if total is None or total.name != "arith.addi" or total.operands[0] is not lower:
        return None
    flags = getattr(total.attrs.get("overflowFlags"), "flags", ())
    cannot_wrap = ("nuw" if unsigned else "nsw") in flags
    return _constant(total.operands[1], unsigned) if cannot_wrap else None


def constant_trip_count(
    lower: Mixed, upper: Mixed, step: Mixed, unsigned: bool = False
) -> int | None:
    """None if it is not known. A step must be positive: like mlir-opt, this gives 0 for any other."""
    distance, stride = _distance(lower, upper, unsigned), _constant(step, unsigned)
    if (distance is not None and distance <= 0) or (stride is not None and stride <= 0):
        return 0
    return None if distance is None or stride is None else -(-distance // stride)


def counter_may_wrap(upper: Value, step: Value, unsigned: bool) -> bool:
    """Whether the step after the last iteration can overflow, and so come back into the range.

    Unknown bounds of 32 bits or more are taken to be far from the end of their type.
    """
    width, end, stride = bit_width(step.type), _constant(upper, unsigned), _constant(step, unsigned)
    if end is None or stride is None:
        return width < 32 and stride != 1
    return end - 1 + stride >= 1 << (width if unsigned else width - 1)
