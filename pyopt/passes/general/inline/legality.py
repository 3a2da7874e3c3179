"""Whether a function's body is valid in the place of a call."""

from pyopt.analysis.cycles import Cycles
from pyopt.ir import Operation, traits
from pyopt.spec.functions import FunctionLike

_MOVABLE_DIALECTS = frozenset(
    "affine amdgpu arith bufferization cf complex func gpu index linalg llvm math memref nvvm rocdl"
    " scf tensor ub vector".split()
)
_BOUND_TO_THEIR_FRAME = ("llvm.alloca", "llvm.blocktag", "llvm.intr.vastart")
_REPLACEABLE_LINKAGES = ("weak", "linkonce", "extern_weak", "common")
_LLVM_FEATURES = frozenset(
    "access_groups alias_scopes noalias_scopes garbageCollector personality passthrough"
    " var_callee_type llvm.byval llvm.inalloca llvm.preallocated".split()
)
_HOST_DIALECTS = frozenset("affine func linalg llvm memref scf tensor".split())
"""Those whose regions may take in other code."""


def obstacle(call: Operation, callee: FunctionLike, around_call: Cycles) -> str:
    """What stands in the way, or ""."""
    host = call.parent
    assert host is not None
    if call.name not in ("func.call", "llvm.call"):
        return f"inlining {call.name} is not supported"
    if "no_inline" in call.attrs or "no_inline" in callee.attrs:
        return "it is marked no_inline"
    if call.name == "llvm.call" and (feature := _llvm_feature(call, callee)):
        return f"the call or the callee has {feature}"
    if host.info.dialect not in _HOST_DIALECTS:
        return f"the region of {host.name} takes no inlined code"
    if len(callee.body.blocks) > 1 or not callee.body.entry.terminator.has(traits.RETURN_LIKE):
        if not (isinstance(host, FunctionLike) or host.name == "scf.execute_region"):
            return f"the callee needs several blocks, and {host.name} holds only one"
    ops = callee.body.walk()
    for op in ops:
        if not _is_movable(op, host):
            return f"{op.name} cannot move into {host.name}"
    if any(op.name == "memref.alloca" for op in ops):
        from pyopt.analysis.stack_use import may_overflow_if_inlined  # loads that dialect

        if may_overflow_if_inlined(call, callee, around_call):
            return "the callee's stack buffers would pile up in the loop around the call"
    if host.info.dialect != "affine":
        return ""
    from pyopt.passes.general.inline.affine_hosts import affine_obstacle  # loads that dialect

    return affine_obstacle(call, callee)


def _llvm_feature(call: Operation, callee: FunctionLike) -> str:
    """Something that inlining would have to emulate or rewrite, or ""."""
    if getattr(callee.attrs.get("linkage"), "value", "") in _REPLACEABLE_LINKAGES:
        return "a linkage that lets the linker choose another body"
    names = {name for op in [call, *callee.walk()] for name in op.attrs}
    names.update(name for attrs in callee.input_attrs for name in attrs)
    if len(call.operands) != len(callee.input_types):
        return "operands beyond the callee's arguments"
    return min(names & _LLVM_FEATURES, default="")


def _is_movable(op: Operation, host: Operation) -> bool:
    dialect = op.info.dialect
    if dialect == "affine":
        return host.has(traits.AFFINE_SCOPE) or host.info.dialect == "affine"
    if dialect in _MOVABLE_DIALECTS:
        return op.name not in _BOUND_TO_THEIR_FRAME
    return op.name == "builtin.unrealized_conversion_cast"
