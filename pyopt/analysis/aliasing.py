"""Which buffers a memref may refer to, whether two may overlap, and whether one escapes."""

from __future__ import annotations

from typing import Final

from pyopt.analysis.value_flow import flow_closure, flow_sources, flow_targets
from pyopt.ir import MemRefType, Operation, SymbolRefAttr, SymbolTables, TensorType, Use, Value
from pyopt.ir.traits import AFFINE_SCOPE, ISOLATED, UNREGISTERED
from pyopt.spec.effects import ALLOCATE, own_effects
from pyopt.spec.functions import FunctionLike
from pyopt.spec.interfaces import Call

ALLOCATION: Final = 0
ARGUMENT: Final = 1
GLOBAL: Final = 2
UNKNOWN: Final = 3
"""Returned by a call, loaded from memory, and so on: any buffer that has escaped."""


class Origin:
    """Where a buffer enters the function. All `memref.get_global` of one name share an origin."""

    def __init__(self, kind: int, value: Value) -> None:
        self.kind = kind
        self.value = value


class Aliases:
    """Caches its answers, which hold until a memref's operands or its escaping uses change.

    With `distinct_arguments`, as in the affine passes, the memref arguments of a function, and the
    results of unregistered ops, overlap nothing but their own views.
    """

    def __init__(self, distinct_arguments: bool = False) -> None:
        self.distinct_arguments = distinct_arguments
        self._origins: dict[Value, list[Origin]] = {}
        self._started: dict[object, Origin] = {}
        self._escapes: dict[Value, bool] = {}
        self._allocators: dict[tuple[Operation, int], bool] = {}
        self._symbols = SymbolTables()

    def origins(self, value: Value) -> list[Origin]:
        found = self._origins.get(value)
        if found is None:
            found = []
            reached = [value]
            seen = {value}
            for current in reached:
                sources = flow_sources(current)
                if not sources:
                    found.append(self._origin_at(current))
                for source in sources:
                    if source not in seen:
                        seen.add(source)
                        reached.append(source)
            self._origins[value] = found
        return found

    def may_alias(self, first: Value, second: Value) -> bool:
        if first is second:
            return True
        for one in self.origins(first):
            for other in self.origins(second):
                if self.may_overlap(one, other):
                    return True
        return False

    def may_overlap(self, one: Origin, other: Origin) -> bool:
        if one is other:
            return True
        if one.kind > other.kind:
            one, other = other, one
        if one.kind == ALLOCATION:
            return other.kind == UNKNOWN and self.escapes(one.value)
        if one.kind == other.kind == ARGUMENT:
            return not self.distinct_arguments
        return not one.kind == other.kind == GLOBAL

    def separate_origin(self, value: Value) -> Origin | None:
        """Its only origin, if that is of a kind that overlaps no other such origin."""
        found = self.origins(value)
        kind = found[0].kind if len(found) == 1 else UNKNOWN
        is_separate = kind == ALLOCATION or (kind == ARGUMENT and self.distinct_arguments)
        return found[0] if is_separate else None

    def is_local(self, value: Value) -> bool:
        """Whether it can only be an allocation that no other function or unknown value can reach."""
        for origin in self.origins(value):
            if origin.kind != ALLOCATION or self.escapes(origin.value):
                return False
        return True

    def is_constant(self, value: Value) -> bool:
        """Whether it can only be a global that is declared `constant`."""
        for origin in self.origins(value):
            op = origin.value.producer
            name = op.attrs.get("name") if op is not None and origin.kind == GLOBAL else None
            if op is None or not isinstance(name, SymbolRefAttr):
                return False
            declared = self._symbols.lookup(op, name)
            if declared is None or "constant" not in declared.attrs:
                return False
        return True

    def escapes(self, value: Value) -> bool:
        """Whether it, or a view of it, is returned, passed to a call, stored, or used in an unknown way."""
        known = self._escapes.get(value)
        if known is None:
            known = self._escapes[value] = bool(escaping_uses(value))
        return known

    def callee(self, call: Call) -> FunctionLike | None:
        """The function that it calls, if that has a body."""
        target = call.call_target
        found = None if isinstance(target, Value) else self._symbols.lookup(call, target)
        return found if isinstance(found, FunctionLike) and not found.is_declaration else None

    def _returns_new_buffer(self, call: Call, position: int) -> bool:
        callee = self.callee(call)
        if callee is None:
            return False
        if (callee, position) not in self._allocators:
            self._allocators[callee, position] = False  # for a recursive call
            ends = [block.terminator for block in callee.body.blocks if not block.successors]
            uses = [use for end in ends for use in end.operand_uses[position : position + 1]]
            origins = [origin for use in uses for origin in self.origins(use.value)]
            self._allocators[callee, position] = all(
                origin.kind == ALLOCATION and set(escaping_uses(origin.value)) <= set(uses)
                for origin in origins
            )
        return self._allocators[callee, position]

    def _origin_at(self, value: Value) -> Origin:
        op = value.producer
        key: object = value
        if op is None:
            owner = value.block.parent
            is_scope = owner is not None and owner.has(ISOLATED | AFFINE_SCOPE | UNREGISTERED)
            kind = ARGUMENT if is_scope and value.block.is_entry else UNKNOWN
        elif op.info.name == "memref.get_global":
            kind, key = GLOBAL, op.attrs["name"]
        elif op.info.name == "arith.constant":
            kind, key = GLOBAL, op.attrs["value"]
        elif isinstance(op, Call):
            kind = ALLOCATION if self._returns_new_buffer(op, value.index) else UNKNOWN
        elif op.has(UNREGISTERED):
            kind = ARGUMENT if self.distinct_arguments else UNKNOWN
        else:
            kind = ALLOCATION if is_allocation(value) else UNKNOWN
        return self._started.setdefault(key, Origin(kind, value))


def is_allocation(value: Value) -> bool:
    """Whether the op that defines it makes a new buffer."""
    effects = None if value.producer is None else own_effects(value.producer)
    for effect in effects or ():
        if effect.kind == ALLOCATE and effect.value is value:
            return True
    return False


def escaping_uses(value: Value) -> list[Use]:
    return [use for alias in flow_closure(value) for use in alias.uses if is_escaping_use(use)]


def is_escaping_use(use: Use) -> bool:
    """Whether the buffer may be reached afterwards by other means than `flow_targets`."""
    op = use.op
    effects = own_effects(op)
    if effects is None:
        return not flow_targets(use)
    if any(effect.value is use.value for effect in effects):
        return _may_return_buffer(op) and not is_allocation(op.results[0])
    is_query = bool(op.results) and not (effects or op.regions or _may_return_buffer(op))
    return not is_query and not flow_targets(use)


def _may_return_buffer(op: Operation) -> bool:
    if op.info.name == "memref.extract_aligned_pointer_as_index" or op.info.dialect == "builtin":
        return True
    return any(isinstance(result.type, (MemRefType, TensorType)) for result in op.results)
