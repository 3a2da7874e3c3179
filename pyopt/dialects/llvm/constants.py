from pyopt.ir.traits import PURE
from pyopt.spec.fields import Result
from pyopt.spec.op import Op


class Undef(Op, name="llvm.mlir.undef", traits=PURE):
    """An unspecified value."""

    res = Result()
    syntax = 'attr_dict ":" type{res}'
