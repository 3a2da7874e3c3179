from pyopt.ir.strides import strided_layout
from pyopt.spec.constraints import ANY_MEMREF

STRIDED_MEMREF = ANY_MEMREF.where(
    lambda type: strided_layout(type) is not None, "strided memref of any type values"
)
