"""LLVM's intrinsics on vectors."""

from pyopt.dialects.llvm.attributes import fast_math_prop
from pyopt.dialects.llvm.constraints import LLVM_TYPE, LLVM_VECTOR, MASK, POINTER, vector_of
from pyopt.dialects.llvm.intrinsics import (
    CALL_SYNTAX,
    I1_ATTR,
    RESULT,
    Intrinsic,
    WithParameterAttrs,
    declare,
)
from pyopt.dialects.llvm.types import is_vector
from pyopt.ir import Type, VectorType, element_type, with_element
from pyopt.ir.traits import PURE, SAME_ELEMENT_TYPE
from pyopt.spec.constraints import FLOAT, SIGNLESS_INTEGER, TypeCondition, same_type
from pyopt.spec.fields import Flag, Operand, Operands, OptionalOperand, Prop, Result
from pyopt.spec.kinds import I32_ATTR, I64_ATTR

_INTEGER_VECTOR = vector_of(SIGNLESS_INTEGER)
_FLOAT_VECTOR = vector_of(FLOAT)


class VectorFunction(Intrinsic, traits=PURE):
    res = Result(LLVM_TYPE)


class IntReduction(VectorFunction, traits=SAME_ELEMENT_TYPE):
    input = Operand(_INTEGER_VECTOR)


class FloatReduction(VectorFunction, traits=SAME_ELEMENT_TYPE):
    input = Operand(_FLOAT_VECTOR)
    fastmath_flags = fast_math_prop()
    syntax = CALL_SYNTAX


class OrderedReduction(VectorFunction, traits=SAME_ELEMENT_TYPE):
    start_value = Operand(FLOAT)
    input = Operand(_FLOAT_VECTOR)
    fastmath_flags = fast_math_prop()
    overloads = (1,)


VectorReduceAdd = declare(IntReduction, "vector.reduce.add", "The sum of the lanes.")
VectorReduceMul = declare(IntReduction, "vector.reduce.mul", "The product of the lanes.")
VectorReduceAnd = declare(IntReduction, "vector.reduce.and", "The bitwise and of the lanes.")
VectorReduceOr = declare(IntReduction, "vector.reduce.or", "The bitwise or of the lanes.")
VectorReduceXor = declare(IntReduction, "vector.reduce.xor", "The exclusive or of the lanes.")
VectorReduceSMax = declare(IntReduction, "vector.reduce.smax", "The greatest signed lane.")
VectorReduceSMin = declare(IntReduction, "vector.reduce.smin", "The least signed lane.")
VectorReduceUMax = declare(IntReduction, "vector.reduce.umax", "The greatest unsigned lane.")
VectorReduceUMin = declare(IntReduction, "vector.reduce.umin", "The least unsigned lane.")
VectorReduceFMax = declare(FloatReduction, "vector.reduce.fmax", "maxnum of the lanes.")
VectorReduceFMin = declare(FloatReduction, "vector.reduce.fmin", "minnum of the lanes.")
VectorReduceFMaximum = declare(FloatReduction, "vector.reduce.fmaximum", "maximum of the lanes.")
VectorReduceFMinimum = declare(FloatReduction, "vector.reduce.fminimum", "minimum of the lanes.")
VectorReduceFAdd = declare(OrderedReduction, "vector.reduce.fadd", "Adds the lanes to a start.")
VectorReduceFMul = declare(OrderedReduction, "vector.reduce.fmul", "Multiplies by the lanes.")


class VScale(Intrinsic, name="llvm.intr.vscale"):
    """The factor by which scalable vectors are longer than their type says."""

    res = Result(LLVM_TYPE)
    overloads = (RESULT,)


class StepVector(VectorFunction, name="llvm.intr.stepvector"):
    """The vector 0, 1, 2, ..."""

    res = Result(_INTEGER_VECTOR)
    overloads = (RESULT,)
    syntax = 'attr_dict ":" type{res}'


