"""What an op does to memory, and so whether it may be dropped or moved."""

from __future__ import annotations

from typing import Final, final

from pyopt.ir.core import Operation, Value, is_used
from pyopt.ir.traits import (
    NO_EFFECTS,
    RECURSIVE_EFFECTS,
    RECURSIVELY_SPECULATABLE,
    SPECULATABLE,
    SYMBOL,
    TERMINATOR,
    UNREGISTERED,
)
from pyopt.spec.declaration import declaration_of
from pyopt.spec.signatures import signature_of

READ: Final = 1
WRITE: Final = 2
ALLOCATE: Final = 4
FREE: Final = 8
_KINDS: Final = (READ, WRITE, ALLOCATE, FREE)


@final
class Effect:
    """One kind of effect on `value`, or on any memory when that is None."""

    def __init__(self, kind: int, value: Value | None = None) -> None:
        self.kind = kind
        self.value = value


def own_effects(op: Operation) -> list[Effect] | None:
    """Leaving aside the ops inside it. None means that it may do anything."""
    if op.info.traits & NO_EFFECTS:
        return []
    declared = declaration_of(op.info)
    if declared.effects is not None:
        computed: list[Effect] | None = declared.effects(op)
        return computed
    if not (declared.effect_fields or declared.global_effects):
        return [] if op.info.traits & RECURSIVE_EFFECTS else None
    effects = [Effect(kind) for kind in _KINDS if declared.global_effects & kind]
    for field in declared.effect_fields:
        for value in field.values(op):
            effects += [Effect(kind, value) for kind in _KINDS if field.effects & kind]
    return effects


def _children(op: Operation, trait: int) -> list[Operation]:
    if not op.info.traits & trait:
        return []
    return [child for region in op.regions for block in region.blocks for child in block.ops]


def all_effects(op: Operation) -> list[Effect] | None:
    """Including those of the ops inside it."""
    effects = own_effects(op)
    for child in _children(op, RECURSIVE_EFFECTS):
        nested = all_effects(child)
        if effects is None or nested is None:
            return None
        effects += nested
    return effects


def is_effect_free(op: Operation) -> bool:
    if op.info.traits & NO_EFFECTS and not op.regions:
        return True
    effects = own_effects(op)
    if effects is None or effects:
        return False
    return all(is_effect_free(child) for child in _children(op, RECURSIVE_EFFECTS))


def is_speculatable(op: Operation) -> bool:
    """Whether it may run where it would not have: it terminates, without undefined behaviour."""
    hook = declaration_of(op.info).is_speculatable
    if not (hook(op) if hook else op.info.traits & (SPECULATABLE | RECURSIVELY_SPECULATABLE)):
        return False
    return all(is_speculatable(child) for child in _children(op, RECURSIVELY_SPECULATABLE))


def is_pure(op: Operation) -> bool:
    return is_effect_free(op) and is_speculatable(op)


def is_removable(op: Operation) -> bool:
    """Whether it could be erased if nothing used its results."""
    return not op.info.traits & (TERMINATOR | SYMBOL | UNREGISTERED) and observable_op(op) is None


def _has_observable_effect(op: Operation) -> bool:
    """What its fields declare is the same for all ops of a signature."""
    signature = signature_of(op)
    if signature.is_observable is None or declaration_of(op.info).effects is not None:
        effects = own_effects(op)
        signature.is_observable = effects is None or _changes_memory(op, effects)
    return signature.is_observable


def _changes_memory(op: Operation, effects: list[Effect]) -> bool:
    """Other than what it allocates itself."""
    allocated = [e.value for e in effects if e.kind == ALLOCATE and e.value in op.results]
    for effect in effects:
        if effect.kind != READ and effect.value not in allocated:
            return True
    return False


def observable_op(op: Operation) -> Operation | None:
    """`op`, or the first op inside it, whose effects matter even if its results are unused."""
    if op.info.traits & NO_EFFECTS and not op.regions:
        return None
    if _has_observable_effect(op):
        return op
    if op.info.traits & RECURSIVE_EFFECTS:
        for region in op.regions:
            for block in region.blocks:
                child = block.first_op
                while child is not None:
                    found = observable_op(child)
                    if found is not None:
                        return found
                    child = child.next_op
    return None


def is_dead(op: Operation) -> bool:
    return not is_used(op) and is_removable(op)
