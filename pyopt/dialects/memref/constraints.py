from pyopt.ir.strides import strided_layout
from pyopt.spec.constraints import ANY_MEMREF
from pyopt.spec.kinds import I64_ATTR

STRIDED_MEMREF = ANY_MEMREF.where(
    lambda type: strided_layout(type) is not None, "strided memref of any type values"
)
ALIGNMENT = I64_ATTR.where(
    lambda n: n > 0 and n.bit_count() == 1,
    "whose value is positive and whose value is a power of two > 0",
)