class GetActiveLaneMask(VectorFunction, name="llvm.intr.get.active.lane.mask"):
    """The lanes i for which base + i < n."""

    base = Operand(SIGNLESS_INTEGER)
    n = Operand(SIGNLESS_INTEGER)
    overloads = (RESULT, 0)
    syntax = 'base "," n attr_dict ":" type{base} "," type{n} "to" type{res}'


def _is_scalable(type: object) -> bool:
    return isinstance(type, VectorType) and type.is_scalable


class VectorInsert(VectorFunction, name="llvm.intr.vector.insert"):
    """A vector with a run of lanes replaced."""

    dstvec = Operand(LLVM_VECTOR)
    srcvec = Operand(LLVM_VECTOR)
    pos = Prop(I64_ATTR)
    type_rules = (same_type("dstvec", "res"),)
    overloads = (RESULT, 1)
    immediates = ("pos",)
    syntax = 'srcvec "," dstvec "[" pos "]" attr_dict ":" type{srcvec} "into" type{res}'

    def verify_types(self) -> None:
        if _is_scalable(self.srcvec.type) and not _is_scalable(self.res.type):
            rule = "it is not inserting scalable into fixed-length vectors."
            raise self.error(f"failed to verify that {rule}")


class VectorExtract(VectorFunction, name="llvm.intr.vector.extract"):
    """A run of lanes."""

    srcvec = Operand(LLVM_VECTOR)
    pos = Prop(I64_ATTR)
    res = Result(LLVM_VECTOR)
    overloads = (RESULT, 0)
    immediates = ("pos",)
    syntax = 'srcvec "[" pos "]" attr_dict ":" type{res} "from" type{srcvec}'

    def verify_types(self) -> None:
        if _is_scalable(self.res.type) and not _is_scalable(self.srcvec.type):
            rule = "it is not extracting scalable from fixed-length vectors."
            raise self.error(f"failed to verify that {rule}")


class VectorInterleave2(VectorFunction, name="llvm.intr.vector.interleave2"):
    """The lanes of two vectors in turn."""

    vec1 = Operand(LLVM_VECTOR)
    vec2 = Operand(LLVM_VECTOR)
    type_rules = (
        same_type("vec1", "vec2"),
        TypeCondition(
            ("vec1", "res"),
            lambda half, whole: is_vector(whole) and whole.shape[0] == 2 * half.shape[0],
            "result has twice as many elements as 'vec1'",
        ),
    )
    overloads = (RESULT,)


class VectorDeinterleave2(VectorFunction, name="llvm.intr.vector.deinterleave2"):
    """The even lanes and the odd lanes, in a struct."""

    vec = Operand(LLVM_VECTOR)


class MaskedAccess(Intrinsic):
    alignment = Prop(I32_ATTR)

    def check_pointers(self, pointers: Type, lanes: Type, number: int) -> None:
        wanted = with_element(lanes, element_type(pointers))
        if pointers is not wanted:
            raise self.error(f"expected operand #{number} type to be '{wanted}'")


class MaskedLoad(MaskedAccess, name="llvm.intr.masked.load"):
    """Loads the lanes of a mask, and takes the others from `pass_thru`."""

    data = Operand(POINTER)
    mask = Operand(MASK)
    pass_thru = OptionalOperand(LLVM_VECTOR)
    nontemporal = Flag()
    res = Result(LLVM_VECTOR)
    overloads = (RESULT, 0)
    syntax = 'operands attr_dict ":" function_type{operands, results}'


class MaskedGather(MaskedAccess, name="llvm.intr.masked.gather"):
    """A masked load with a pointer for each lane."""

    ptrs = Operand(vector_of(POINTER))
    mask = Operand(MASK)
    pass_thru = Operands(LLVM_VECTOR)
    res = Result(LLVM_VECTOR)
    overloads = (RESULT, 0)
    syntax = 'operands attr_dict ":" function_type{operands, results}'

    def verify_types(self) -> None:
        self.check_pointers(self.ptrs.type, self.res.type, 1)


