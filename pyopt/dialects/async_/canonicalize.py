from pyopt.dialects import async_
from pyopt.rewrite.rewriter import Rewriter
from pyopt.rewrite.rules import canonicalizes


@canonicalizes(async_.CreateGroup)
def empty_group(op: async_.CreateGroup, rw: Rewriter) -> bool:
    """%g = create_group; await_all %g  =>  nothing"""
    if not all(isinstance(user, async_.AwaitAll) for user in op.users):
        return False
    for user in op.users:
        rw.erase(user)
    rw.erase(op)
    return True
