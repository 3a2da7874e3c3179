"""Small matrices that the threads of a subgroup hold and multiply together."""

from typing import cast

from pyopt.dialects._shaped import memref_type
from pyopt.dialects.gpu.attributes import Keyword, MatrixFunction
from pyopt.dialects.gpu.device_ops import SCALAR
from pyopt.dialects.gpu.types import MatrixType
from pyopt.ir import Value
from pyopt.ir.strides import has_unit_last_stride
from pyopt.ir.traits import PURE
from pyopt.spec.constraints import (
    F16,
    F32,
    F64,
    I8,
    I32,
    INDEX,
    MEMREF,
    VECTOR,
    Constraint,
    TypeRule,
    container_of,
    derived_type,
    instance_of,
    same_type,
)
from pyopt.spec.effects import READ, WRITE
from pyopt.spec.fields import Flag, Operand, Operands, Prop, Result
from pyopt.spec.kinds import INDEX_ATTR
from pyopt.spec.op import Op

_MATRIX = instance_of(MatrixType, "MMAMatrix type")
_BYTE = Constraint(
    "8-bit signed integer or 8-bit unsigned integer", lambda type: str(type) in ("si8", "ui8")
)
_STORED = I8 | I32 | F16 | F32 | F64
_ROW = container_of(VECTOR, _STORED)
_BUFFER = container_of(
    MEMREF, _STORED | _ROW.where(lambda type: type.rank == 1, f"{_ROW.description} of ranks 1")
)


def _matrix_of(element: Constraint) -> Constraint:
    return container_of(_MATRIX.described("gpu.mma_matrix"), element)


def _element_of(target: str, matrix: str) -> TypeRule:
    rule = "value type matches element type of mma_matrix"
    return derived_type(target, matrix, lambda type: type.element, rule)


def matrix_type(value: Value) -> MatrixType:
    return cast("MatrixType", value.type)


class SubgroupMmaLoadMatrix(Op, name="gpu.subgroup_mma_load_matrix"):
    """Loads a matrix whose rows start `leadDimension` elements apart."""

    src_memref = Operand(_BUFFER, effects=READ)
    indices = Operands(INDEX)
    lead_dimension = Prop(INDEX_ATTR, "leadDimension")
    transpose = Flag()
    res = Result(_MATRIX)
    syntax = 'src_memref "[" indices "]" attr_dict ":" type{src_memref} "->" type{res}'

    def verify_types(self) -> None:
        if not has_unit_last_stride(memref_type(self.src_memref)):
            raise self.plain_error("expected source memref most minor dim must have unit stride")


class SubgroupMmaStoreMatrix(Op, name="gpu.subgroup_mma_store_matrix"):
    """Stores an accumulator matrix."""

    src = Operand(_matrix_of(_BYTE | I32 | F16 | F32 | F64))
    dst_memref = Operand(_BUFFER, effects=WRITE)
    indices = Operands(INDEX)
    lead_dimension = Prop(INDEX_ATTR, "leadDimension")
    transpose = Flag()
    syntax = 'src "," dst_memref "[" indices "]" attr_dict ":" type{src} "," type{dst_memref}'

    def verify_types(self) -> None:
        if not has_unit_last_stride(memref_type(self.dst_memref)):
            raise self.plain_error(
                "expected destination memref most minor dim must have unit stride"
            )
        if matrix_type(self.src).role != "COp":
            raise self.plain_error(
                "expected the operand matrix being stored to have 'COp' operand type"
            )


class SubgroupMmaCompute(Op, name="gpu.subgroup_mma_compute", traits=PURE):
    """A * B + C."""

    op_a = Operand(_matrix_of(_BYTE | F16 | F32 | F64))
    op_b = Operand(_matrix_of(_BYTE | F16 | F32 | F64))
    op_c = Operand(_matrix_of(I32 | F16 | F32 | F64))
    a_transpose = Flag()
    b_transpose = Flag()
    res = Result(_MATRIX)
    type_rules = (same_type("op_c", "res", description="all of {opC, res} have same type"),)
    syntax = 'op_a "," op_b "," op_c attr_dict ":" type{op_a} "," type{op_b} "->" type{res}'

    def verify_types(self) -> None:
        a, b, c = map(matrix_type, self.operands)
        if (a.role, b.role, c.role) != ("AOp", "BOp", "COp"):
            raise self.plain_error("operands must be in the order AOp, BOp, COp")
        if a.shape[1] != b.shape[0] or c.shape != (a.shape[0], b.shape[1]):
            raise self.plain_error("operand shapes do not satisfy matmul constraints")


class SubgroupMmaConstantMatrix(Op, name="gpu.subgroup_mma_constant_matrix", traits=PURE):
    """A matrix with one value throughout."""

    value = Operand(_BYTE | I32 | F16 | F32)
    res = Result(_MATRIX)
    type_rules = (_element_of("value", "res"),)
    syntax = 'value attr_dict ":" type{res}'


class SubgroupMmaExtractThreadLocal(Op, name="gpu.subgroup_mma_extract_thread_local", traits=PURE):
    """One of the elements that this thread holds."""

    matrix = Operand(_MATRIX)
    indices = Operands(INDEX)
    res = Result(SCALAR)
    type_rules = (_element_of("res", "matrix"),)
    syntax = 'matrix "[" indices "]" attr_dict ":" type{matrix} "->" type{res}'


class SubgroupMmaInsertThreadLocal(Op, name="gpu.subgroup_mma_insert_thread_local", traits=PURE):
    """The matrix, with one of this thread's elements replaced."""

    value = Operand(SCALAR)
    matrix = Operand(_MATRIX)
    indices = Operands(INDEX)
    res = Result(_MATRIX)
    type_rules = (_element_of("value", "matrix"),)
    syntax = """value "," matrix "[" indices "]" attr_dict
        ":" type{value} "," type{matrix} "->" type{res}"""


class SubgroupMmaElementwise(Op, name="gpu.subgroup_mma_elementwise", traits=PURE):
    """Applies a function to each element."""

    args = Operands(_MATRIX)
    op_type = Prop(
        Keyword(MatrixFunction, "elementwise operation to apply to mma matrix"),
        "opType",
    )
    res = Result(_MATRIX)
    syntax = 'op_type args attr_dict ":" function_type{args, res}'