class MaskedStore(MaskedAccess, name="llvm.intr.masked.store"):
    """Stores the lanes of a mask."""

    value = Operand(LLVM_VECTOR)
    data = Operand(POINTER)
    mask = Operand(MASK)
    overloads = (0, 1)
    syntax = 'value "," data "," mask attr_dict ":" type{value} "," type{mask} "into" type{data}'


class MaskedScatter(MaskedAccess, name="llvm.intr.masked.scatter"):
    """A masked store with a pointer for each lane."""

    value = Operand(LLVM_VECTOR)
    ptrs = Operand(vector_of(POINTER))
    mask = Operand(MASK)
    overloads = (0, 1)
    syntax = 'value "," ptrs "," mask attr_dict ":" type{value} "," type{mask} "into" type{ptrs}'

    def verify_types(self) -> None:
        self.check_pointers(self.ptrs.type, self.value.type, 2)


class MaskedExpandLoad(WithParameterAttrs, name="llvm.intr.masked.expandload"):
    """Loads consecutive elements into the lanes of a mask."""

    ptr = Operand(POINTER)
    mask = Operand(MASK)
    passthru = Operand(LLVM_VECTOR)
    res = Result(LLVM_TYPE)
    overloads = (RESULT,)


class MaskedCompressStore(WithParameterAttrs, name="llvm.intr.masked.compressstore"):
    """Stores the lanes of a mask as consecutive elements."""

    value = Operand(LLVM_VECTOR)
    ptr = Operand(POINTER)
    mask = Operand(MASK)


class MatrixMultiply(Intrinsic, name="llvm.intr.matrix.multiply"):
    """The product of matrices that are held column by column in vectors."""

    lhs = Operand(LLVM_VECTOR)
    rhs = Operand(LLVM_VECTOR)
    lhs_rows = Prop(I32_ATTR)
    lhs_columns = Prop(I32_ATTR)
    rhs_columns = Prop(I32_ATTR)
    res = Result(LLVM_VECTOR)
    overloads = (RESULT, 0, 1)
    immediates = ("lhs_rows", "lhs_columns", "rhs_columns")
    syntax = 'lhs "," rhs attr_dict ":" function_type{operands, results}'


class MatrixShape(Intrinsic):
    rows = Prop(I32_ATTR)
    columns = Prop(I32_ATTR)


class MatrixTranspose(MatrixShape, name="llvm.intr.matrix.transpose"):
    """The transpose of a matrix in a vector."""

    matrix = Operand(LLVM_VECTOR)
    res = Result(LLVM_VECTOR)
    immediates = ("rows", "columns")
    syntax = 'matrix attr_dict ":" type{matrix} "into" type{res}'


class MatrixAccess(MatrixShape):
    is_volatile = Prop(I1_ATTR, "isVolatile")
    immediates = ("isVolatile", "rows", "columns")


class MatrixColumnMajorLoad(MatrixAccess, name="llvm.intr.matrix.column.major.load"):
    """Loads a matrix whose columns are `stride` elements apart."""

    data = Operand(POINTER)
    stride = Operand(SIGNLESS_INTEGER)
    res = Result(LLVM_VECTOR)
    overloads = (RESULT, 1)
    syntax = """data "," "<" "stride" "=" stride ">" attr_dict ":" type{res} "from" type{data}
        "stride" type{stride}"""


class MatrixColumnMajorStore(MatrixAccess, name="llvm.intr.matrix.column.major.store"):
    """Stores a matrix whose columns are `stride` elements apart."""

    matrix = Operand(LLVM_VECTOR)
    data = Operand(POINTER)
    stride = Operand(SIGNLESS_INTEGER)
    overloads = (0, 2)
    syntax = """matrix "," data "," "<" "stride" "=" stride ">" attr_dict ":" type{matrix} "to"
        type{data} "stride" type{stride}"""
