"""A pass plugin: pyopt in.mlir --load-pass-plugin=examples/strength_reduce.py --strength-reduce"""

from pyopt.dialects import arith
from pyopt.dialects.arith.builders import constant
from pyopt.ir import Operation
from pyopt.passes.registry import define_pass
from pyopt.rewrite.rewriter import Rewriter
from pyopt.spec.mixed import constant_int


@define_pass(on="func.func")
def strength_reduce(function: Operation) -> None:
    """Multiply by a power of two with a shift.

    arith.muli %x, %c8  =>  arith.shli %x, %c3
    """
    for product in function.find_all(arith.MulI):
        factor = constant_int(product.rhs)
        if factor is not None and factor > 1 and factor.bit_count() == 1:
            rw = Rewriter(product)
            shift = constant(rw, factor.bit_length() - 1, product.result.type)
            rw.replace_with(product, arith.ShLI, product.lhs, shift)
