"""Instructions on constants become constants, as they do while LLVM builds a function."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from pyopt.dialects import llvm
from pyopt.dialects.arith import integers
from pyopt.dialects.arith.folds.comparisons import TRUE_FOR
from pyopt.ir import (
    FloatType,
    IntegerType,
    Operation,
    Type,
    Value,
    VectorType,
    bit_width,
    element_type,
    float_arithmetic,
    to_signed,
)
from pyopt.spec.op_table import OpTable
from pyopt.targets.llvm_ir.addresses import Addresses, has_vscale
from pyopt.targets.llvm_ir.constants import (
    POISON,
    UNDEF,
    ZEROS,
    Address,
    Constant,
    Constants,
    Splat,
    split,
    zero,
)
from pyopt.targets.llvm_ir.instruction_flags import address_flags, flags

_FOLDS: OpTable[Callable[[Any, list[Constant], Folder], Constant | None]] = OpTable()
_INTEGER = {
    "add": integers.add,
    "sub": integers.subtract,
    "mul": integers.multiply,
    "sdiv": integers.divide_signed,
    "udiv": integers.divide_unsigned,
    "srem": integers.remainder_signed,
    "urem": integers.remainder_unsigned,
    "and": integers.bitwise_and,
    "or": integers.bitwise_or,
    "xor": integers.bitwise_xor,
    "shl": integers.shift_left,
    "lshr": integers.shift_right_unsigned,
    "ashr": integers.shift_right_signed,
}
_FLOAT: dict[str, Callable[..., int | None]] = {
    "fadd": float_arithmetic.add,
    "fsub": float_arithmetic.subtract,
    "fmul": float_arithmetic.multiply,
    "fdiv": float_arithmetic.divide,
    "frem": float_arithmetic.remainder,
    "fneg": float_arithmetic.negate,
}
_EXPRESSIONS = "add sub xor ptrtoint inttoptr bitcast addrspacecast trunc insertelement".split()
"""What a constant can be made of, if it has no simpler form."""


class Folder:
    """The values that are constant, in one function or initializer."""

    def __init__(self, constants: Constants, addresses: Addresses) -> None:
        self.constants = constants
        self.addresses = addresses
        self.known: dict[Value, Constant] = {}

    def fold(self, op: Operation) -> bool:
        """Whether its result is now known."""
        operands: list[Constant] = []
        for value in op.operands:
            if value not in self.known:
                return False
            operands.append(self.known[value])
        fold = _FOLDS.first_for(op)
        result = fold(op, operands, self) if fold else None
        if result is None and op.info.short_name in _EXPRESSIONS and op.info.dialect == "llvm":
            result = self._expression(op)
        if result is not None:
            self.known[op.results[0]] = result
        return result is not None

    def typed(self, value: Value) -> str:
        return self.constants.typed(self.known[value], value.type)

    def _expression(self, op: Operation) -> str:
        operands = ", ".join(map(self.typed, op.operands))
        if isinstance(op, llvm.CastOp):
            return f"{op.info.short_name} ({operands} to {self.constants.types(op.res.type)})"
        return f"{op.info.short_name}{flags(op)} ({operands})"


def _lanewise(
    operands: Sequence[Constant], types: Sequence[Type], compute: Callable[..., Constant | None]
) -> Constant | None:
    """`compute` on each lane of vectors, or on scalars."""
    if not isinstance(types[0], VectorType):
        return compute(*operands)
    uniform = list(map(_uniform, operands, types))
    if None not in uniform:
        item = compute(*uniform)
        return None if item is None else Splat(item)
    columns = list(map(split, operands, types))
    if None in columns or types[0].is_scalable:
        return None
    lanes = [compute(*row) for row in zip(*filter(None, columns), strict=True)]
    return None if None in lanes else [lane for lane in lanes if lane is not None]


def _uniform(vector: Constant, type: Type) -> Constant | None:
    if isinstance(vector, Splat):
        return vector.item
    if vector == ZEROS:
        return zero(element_type(type))
    return vector if vector in (UNDEF, POISON) else None


def _on_numbers(
    op: Operation, operands: list[Constant], compute: Callable[..., int | None]
) -> Constant | None:
    """`compute` gives None for poison."""
    width = bit_width(element_type(op.results[0].type))

    def scalar(*row: Constant) -> Constant | None:
        if POISON in row:
            return POISON
        if not all(isinstance(item, int) for item in row):
            return None
        number = compute(*row)
        return POISON if number is None else number % (1 << width)

    return _lanewise(operands, op.operand_types, scalar)


@_FOLDS.on(llvm.IntBinary, llvm.ICmp)
def _integers(op: Operation, operands: list[Constant], folder: Folder) -> Constant | None:
    width, name = bit_width(element_type(op.operands[0].type)), op.info.short_name
    compute = integers.COMPARISONS[op.predicate] if isinstance(op, llvm.ICmp) else _INTEGER[name]
    return _on_numbers(op, operands, lambda a, b: compute(width, a, b))


@_FOLDS.on(llvm.FloatBinary, llvm.FNeg, llvm.FCmp)
def _floats(op: Operation, operands: list[Constant], folder: Folder) -> Constant | None:
    type = element_type(op.operands[0].type)
    if not isinstance(type, FloatType):
        return None
    if isinstance(op, llvm.FCmp):
        orders = TRUE_FOR[op.predicate.lstrip("_")]
        return _on_numbers(
            op, operands, lambda a, b: float_arithmetic.compare(type.semantics, a, b) in orders
        )
    return _on_numbers(op, operands, lambda *row: _FLOAT[op.info.short_name](type.semantics, *row))


def _converted(name: str, number: int, source: Type, target: Type) -> int | None:
    signed = name in ("sext", "sitofp", "fptosi")
    if name == "bitcast":
        return number
    if not isinstance(source, FloatType):
        number = to_signed(number, bit_width(source)) if signed else number
        if isinstance(target, FloatType):
            return float_arithmetic.from_ratio(target.semantics, number)
        return number
    if isinstance(target, FloatType):
        return source.semantics.convert(number, target.semantics)
    whole = float_arithmetic.truncate(source.semantics, number)
    return whole if whole is not None and integers.fits(whole, bit_width(target), signed) else None


def _regrouped(value: Constant, source: Type, target: Type) -> Constant | None:
    """The same bits in lanes of another width, the first lane lowest."""
    if has_vscale(source):
        return None
    lanes = split(value, source) if isinstance(source, VectorType) else [value]
    old, new, bits = bit_width(element_type(source)), bit_width(element_type(target)), 0
    for lane in reversed(lanes or [UNDEF]):
        if not isinstance(lane, int):
            return None
        bits = bits << old | lane
    if not isinstance(target, VectorType):
        return bits
    return [bits >> lane * new & (1 << new) - 1 for lane in range(target.shape[0])]


@_FOLDS.on(llvm.CastOp)
def _cast(op: llvm.CastOp, operands: list[Constant], folder: Folder) -> Constant | None:
    (value,), source, target = operands, element_type(op.arg.type), element_type(op.res.type)
    if op.arg.type is op.res.type or value == POISON:
        return value.copy() if isinstance(value, list) else value
    if isinstance(op, llvm.PtrToInt) and isinstance(value, Address) and value.symbol is None:
        return value.offset % (1 << min(bit_width(target), 64))
    if isinstance(op, llvm.IntToPtr) and isinstance(value, int):
        is_whole = bit_width(source) == 64 and folder.addresses.is_64_bit(target)
        return Address(None, to_signed(value, 64)) if is_whole or not value else None
    is_numeric = all(isinstance(type, (IntegerType, FloatType)) for type in (source, target))
    if not is_numeric:
        return None
    if llvm.flattened(op.arg.type)[0] != llvm.flattened(op.res.type)[0]:
        is_little = {layout.is_big_endian for layout in folder.addresses.layouts} == {False}
        return _regrouped(value, op.arg.type, op.res.type) if is_little else None
    name = op.info.short_name
    return _on_numbers(op, operands, lambda number: _converted(name, number, source, target))


@_FOLDS.on(llvm.Select)
def _select(op: llvm.Select, operands: list[Constant], folder: Folder) -> Constant | None:
    def choose(condition: Constant, if_true: Constant, if_false: Constant) -> Constant | None:
        if condition == POISON:
            return POISON
        chosen = (if_true if condition else if_false) if isinstance(condition, int) else None
        return chosen.copy() if isinstance(chosen, list) else chosen

    return _lanewise(operands, op.operand_types, choose)


def _member(whole: Constant | None, type: Type, position: Sequence[int]) -> Constant | None:
    for index in position:
        items = None if whole is None else split(whole, type)
        whole, type = items[index] if items else None, llvm.member_type(type, (index,))
    return whole.copy() if isinstance(whole, list) else whole


def _with_member(
    whole: Constant, type: Type, position: Sequence[int], item: Constant, in_place: bool = False
) -> Constant | None:
    if not position:
        return item
    items = split(whole, type)
    if items is None:
        return None
    inner = type.element if isinstance(type, VectorType) else llvm.member_type(type, (position[0],))
    changed = _with_member(items[position[0]], inner, position[1:], item)
    if changed is None:
        return None
    items = items if in_place else items.copy()
    items[position[0]] = changed
    return items


def _is_spent(value: Value) -> bool:
    """Then a chain of insertions fills in one list, and a long array takes linear time."""
    return value.has_one_use and isinstance(value.producer, (llvm.InsertValue, llvm.InsertElement))


@_FOLDS.on(llvm.ExtractValue)
def _extract(op: llvm.ExtractValue, operands: list[Constant], folder: Folder) -> Constant | None:
    return _member(operands[0], op.container.type, op.position)


@_FOLDS.on(llvm.InsertValue)
def _insert(op: llvm.InsertValue, operands: list[Constant], folder: Folder) -> Constant | None:
    whole, item = folder.known[op.container], folder.known[op.value]
    return _with_member(whole, op.container.type, op.position, item, _is_spent(op.container))


@_FOLDS.on(llvm.ExtractElement, llvm.InsertElement)
def _lane(op: Operation, operands: list[Constant], folder: Folder) -> Constant | None:
    (whole, *item, index), type = operands, op.operands[0].type
    assert isinstance(type, VectorType)
    if index in (UNDEF, POISON):
        return POISON
    if not isinstance(index, int) or type.is_scalable:
        is_first = isinstance(index, int) and index < type.shape[0]
        return _uniform(whole, type) if is_first and not item else None
    if index >= type.shape[0]:
        return POISON
    if item:
        return _with_member(whole, type, [index], item[0], _is_spent(op.operands[0]))
    lanes = split(whole, type)
    return lanes[index] if lanes else None


@_FOLDS.on(llvm.ShuffleVector)
def _shuffle(op: llvm.ShuffleVector, operands: list[Constant], folder: Folder) -> Constant | None:
    type = op.operands[0].type
    if isinstance(type, VectorType) and type.is_scalable:  # then it repeats the first lane
        insert = op.operands[0].producer
        if isinstance(insert, llvm.InsertElement) and folder.known[insert.operands[2]] == 0:
            return Splat(folder.known[insert.operands[1]])
        return None
    first, second = [split(vector, type) for vector in operands]
    if first is None or second is None:
        return None
    lanes = first + second
    return [UNDEF if lane < 0 else lanes[lane] for lane in op.mask]


@_FOLDS.on(llvm.GetElementPtr)
def _address(op: llvm.GetElementPtr, operands: list[Constant], folder: Folder) -> Constant | None:
    base, numbers, texts = operands[0], [], []
    for index in op.indices:
        known = index if isinstance(index, int) else folder.known[index]
        if isinstance(known, int):
            numbers.append(
                known if isinstance(index, int) else to_signed(known, bit_width(index.type))
            )
        texts.append(f"i32 {index}" if isinstance(index, int) else folder.typed(index))
    if isinstance(base, Address) and len(numbers) == len(texts):
        moved = folder.addresses.moved(base, op, numbers)
        if moved is not None:
            return moved
    if has_vscale(op.elem_type):
        return None
    parts = [folder.constants.types(op.elem_type), folder.typed(op.base), *texts]
    return f"getelementptr{address_flags(op.no_wrap_flags)} ({', '.join(parts)})"
