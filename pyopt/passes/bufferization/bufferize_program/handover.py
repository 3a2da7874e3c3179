"""Whether the program keeps or frees a buffer that `to_buffer` gave it, or only borrows it."""

from __future__ import annotations

from pyopt.analysis.aliasing import ALLOCATION, Aliases
from pyopt.analysis.buffer_uses import buffers_among, has_effect_on, is_stored, later_names
from pyopt.ir import Operation, Use, Value, i1, traits
from pyopt.spec.effects import FREE
from pyopt.spec.interfaces import Call
from pyopt.transforms.deallocation.control_flow import carries_flags

_ADDRESS_TAKERS = ("memref.extract_aligned_pointer_as_index", "builtin.unrealized_conversion_cast")
_STORES = ("memref.store", "affine.store", "llvm.store")


def taking_use(buffer: Value, function: Operation, aliases: Aliases) -> Use | None:
    """One that frees it, or lets it outlive `function`. A declaration is taken to do neither."""
    names, seen, found = [buffer], {buffer}, None
    for name in names:
        for use in name.uses:
            op = use.op
            if has_effect_on(op, name, FREE):
                return use
            if _leaves_unseen(use, buffer, function) or is_stored(use):
                found = use
            elif op.name in _ADDRESS_TAKERS:
                found = found or _lasting_use(op)
            later = _after_call(op, use, aliases) if isinstance(op, Call) else later_names(use)
            names += [value for value in later if value not in seen]
            seen.update(later)
    return found


def _leaves_unseen(use: Use, buffer: Value, function: Operation) -> bool:
    """Whether it is returned, or yielded to an op that cannot pass on who owns it."""
    op, parent = use.op, use.op.parent
    is_exit = op.next_op is None and not op.successors
    if parent is None or not is_exit or carries_flags(parent):
        return False
    return parent is function or (parent.defines(buffer) and function.contains(parent))


def _after_call(call: Call, use: Use, aliases: Aliases) -> list[Value]:
    """The callee's argument, and the results that need not be new."""
    callee, results = aliases.callee(call), buffers_among(call.results)
    shared = [value for value in results if aliases.origins(value)[0].kind != ALLOCATION]
    return shared if callee is None else [callee.body.args[use.index], *shared]


def _lasting_use(taker: Operation) -> Use | None:
    """A use by which the address that `taker` gives may outlive its block."""
    block, addresses = taker.block, list(taker.results)
    assert block is not None
    seen = set(addresses)
    for address in addresses:
        for use in address.uses:
            op = use.op
            is_kept = op.has(traits.TERMINATOR) or (op.name in _STORES and use.index == 0)
            if is_kept or block.ancestor_of(op) is None:
                return use
            derived = op.results if op.has(traits.NO_EFFECTS) or op.regions else []
            addresses += [value for value in derived if value.type is not i1 and value not in seen]
            seen.update(derived)
    return None
