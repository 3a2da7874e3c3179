"""arith to llvm."""

from pyopt.dialects import arith, llvm
from pyopt.dialects.arith.evaluation import width_of
from pyopt.dialects.llvm.attributes import EXCEPTION_BEHAVIOR, ROUNDING_MODE
from pyopt.dialects.llvm.builders import constant
from pyopt.ir import IntegerType, MemRefType, Operation, element_type, with_element
from pyopt.rewrite.conversion import ConversionPattern
from pyopt.spec.op_table import OpTable
from pyopt.transforms.arith_expansion import ROUNDING_DIVISIONS
from pyopt.transforms.to_llvm.casting import resize_integer
from pyopt.transforms.to_llvm.elementwise import by_rows, elementwise, one_to_one
from pyopt.transforms.to_llvm.lowering import Lowering
from pyopt.transforms.to_llvm.scalar_ops import (
    OF_ARITH,
    has_llvm_floats,
    llvm_attrs,
)

PATTERNS: OpTable[ConversionPattern] = OpTable()
REWRITES: OpTable[ConversionPattern] = OpTable()

_ROUNDING_MODES = {
    "to_nearest_even": "tonearest",
    "downward": "downward",
    "upward": "upward",
    "toward_zero": "towardzero",
    "to_nearest_away": "tonearestaway",
}


@REWRITES.on(*ROUNDING_DIVISIONS)
def expand_division(op: Operation, rw: Lowering) -> bool:
    rw.replace(op, ROUNDING_DIVISIONS[type(op)](rw, *op.operands))
    return True


@PATTERNS.on(arith.Constant)
def lower_constant(op: Operation, rw: Lowering) -> bool:
    return one_to_one(op, rw, llvm.Constant, op.attrs)


@PATTERNS.on(arith.Bitcast)
def drop_bitcast(op: arith.Bitcast, rw: Lowering) -> bool:
    """Between types that LLVM does not tell apart, such as two memrefs, or i8 and f8E5M2."""
    source = rw.converted(op.in_)
    if source.type is not rw.types.convert(op.out.type):
        return False
    rw.replace(op, source)
    return True


@PATTERNS.on(arith.TruncF)
def round_as_told(op: arith.TruncF, rw: Lowering) -> bool:
    """arith.truncf %x upward  =>  llvm.intr.experimental.constrained.fptrunc %x upward ignore"""
    if op.roundingmode is None or not has_llvm_floats(op, rw):
        return False
    attrs = op.attrs | {
        "roundingmode": ROUNDING_MODE.wrap(_ROUNDING_MODES[op.roundingmode]),
        "fpExceptionBehavior": EXCEPTION_BEHAVIOR.wrap("ignore"),
    }
    return elementwise(op, rw, llvm.ConstrainedFPTrunc, attrs)


@PATTERNS.on(*OF_ARITH)
def lower_directly(op: Operation, rw: Lowering) -> bool:
    """arith.addf %x, %y  =>  llvm.fadd %x, %y"""
    cls = OF_ARITH[type(op)]
    if cls not in (llvm.Select, llvm.Bitcast) and not has_llvm_floats(op, rw):
        return False
    attrs = llvm_attrs(op, cls)
    if isinstance(op, arith.Compare):  # mlir-opt drops a comparison's other attributes
        attrs = {key: attrs[key] for key in ("predicate", "fastmathFlags") if key in attrs}
    return elementwise(op, rw, cls, attrs)


@PATTERNS.on(arith.IndexConversion)
def lower_index_cast(op: arith.IndexConversion, rw: Lowering) -> bool:
    """To an extension, a truncation or nothing, by the width of an index."""
    source, type = rw.converted(op.in_), rw.types.convert(op.out.type)
    widths = {rw.type(element_type(value.type)) for value in (op.in_, op.out)}
    if len(widths) == 1:
        rw.replace(op, source)
        return True
    if type is None or isinstance(op.out.type, MemRefType):
        return False
    signed = isinstance(op, arith.IndexCast)
    resized = by_rows(rw, type, [source], lambda row, x: resize_integer(rw, x[0], row, signed))
    rw.replace(op, resized)
    return True


@PATTERNS.on(arith.AddUIExtended)
def lower_add_with_carry(op: arith.AddUIExtended, rw: Lowering) -> bool:
    is_flat = not isinstance(rw.type(op.lhs.type), llvm.ArrayType)
    return is_flat and one_to_one(op, rw, llvm.UAddWithOverflow, {})


@PATTERNS.on(arith.ExtendedProduct)
def lower_wide_product(op: arith.ExtendedProduct, rw: Lowering) -> bool:
    """Multiplies at twice the width, and cuts the product in two."""
    lhs, rhs = rw.converted_all(op.operands)
    if isinstance(lhs.type, llvm.ArrayType):
        return False
    width, signed = width_of(lhs), isinstance(op, arith.MulSIExtended)
    wide = with_element(lhs.type, IntegerType.get(2 * width))
    product = rw.value(llvm.Mul, *[resize_integer(rw, x, wide, signed) for x in (lhs, rhs)])
    low = resize_integer(rw, product, lhs.type, signed)
    shifted = rw.value(llvm.LShr, product, constant(rw, width, wide))
    rw.replace(op, [low, resize_integer(rw, shifted, lhs.type, signed)])
    return True
