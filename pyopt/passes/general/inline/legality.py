"""Whether a function's body is valid in the place of a call."""

from pyopt.ir import Operation, traits
from pyopt.spec.functions import FunctionLike

_MOVABLE_DIALECTS = frozenset(
    "affine amdgpu arith bufferization cf complex func gpu index linalg llvm math memref nvvm rocdl"
    " scf tensor ub vector".split()
)
_BOUND_TO_THEIR_FRAME = ("llvm.alloca", "llvm.blocktag", "llvm.intr.vastart")
_HOST_DIALECTS = frozenset("affine func linalg llvm memref scf tensor".split())
"""Those whose regions may take in other code."""


def obstacle(call: Operation, callee: FunctionLike) -> str:
    """What stands in the way, or ""."""
    host = call.parent
    assert host is not None
    if call.name != "func.call":
        return f"inlining {call.name} is not supported"
    if "no_inline" in call.attrs or "no_inline" in callee.attrs:
        return "it is marked no_inline"
    if host.info.dialect not in _HOST_DIALECTS:
        return f"the region of {host.name} takes no inlined code"
    if len(callee.body.blocks) > 1 or not callee.body.entry.terminator.has(traits.RETURN_LIKE):
        if not (isinstance(host, FunctionLike) or host.name == "scf.execute_region"):
            return f"the callee needs several blocks, and {host.name} holds only one"
    for op in callee.body.walk():
        if not _is_movable(op, host):
            return f"{op.name} cannot move into {host.name}"
    if host.info.dialect != "affine":
        return ""
    from pyopt.passes.general.inline.affine_hosts import affine_obstacle  # loads that dialect

    return affine_obstacle(call, callee)


def _is_movable(op: Operation, host: Operation) -> bool:
    dialect = op.info.dialect
    if dialect == "affine":
        return host.has(traits.AFFINE_SCOPE) or host.info.dialect == "affine"
    if dialect in _MOVABLE_DIALECTS:
        return op.name not in _BOUND_TO_THEIR_FRAME
    return op.name == "builtin.unrealized_conversion_cast"
