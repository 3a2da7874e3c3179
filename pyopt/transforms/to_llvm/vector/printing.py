"""vector.print of a scalar, a string or punctuation, as calls into the runtime."""

from __future__ import annotations

from typing import Final

from pyopt.dialects import arith, llvm, vector
from pyopt.dialects.llvm.builders import call, constant
from pyopt.ir import IndexType, IntegerType, Value, i16, i32, i64, types_of
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.strings import print_string
from pyopt.transforms.to_llvm.vector.table import PATTERNS

# How `printApFloat` numbers the formats.
_SMALL_FLOATS: Final = {
    "f8E5M2": 7,
    "f8E5M2FNUZ": 8,
    "f8E4M3": 9,
    "f8E4M3FN": 10,
    "f8E4M3FNUZ": 11,
    "f8E4M3B11FNUZ": 12,
    "f8E3M4": 13,
    "f8E8M0FNU": 15,
    "f6E3M2FN": 16,
    "f6E2M3FN": 17,
    "f4E2M1FN": 18,
}


def _scalar_call(rw: Lowering, scalar: Value) -> tuple[str, list[Value]] | None:
    """The function that prints `scalar`, and its arguments."""
    type, name, value = scalar.type, str(scalar.type), rw.converted(scalar)
    if name in ("f32", "f64"):
        return f"print{name.upper()}", [value]
    if name in ("f16", "bf16"):
        return f"print{name.upper()}", [rw.value(llvm.Bitcast, value, res=i16)]
    if name in _SMALL_FLOATS:
        format = constant(rw, _SMALL_FLOATS[name], i32)
        return "printApFloat", [format, rw.value(llvm.ZExt, value, res=i64)]
    if not isinstance(type, IntegerType | IndexType) or type.width > 64:
        return None
    is_unsigned = isinstance(type, IndexType) or type.is_unsigned
    if value.type is not i64:
        extension = arith.ExtUI if is_unsigned or type.width == 1 else arith.ExtSI
        value = rw.value(extension, value, out=i64)
    return "printU64" if is_unsigned else "printI64", [value]


@PATTERNS.on(vector.Print)
def lower_print(op: vector.Print, rw: Lowering) -> bool:
    """vector.print %x : f32  =>  printF32(%x); printNewline()"""
    if op.source is not None:
        found = _scalar_call(rw, op.source)
        if found is None:
            return False
        name, arguments = found
        call(rw, rw.function(op, name, types_of(arguments)), arguments)
    if op.string_literal is not None:
        print_string(rw, op, "vector_print_str", op.string_literal, "printString")
    elif op.punctuation != "no_punctuation":
        call(rw, rw.function(op, f"print{op.punctuation.title()}", []), [])
    rw.erase(op)
    return True
