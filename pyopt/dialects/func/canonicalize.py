from pyopt.dialects.func.ops import Call, CallIndirect
from pyopt.ir import SymbolRefAttr
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes
from pyopt.spec.mixed import constant_of


@canonicalizes(CallIndirect)
def call_directly(op: CallIndirect, rw: Rewriter) -> bool:
    """call_indirect(constant @f, args)  =>  call @f(args)"""
    callee = constant_of(op.callee)
    if not isinstance(callee, SymbolRefAttr):
        return False
    rw.replace_with(op, Call, op.arguments, callee=callee, outputs=op.result_types)
    return True
